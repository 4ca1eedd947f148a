/* The verbs that look across instances. */
#include "proto/answer.h"
#include "proto/reports.h"
#include "tools/ctl/input.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/diff_view.h"
#include "tools/ctl/reports/find.h"
#include "tools/ctl/reports/results.h"
#include "tools/ctl/verbs.h"

/* Long enough to wait for a turn too. */
static const int64_t patience_ns = 6 * SC_SECOND * SC_REPORT_INQUIRY_SECONDS;

/* The first page's answer, with the items of every page in its list. Takes the body. */
static struct sc_span inquire(struct ctl *ctl, const char *subject, cJSON *body, const char *list,
                              struct sc_error *error)
{
    struct sc_span first =
        session_ask_slow(ctl->session, subject, body, patience_ns, &ctl->arena, error);
    if (!first.text)
        return first;
    g_autoptr(GString) whole = g_string_new("{");
    for (struct sc_json_walk member = sc_json_walk(first); sc_json_next(&member);) {
        if (!sc_json_string_is(member.key, list) && !sc_json_string_is(member.key, "cursor"))
            g_string_append_printf(whole, "%.*s:%.*s,", SC_SPAN_ARGS(member.key),
                                   SC_SPAN_ARGS(member.value));
    }
    g_string_append_printf(whole, "\"%s\":[", list);
    SC_ARENA(pages);
    for (struct sc_span page = first;; g_string_append_c(whole, ',')) {
        struct sc_span items = sc_json_member(page, list);
        g_string_append_len(whole, items.text + 1, (gssize)items.length - 2);
        const char *cursor = sc_json_text(sc_json_member(page, "cursor"), &ctl->arena);
        if (!cursor)
            return sc_span_of(sc_arena_printf(&ctl->arena, "%s]}", whole->str));
        sc_arena_release(&pages);
        page = session_ask_slow(ctl->session, subject, body_with("cursor", cursor), patience_ns,
                                &pages, error);
        if (!page.text)
            return page;
    }
}

static const char *csv_fault(const char *text)
{
    return g_ascii_strcasecmp(text, "csv") == 0 ? NULL : "must be csv; for JSON there is --json";
}

static bool query(struct ctl *ctl, struct sc_error *error)
{
    if (ctl->json && ctl_flag(ctl, "format"))
        return misuse(ctl, error, "standard output takes one of --json and --format csv");
    cJSON *body = body_with("definition", ctl_operand(ctl, 0));
    sc_add_text(body, "sql", ctl_operand(ctl, 1));
    add_pairs(ctl, "set", body, "parameters");
    struct sc_span answer = inquire(ctl, SC_REPORT_SUBJECT_RESULTS_QUERY, body, "rows", error);
    return answer.text && print_selection(ctl, answer, ctl_flag(ctl, "format") != NULL, error);
}

/* ---- The diff ---- */

static const char *predecessor(struct ctl *ctl, const char *id, struct sc_error *error)
{
    struct sc_span answer =
        ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_GET, body_with("report_instance_id", id), error);
    const char *old = text_in(answer, "/instance/rerun_of", &ctl->arena);
    if (answer.text && !*old)
        sc_error_set(error, SC_CODE_INVALID,
                     "the instance %s is no rerun, so name a second one to compare it with", id);
    return *old ? old : NULL;
}

static const char *key_fault(const char *text)
{
    return label_fault(text) ? "must be TABLE=COLUMN,COLUMN" : NULL;
}

static void add_keys(const struct ctl *ctl, cJSON *body)
{
    const GPtrArray *given = ctl_flag_values(ctl, "key");
    cJSON *keys = cJSON_AddObjectToObject(body, "keys");
    for (unsigned i = 0; given && i < given->len; i++) {
        g_auto(GStrv) parts = g_strsplit(given->pdata[i], "=", 2);
        g_auto(GStrv) names = g_strsplit(parts[1], ",", -1);
        cJSON *key = cJSON_AddArrayToObject(keys, parts[0]);
        for (char **name = names; *name; name++)
            cJSON_AddItemToArray(key, cJSON_CreateString(g_strstrip(*name)));
    }
}

static const char *tolerance_fault(const char *text)
{
    struct sc_span number = sc_span_of(text);
    bool valid = g_ascii_isdigit(*text) && sc_json_validate(&number, 1, &(struct sc_error){0});
    return valid ? NULL : "must be a number such as 0.005";
}

static bool diff(struct ctl *ctl, struct sc_error *error)
{
    const char *second = ctl_operand(ctl, 1);
    const char *to =
        instance_meant(ctl, second ? second : ctl_operand(ctl, 0), CURRENT_INSTANCE, error);
    if (!to)
        return false;
    const char *from = second ? instance_meant(ctl, ctl_operand(ctl, 0), CURRENT_INSTANCE, error)
                              : predecessor(ctl, to, error);
    if (!from)
        return false;
    cJSON *body = body_with("from", from);
    sc_add_text(body, "to", to);
    sc_add_text(body, "table", ctl_flag(ctl, "table"));
    sc_add_json(body, "tolerance", sc_span_of(ctl_flag(ctl, "tolerance")));
    if (ctl_flag(ctl, "limit"))
        sc_add_integer(body, "listed", flag_count(ctl, "limit", 0));
    add_keys(ctl, body);
    struct sc_span answer = inquire(ctl, SC_REPORT_SUBJECT_RESULTS_DIFF, body, "changes", error);
    if (answer.text)
        (ctl->json ? print_json : print_diff)(answer);
    return answer.text != NULL;
}

const struct verb inquiry_verbs[] = {
    {
        .name = "report query",
        .operands = "NAME SQL",
        .summary = "query a report's result tables across dates",
        .details =
            LINES("Each result table has the column as_of, and the rows of every date's current",
                  "instance. :as_of is the newest date, and report_instances lists the instances."),
        .examples = LINES(
            "engine-ctl report query exposure 'select as_of, currency, eur from by_currency'"),
        .flags = FLAGS({"set", "NAME=VALUE", parameter_fault,
                        "read the instances that had this parameter (repeatable)"},
                       {"format", "csv", csv_fault, "print CSV, as report get writes it"}),
        .finder = "report list",
        .run = query,
    },
    {
        .name = "report diff",
        .operands = "INSTANCE [INSTANCE]",
        .summary = "show what moved between two instances",
        .details = LINES(
            INSTANCE_EXPLAINED,
            "Alone, a rerun is compared with what it reran. Without --key, rows are matched by",
            "the fewest leading columns that tell them apart."),
        .examples = LINES("engine-ctl report diff exposure@2026-03-30 exposure@2026-03-31",
                          "engine-ctl report diff exposure@2026-03-31 --key by_currency=currency"),
        .flags = FLAGS(
            {"key", "TABLE=COLUMNS", key_fault, "match that table's rows by these (repeatable)"},
            {"table", "TABLE", sc_name_fault, "only this table"},
            {"tolerance", "NUMBER", tolerance_fault, "numbers no further apart are equal"},
            {"limit", "N", count_fault, "list this many rows of a table (default 100)"}),
        .finder = "report list",
        .run = diff,
    },
    {0},
};
