/* intake.h: what the engine hears that changes it. The context of each handler is the engine. */
#pragma once

#include "engine/state.h"

request_handler take_definition;
void define_built_in(struct runner *runner, const char *text);
request_handler take_trigger;
request_handler take_cancel, take_retry, take_resolution, take_signal;
request_handler take_pause, take_resume, take_rate, take_rebuild;
request_handler take_heartbeat, take_result_check;

/* A worker's reply, on INBOX.STEP_ID.ATTEMPT. */
service_listener take_reply;

/* Starts and answers by event come twice: as they are published, and as a copy from the catch
 * stream. Each is judged once, and kept if it is refused. */
request_handler take_caught_message;
void take_copy(struct engine *engine, natsMsg *copy);

/* What host->missed holds, before any copy of it. */
service_work take_missed;

enum verdict {
    VERDICT_REFUSED,
    VERDICT_IGNORED, /* changed nothing, though at another time it might */
    VERDICT_TAKEN,   /* can change nothing a second time */
};
enum verdict judge_start(struct engine *engine, struct request *request, bool is_copy);
enum verdict judge_step_event(struct engine *engine, struct request *request, bool is_copy);
