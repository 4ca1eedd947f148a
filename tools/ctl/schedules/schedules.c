/* The verbs about the scheduler's jobs, cron and holiday calendars. */
#include "tools/ctl/schedules/schedules.h"

#include "engine/runtime/schedule.h"
#include "engine/runtime/zone.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/schedules/holiday_file.h"
#include "tools/ctl/verbs.h"

#define ZONE_FLAG                                                                                  \
    {                                                                                              \
        "tz", "ZONE", NULL, "the cron's time zone (default " ZONE_DEFAULT ")"                      \
    }
#define CALENDAR_FLAG                                                                              \
    {                                                                                              \
        "calendar", "NAME", sc_name_fault, "leave out its holidays; may be repeated"               \
    }

static const char *catch_up_fault(const char *text)
{
    return word_fault(&catch_ups, text);
}

static const char *date_order_fault(const char *text)
{
    return word_fault(&date_orders, text);
}

const struct verb schedule_verbs[] = {
    {
        .name = "schedule add",
        .operands = "JOB CRON [REQUEST]",
        .summary = "start a workflow, or send a request, on a schedule",
        .details =
            LINES("It replaces a job of the same name. REQUEST is JSON or a file of it; a",
                  "workflow finds each firing's scheduled_at and as_of added to it. A report",
                  "is scheduled by the `schedule` in its definition."),
        .examples = LINES("engine-ctl schedule add eod '30 18 * * MON-FRI' --workflow eod --tz "
                          "Europe/London",
                          "engine-ctl schedule add sweep @hourly sweep.json --subject cache.sweep "
                          "--catch-up none"),
        .flags = FLAGS({"workflow", "TYPE", sc_name_fault, "start a run of this workflow"},
                       {"subject", "SUBJECT", sc_subject_fault, "or send the request here"},
                       ZONE_FLAG, CALENDAR_FLAG,
                       {"catch-up", "WHICH", catch_up_fault,
                        "of missed firings, make the latest (default), none or all"},
                       {"catch-up-limit", "N", count_fault,
                        "with all, only the last N of them (default 100)"}),
        .run = add_job,
    },
    {
        .name = "schedule remove",
        .operands = "JOB",
        .summary = "remove a job, with its history and its unanswered firings",
        .examples = LINES("engine-ctl schedule remove eod"),
        .finder = "schedule list",
        .run = remove_job,
    },
    {
        .name = "schedule pause",
        .operands = "JOB",
        .summary = "stop a job from firing until it is resumed",
        .details = LINES("A report's job is named report:NAME, and stays paused when the report is",
                         "defined again."),
        .examples = LINES("engine-ctl schedule pause report:exposure"),
        .finder = "schedule list",
        .run = pause_job,
    },
    {
        .name = "schedule resume",
        .operands = "JOB",
        .summary = "let a paused job fire again, from now on",
        .details =
            LINES("What fell due in the pause is passed over; `schedule backfill` fires it."),
        .examples = LINES("engine-ctl schedule resume report:exposure"),
        .finder = "schedule list",
        .run = resume_job,
    },
    {
        .name = "schedule list",
        .operands = "[PREFIX]",
        .summary = "list the scheduled jobs, with their next and last firings",
        .examples = LINES("engine-ctl schedule list"),
        .flags = FLAGS(PAGING_FLAGS(STORED_ROWS)),
        .run = list_jobs,
    },
    {
        .name = "schedule show",
        .operands = "JOB",
        .summary = "show one job",
        .examples = LINES("engine-ctl schedule show eod"),
        .finder = "schedule list",
        .run = show_job,
    },
    {
        .name = "schedule history",
        .operands = "JOB",
        .summary = "list what a job fired and what it passed over",
        .examples = LINES("engine-ctl schedule history report:exposure --limit 50"),
        .flags = FLAGS(PAGING_FLAGS(RECENT_ROWS)),
        .finder = "schedule list",
        .run = list_history,
    },
    {
        .name = "schedule backfill",
        .operands = "JOB",
        .summary = "fire a job for a past range, in order",
        .details =
            LINES("It makes at most 1000 firings, and leaves out holidays and those made",
                  "before. WHEN is a date in the job's zone, or an instant; both ends count."),
        .examples =
            LINES("engine-ctl schedule backfill eod --from 2026-03-01 --until 2026-03-31",
                  "engine-ctl schedule backfill report:exposure --from 2026-03-01 --dry-run",
                  "engine-ctl schedule backfill eod --cancel"),
        .flags = FLAGS({"from", "WHEN", NULL, "where the range begins"},
                       {"until", "WHEN", NULL, "where it ends (default: now)"},
                       {"dry-run", NULL, NULL, "only count"},
                       {"cancel", NULL, NULL, "instead, drop the firings that still wait"}),
        .finder = "schedule list",
        .run = backfill_job,
    },
    {
        .name = "schedule next",
        .operands = "CRON",
        .summary = "print when a cron would fire; needs a server only for --calendar",
        .details = LINES(WHEN_EXPLAINED),
        .examples =
            LINES("engine-ctl schedule next '30 18 * * MON-FRI' --tz Europe/London --calendar uk",
                  "engine-ctl schedule next '0 6 1 * *' --after 2026-01-01T00:00:00Z --json"),
        .flags =
            FLAGS(ZONE_FLAG, CALENDAR_FLAG,
                  {"after", "WHEN", moment_fault, "firings after then (default: now)"},
                  {"count", "N", count_fault, "how many (default " G_STRINGIFY(NEXT_COUNT) ")"}),
        .finder = "calendar list",
        .run = print_next,
    },
    {
        .name = "calendar put",
        .operands = "NAME FILE",
        .summary = "store a calendar of holidays, on which jobs do not fire",
        .details = LINES("FILE is a list with a date on each line, or a CSV file with a column of",
                         "dates; names are kept. It replaces all the dates of its namesake."),
        .examples =
            LINES("engine-ctl calendar put uk holidays.csv",
                  "engine-ctl calendar put nyse nyse.csv --column Observed --date-order mdy"),
        .flags = FLAGS({"column", "HEADING", NULL, "the column of dates, if there are several"},
                       {"date-order", "ORDER", date_order_fault,
                        "dmy, mdy or ymd, if the dates leave it open"}),
        .run = put_calendar,
    },
    {
        .name = "calendar list",
        .operands = "[NAME]",
        .summary = "list the calendars, or one's holidays",
        .examples = LINES("engine-ctl calendar list", "engine-ctl calendar list uk"),
        .flags = FLAGS(PAGING_FLAGS(STORED_ROWS)),
        .finder = "calendar list",
        .run = list_calendars,
    },
    {
        .name = "calendar remove",
        .operands = "NAME",
        .summary = "remove a calendar that no job names",
        .examples = LINES("engine-ctl calendar remove uk"),
        .finder = "calendar list",
        .run = remove_calendar,
    },
    {0},
};
