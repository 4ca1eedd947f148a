#include "tests/scheduler/helpers.h"

const char *put_job(struct world *world, const char *name, const char *cron)
{
    return world_ok(world, SC_SUBJECT_JOBS_PUT,
                    json("{'name':'%s','cron':'%s','subject':'to.%s'}", name, cron, name));
}

const char *job_at(struct world *world, const char *name, const char *pointer)
{
    const char *page = world_ok(world, SC_SUBJECT_JOBS_LIST, json("{'prefix':'%s'}", name));
    return text_at(page, textf("/jobs/0%s", pointer));
}

void put_calendar(struct world *world, const char *name, const char *const *dates)
{
    const char *list = "";
    for (; *dates; dates++)
        list = textf("%s%s{'date':'%s','name':'Rest'}", list, *list ? "," : "", *dates);
    world_ok(world, SC_SUBJECT_CALENDARS_PUT, json("{'name':'%s','holidays':[%s]}", name, list));
}

const char *history_of(struct world *world, const char *name)
{
    const char *page = world_ok(world, SC_SUBJECT_JOBS_HISTORY, json("{'name':'%s'}", name));
    const char *lines = "";
    for (int i = 0; i < count_at(page, "/history"); i++) {
        const char *entry = json_at(page, textf("/history/%d", i));
        const char *count = text_at(entry, "/count");
        lines = textf("%s %s %s%s\n%s", text_at(entry, "/scheduled_at"), text_at(entry, "/state"),
                      text_at(entry, "/reason"),
                      g_str_equal(count, "1") ? "" : textf(" x%s", count), lines);
    }
    return lines;
}

const char *id_of(const struct call *firing)
{
    return sc_message_header(firing->message, SC_HEADER_FIRING_ID);
}

const char *scheduled_at(const struct call *firing)
{
    return sc_message_header(firing->message, SC_HEADER_SCHEDULED_AT);
}

const struct call *firing_after(struct responder *responder, const struct call *previous)
{
    const struct call *firing;
    WAIT_UNTIL(
        (firing = next_call(responder), !previous || !g_str_equal(id_of(firing), id_of(previous))));
    return firing;
}
