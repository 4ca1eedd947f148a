#include "engine/runtime/schedule.h"

#include "engine/runtime/zone.h"
#include "proto/answer.h"
#include "proto/cron.h"

static const char *const catch_up_words[] = {
    [CATCH_UP_LATEST] = "latest",
    [CATCH_UP_NONE] = "none",
    [CATCH_UP_ALL] = "all",
};
const struct sc_vocabulary catch_ups = SC_VOCABULARY(catch_up_words);

static const char *read_cron(struct sc_reader *reader)
{
    const char *text = sc_read_text(reader, "cron", SC_REQUIRED, NULL);
    struct sc_cron cron;
    struct sc_error fault;
    if (text && !sc_cron_parse(text, &cron, &fault))
        sc_reader_refuse(reader, "cron", fault.code, "%s", fault.message);
    return text;
}

const char *schedule_read_zone(struct sc_reader *reader)
{
    const char *name = sc_read_text(reader, "time_zone", SC_OPTIONAL, NULL);
    struct sc_error fault;
    if (!zone_find(name, &fault))
        sc_reader_refuse(reader, "time_zone", fault.code, "%s", fault.message);
    return name ? name : ZONE_DEFAULT;
}

static int64_t read_limit(struct sc_reader *reader, enum catch_up catch_up)
{
    int64_t limit = sc_read_integer(reader, "catch_up_limit", 1, CATCH_UP_LIMIT_MAX, 0);
    if (catch_up == CATCH_UP_ALL)
        return limit > 0 ? limit : CATCH_UP_LIMIT_DEFAULT;
    if (limit > 0)
        sc_reader_refuse(reader, "catch_up_limit", SC_CODE_INVALID,
                         "is read only where catch_up is \"all\"; state that, or leave this out");
    return 0;
}

const char *schedule_read_calendars(struct sc_reader *reader)
{
    struct sc_span list = sc_read_value(reader, "calendars", SC_OPTIONAL, SC_JSON_ARRAY);
    if (!list.text)
        return "[]";
    if (sc_json_count(list) > SCHEDULE_CALENDARS_MAX) {
        sc_reader_refuse(reader, "calendars", SC_CODE_TOO_LARGE, "may name at most %d",
                         SCHEDULE_CALENDARS_MAX);
        return "[]";
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (struct sc_json_walk walk = sc_json_walk(list); sc_json_next(&walk);) {
        const char *name = sc_reader_text_of(reader, "calendars", walk.value, sc_name_fault);
        if (name)
            g_string_append_printf(names, "%s\"%s\"", names->len > 0 ? "," : "", name);
    }
    return sc_arena_printf(reader->arena, "[%s]", names->str);
}

struct schedule schedule_read(struct sc_reader *reader)
{
    struct schedule schedule;
    schedule.cron = read_cron(reader);
    schedule.time_zone = schedule_read_zone(reader);
    schedule.catch_up =
        (enum catch_up)sc_read_word(reader, "catch_up", SC_OPTIONAL, &catch_ups, CATCH_UP_LATEST);
    schedule.catch_up_limit = read_limit(reader, schedule.catch_up);
    schedule.calendars = schedule_read_calendars(reader);
    return schedule;
}

void schedule_add(cJSON *object, const struct schedule *schedule)
{
    sc_add_text(object, "cron", schedule->cron);
    sc_add_text(object, "time_zone", schedule->time_zone);
    sc_add_text(object, "catch_up", sc_word(&catch_ups, (int)schedule->catch_up));
    if (schedule->catch_up == CATCH_UP_ALL)
        sc_add_integer(object, "catch_up_limit", schedule->catch_up_limit);
    sc_add_json(object, "calendars", sc_span_of(schedule->calendars));
}
