/* What the alerts role has found, and what it has told. */
#include "tools/alerts/judge.h"
#include "tools/introspection/relation.h"

#define NOTICE(member) "body ->> '$." member "'"

// clang-format off
const struct relation alert_relations[] = {
    {
        .name = "alerts",
        .row = "a group of a rule that is pending or firing",
        .across_workers = SAME_ACROSS_WORKERS,
        .origin = ORIGIN_ALERTS,
        .fields = FIELDS(
            {"rule", FIELD_TEXT, "its name", "rule", FIELD_KEY},
            {"alert_id", FIELD_TEXT, "as in its notices", "id", 0},
            {"grouping", FIELD_JSON, "an object: the group's dimensions", "grouping", 0},
            {"is_firing", FIELD_BOOLEAN, "or else it is pending", "told NOT NULL", 0},
            {"began_at", FIELD_INSTANT, "its first breach", "since", 0},
            {"value", FIELD_REAL, "at the last evaluation", "value", 0},
            {"text", FIELD_TEXT, "that, for people", "text", 0}),
        .from = "(SELECT * FROM alerts WHERE grouping <> '" GROUP_OF_BLINDNESS "')",
        .key = "id",
    },
    {
        .name = "notices_raw",
        .row = "an alert's notice to one target",
        .across_workers = "one row, however often it was sent",
        .origin = ORIGIN_ALERTS,
        .fields = FIELDS(
            {"rule", FIELD_TEXT, "its name", "notices.rule", FIELD_INDEXED},
            {"notice_id", FIELD_TEXT, "the same for each target", "notices.id", FIELD_KEY},
            {"alert_id", FIELD_TEXT, "the same for one spell of trouble", NOTICE("alert_id"), 0},
            {"event", FIELD_TEXT, "such as firing or resolved", NOTICE("event"), 0},
            {"severity", FIELD_TEXT, "the rule's", NOTICE("severity"), 0},
            {"text", FIELD_TEXT, "for people", NOTICE("text"), 0},
            {"made_at", FIELD_INSTANT, "when it was made", "made_at", 0},
            {"target", FIELD_TEXT, "subject:SUBJECT or webhook:NAME", "target", 0},
            {"state", FIELD_TEXT, "waiting, taken or abandoned", "state", 0},
            {"ended_at", FIELD_INSTANT, "when it stopped waiting", "ended_at", 0},
            {"error", FIELD_TEXT, "of the last failed try, until it is taken", "cause", 0}),
        .from = "notices JOIN deliveries ON notice = serial",
        .key = "deliveries.id",
    },
    {0},
};
// clang-format on
