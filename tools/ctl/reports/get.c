#include "tools/ctl/reports/get.h"

#include <errno.h>
#include <unistd.h>

#include "tools/ctl/output.h"
#include "tools/ctl/reports/find.h"
#include "tools/ctl/reports/report_view.h"
#include "tools/ctl/reports/results.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"

bool prepare_out(struct ctl *ctl, struct sc_error *error)
{
    const char *folder = ctl_flag(ctl, "out");
    return !folder || (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
           sc_fail(error, SC_CODE_INVALID, "cannot write in %s: %s; give --out another folder",
                   folder, strerror(errno));
}

/* An array of all the report's tables, or of the one that is named. Absent on failure. */
static struct sc_span choose_tables(struct sc_span report, const char *name, struct sc_arena *arena,
                                    struct sc_error *error)
{
    struct sc_span tables = array_in(report, "/tables");
    if (!name)
        return tables;
    const char *others = "";
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        const char *other = text_in(table.value, "/name", arena);
        if (strcmp(other, name) == 0)
            return sc_span_of(sc_arena_printf(arena, "[%.*s]", SC_SPAN_ARGS(table.value)));
        others = joined(others, ", ", other, arena);
    }
    sc_error_set(error, SC_CODE_INVALID, "the report has no table \"%s\"; it has %s", name,
                 *others ? others : "none");
    return SC_NO_SPAN;
}

bool give_results(struct ctl *ctl, struct sc_span answer, const char *table_name,
                  struct sc_error *error)
{
    struct sc_span report = sc_json_member(answer, "instance");
    const char *folder = ctl_flag(ctl, "out");
    if (!judge_report(ctl, report, error)) {
        if (ctl->json)
            print_json(answer);
        return false;
    }
    struct sc_span tables = choose_tables(report, table_name, &ctl->arena, error);
    if (!tables.text)
        return false;
    if (!ctl->json)
        print_report_heading(report);
    if (!ctl->json && sc_json_count(tables) == 0)
        say("It loaded no tables; `engine-ctl report show` lists its artifacts.");
    if (!folder)
        return print_results(ctl, report, tables, error);
    bool written = write_results(ctl, report, tables, folder, error);
    if (written && ctl->json)
        print_json(answer);
    return written;
}

static bool get(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = find_instance(ctl, error);
    return answer.text && prepare_out(ctl, error) &&
           give_results(ctl, answer, ctl_operand(ctl, 1), error);
}

const struct verb result_verbs[] = {
    {
        .name = "report get",
        .operands = "INSTANCE [TABLE]",
        .summary = "print a report's result tables, or write them as CSV",
        .details = LINES(INSTANCE_EXPLAINED),
        .examples = LINES("engine-ctl report get exposure by_currency",
                          "engine-ctl report get exposure --as-of 2026-03-31 --out results"),
        .flags = FLAGS({"as-of", "DATE", date_fault, "the newest instance about this day"},
                       {"out", "DIR", NULL, "write each table to DIR/TABLE.csv"}, WAIT_FLAGS),
        .finder = "report list",
        .run = get,
    },
    {0},
};
