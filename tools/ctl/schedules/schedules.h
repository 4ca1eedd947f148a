/* schedules.h: the work of the verbs in schedules.c. */
#pragma once

#include "tools/ctl/ctl.h"

#define NEXT_COUNT 5

typedef bool schedule_verb(struct ctl *ctl, struct sc_error *error);

schedule_verb add_job, remove_job, pause_job, resume_job, list_jobs, show_job, list_history;
schedule_verb backfill_job, print_next;
schedule_verb put_calendar, list_calendars, remove_calendar;

/* Passes on the `warning` of an answer, if it has one. */
void remark_on_warning(struct sc_span answer, struct sc_arena *arena);
