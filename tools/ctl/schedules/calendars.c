/* Storing, listing and removing holiday calendars. */
#include "proto/answer.h"
#include "proto/schedules.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/schedules/holiday_file.h"
#include "tools/ctl/schedules/schedules.h"

bool put_calendar(struct ctl *ctl, struct sc_error *error)
{
    int order = sc_word_value(&date_orders, ctl_flag(ctl, "date-order"));
    cJSON *holidays = holiday_file_read(
        (struct holiday_file){
            .path = ctl_operand(ctl, 1),
            .column = ctl_flag(ctl, "column"),
            .order = order < 0 ? DATE_ORDER_UNSTATED : (enum date_order)order,
        },
        error);
    if (!holidays)
        return false;
    cJSON *body = body_with("name", ctl_operand(ctl, 0));
    cJSON_AddItemToObject(body, "holidays", holidays);
    struct sc_span answer = ctl_ask(ctl, SC_SUBJECT_CALENDARS_PUT, body, error);
    struct sc_arena *arena = &ctl->arena;
    return say_outcome(ctl, answer, "%s has %s, from %s to %s", ctl_operand(ctl, 0),
                       count_text(sc_json_integer_at(answer, "/dates"), "holiday", arena),
                       text_in(answer, "/first", arena), text_in(answer, "/last", arena));
}

static bool list_holidays(struct ctl *ctl, const char *name, struct sc_error *error)
{
    static const struct column columns[] = {
        {"DATE", "/date", as_text, PLAIN},
        {"HOLIDAY", "/name", as_text, PLAIN},
        {0},
    };
    static const struct listing listing = {SC_SUBJECT_CALENDARS_GET, "holidays", STORED_ROWS,
                                           columns, "There are no more holidays."};
    return print_listing(ctl, &listing, body_with("name", name), error);
}

bool list_calendars(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"CALENDAR", "/name", as_text, PLAIN}, {"HOLIDAYS", "/dates", as_text, RIGHT},
        {"FIRST", "/first", as_text, PLAIN},   {"LAST", "/last", as_text, PLAIN},
        {"JOBS", "/jobs", as_text, RIGHT},     {0},
    };
    static const struct listing listing = {
        SC_SUBJECT_CALENDARS_LIST, "calendars", STORED_ROWS, columns,
        "There are no calendars; `engine-ctl calendar put NAME FILE` stores one."};
    return ctl_operand(ctl, 0) ? list_holidays(ctl, ctl_operand(ctl, 0), error)
                               : print_listing(ctl, &listing, NULL, error);
}

bool remove_calendar(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer =
        ctl_remove_by_name(ctl, SC_SUBJECT_CALENDARS_GET, SC_SUBJECT_CALENDARS_REMOVE, error);
    return say_outcome(ctl, answer, "%s is removed", ctl_operand(ctl, 0));
}
