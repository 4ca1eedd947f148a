/* The verbs of introspection. */
#include <signal.h>

#include "proto/answer.h"
#include "tools/ctl/input.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/results.h"
#include "tools/ctl/server/data_folder.h"
#include "tools/ctl/table.h"
#include "tools/ctl/verbs.h"
#include "tools/introspection/introspection.h"
#include "tools/introspection/reference.h"

enum { DEFAULT_ROWS = 10000, LOG_GROWTH_BYTES = 256 << 20 };
static const int64_t default_time_ns = 30 * SC_SECOND;

static const char *find_folder(void *ctl, struct sc_error *error)
{
    return data_folder(ctl, error);
}

/* Stopped by Ctrl-Z, a query would hold its snapshot with nothing to watch what that costs. */
static bool introspect_without_a_stop(const struct introspection *asked, struct sc_buffer *answer,
                                      struct sc_error *error)
{
    sigset_t stop, before;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &stop, &before);
    bool answered = introspect(asked, answer, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return answered;
}

static const char *read_query(struct ctl *ctl, struct sc_error *error)
{
    const char *operand = ctl_operand(ctl, 0);
    bool is_file =
        names_a_file(operand) || (g_str_has_suffix(operand, ".sql") && !strchr(operand, ' '));
    struct sc_span text =
        is_file ? read_text_file(operand, &ctl->arena, error) : sc_span_of(operand);
    if (!text.text)
        return NULL;
    if (text.length == 0 || !g_utf8_validate_len(text.text, text.length, NULL)) {
        sc_error_set(error, SC_CODE_INVALID, "the query %s",
                     text.length == 0 ? "is empty"
                                      : "is not UTF-8, or has a NUL; save it as UTF-8");
        return NULL;
    }
    /* SQLite ends a comment only at LF, and would pass over the rest of the query. */
    g_autoptr(GString) sql = g_string_new_len(text.text, (gssize)text.length);
    g_string_replace(sql, "\r\n", "\n", 0);
    return sc_arena_copy(&ctl->arena, sc_span_of(g_strdelimit(sql->str, "\r", '\n')));
}

static bool query(struct ctl *ctl, struct sc_error *error)
{
    if (ctl->json && ctl_flag(ctl, "csv"))
        return misuse(ctl, error, "give --csv or --json, not both");
    struct introspection asked = {
        .sql = read_query(ctl, error),
        .limits = {flag_duration(ctl, "timeout", default_time_ns),
                   flag_count(ctl, "limit", DEFAULT_ROWS), LOG_GROWTH_BYTES},
        .data_dir = find_folder,
        .ask = ctl_asker,
        .context = ctl,
    };
    SC_BUFFER(text);
    if (!asked.sql || !introspect_without_a_stop(&asked, &text, error))
        return false;
    return print_selection(ctl, sc_buffer_span(&text), ctl_flag(ctl, "csv") != NULL, error);
}

/* ---- What there is ---- */

static void list_relations(struct ctl *ctl)
{
    static const struct column columns[] = {
        {"RELATION", "/name", as_text, PLAIN},
        {"LIFETIME", "/lifetime", as_text, PLAIN},
        {"A ROW IS", "/row", as_text, PLAIN},
        {0},
    };
    cJSON *object = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(object, "relations");
    for (int i = 0; relation_at(i); i++)
        cJSON_AddItemToArray(list, relation_describe(relation_at(i)));
    struct sc_span all = json_of(object, &ctl->arena);
    if (ctl->json)
        print_json(all);
    else
        print_table(columns, array_in(all, "/relations"));
}

static void show_relation(struct ctl *ctl, const struct relation *relation)
{
    static const struct column fields[] = {
        {"A row is", "/row", as_text, PLAIN},
        {"Lifetime", "/lifetime", as_text, PLAIN},
        {"Across workers", "/across_workers", as_text, PLAIN},
        {"Notes", "/notes", as_text, PLAIN},
        {0},
    };
    static const struct column columns[] = {
        {"COLUMN", "/name", as_text, PLAIN},
        {"TYPE", "/type", as_text, PLAIN},
        {"USE", "/use", as_text, PLAIN},
        {"MEANING", "/meaning", as_text, PLAIN},
        {0},
    };
    struct sc_span described = json_of(relation_describe(relation), &ctl->arena);
    if (ctl->json) {
        print_json(described);
        return;
    }
    print_fields(fields, described);
    print_section(columns, array_in(described, "/columns"));
}

static bool relations(struct ctl *ctl, struct sc_error *error)
{
    const char *name = ctl_operand(ctl, 0);
    if (ctl_flag(ctl, "org") && (name || ctl->json))
        return misuse(ctl, error, "--org prints the whole page, and goes with nothing else");
    if (ctl_flag(ctl, "org")) {
        g_autofree char *page = reference_page();
        print_prepared(page);
    } else if (!name) {
        list_relations(ctl);
    } else if (relation_named(name)) {
        show_relation(ctl, relation_named(name));
    } else {
        return relation_unknown(name, error);
    }
    return true;
}

const struct verb sql_verbs[] = {
    {
        .name = "sql",
        .operands = "QUERY",
        .summary = "run a SELECT over runs, steps, workers, schedules and reports",
        .details = LINES(
            "QUERY is SQLite's SQL, or a file of it, or - for standard input. It reads the data",
            "folder, with or without a server. A plain name is an aggregate, _per_worker its",
            "breakdown, _raw the single rows and _graph the structure."),
        .examples = LINES(
            "engine-ctl sql \"select type, count, failure_rate, p99_ns from runs\"",
            "engine-ctl sql \"select * from steps_raw where instance_id = 'order-1042'\" --csv"),
        .flags = FLAGS({"csv", NULL, NULL, "print CSV"},
                       {"limit", "N", count_fault, "fail past this many rows (default 10000)"},
                       {"timeout", "DURATION", duration_fault, "fail after this (default 30s)"}),
        .finder = "relations",
        .run = query,
    },
    {
        .name = "relations",
        .operands = "[NAME]",
        .summary = "list what sql can select from, or one relation's columns",
        .examples = LINES("engine-ctl relations", "engine-ctl relations steps_raw"),
        .flags = FLAGS({"org", NULL, NULL, "print the manual's reference page"}),
        .finder = "relations",
        .run = relations,
    },
    {0},
};
