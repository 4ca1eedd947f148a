#include "engine/drive/notice.h"

#include "engine/core/memory.h"
#include "engine/runtime/log.h"
#include "proto/client/message.h"
#include "proto/subjects.h"

/* Room for all of a notice but its result. */
enum { NOTICE_BYTES_MAX = 1024 };

static void publish_notice(const struct port *port, const struct run *run)
{
    struct sc_span result = run_result(run);
    SC_BUFFER(notice);
    sc_buffer_add_text(&notice, "{\"instance_id\":");
    sc_buffer_add_string(&notice, run->instance_id);
    sc_buffer_printf(&notice, ",\"type\":\"%s\",\"status\":\"%s\",\"failure_reason\":",
                     run->definition->type, sc_word(&sc_run_statuses, (int)run->status));
    sc_buffer_add_string(&notice, sc_word(&sc_reasons, (int)run->reason));
    if (result.length + NOTICE_BYTES_MAX <= port->max_payload(port->context)) {
        sc_buffer_add_text(&notice, ",\"result\":");
        sc_buffer_add(&notice, result);
    } else {
        sc_buffer_add_text(&notice, ",\"result_omitted\":true");
    }
    sc_buffer_add_text(&notice, "}");
    g_autofree char *subject = g_strconcat(SC_FINISHED_PREFIX, run->definition->type, NULL);
    port->send(port->context, sc_message_new(subject, NULL, buffer_whole(&notice), NULL));
}

static void log_bad_end(const struct run *run)
{
    bool needs_a_person = run->status == SC_RUN_COMPENSATION_FAILED;
    log_line(needs_a_person ? "error" : "warning", "engine",
             "run \"%s\" of %s ended %s: %s%s%s: %.300s", run->instance_id, run->definition->type,
             sc_word(&sc_run_statuses, (int)run->status), sc_word(&sc_reasons, (int)run->reason),
             run->failed_step ? " at step " : "", run->failed_step ? run->failed_step : "",
             run->message);
}

void announce_end(const struct port *port, const struct run *run)
{
    publish_notice(port, run);
    if (!sc_run_succeeded(run->status))
        log_bad_end(run);
}
