#include "tools/ctl/reports/report_view.h"

#include "proto/reports.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/run_view.h"

static const char *failure_of(struct sc_span failure, cell_format *format, struct sc_arena *arena)
{
    return failure_text(text_in(failure, "/reason", arena), text_in(failure, "/step", arena),
                        format(sc_json_member(failure, "message"), arena), arena);
}

const char *as_report_failure(struct sc_span failure, struct sc_arena *arena)
{
    return failure_of(failure, as_text, arena);
}

static const char *as_brief_failure(struct sc_span failure, struct sc_arena *arena)
{
    return failure_of(failure, as_brief, arena);
}

static const char *as_definition(struct sc_span report, struct sc_arena *arena)
{
    return joined(text_in(report, "/definition", arena), ", version ",
                  text_in(report, "/version", arena), arena);
}

/* "shift=2, book=A", of the parameters that depart from their defaults. */
static const char *as_overrides(struct sc_span report, struct sc_arena *arena)
{
    const char *list = "";
    for (struct sc_json_walk each = sc_json_walk(array_in(report, "/overridden"));
         sc_json_next(&each);) {
        const char *name = as_text(each.value, arena);
        struct sc_span value = sc_json_member(sc_json_member(report, "parameters"), name);
        list =
            joined(list, ", ", sc_arena_printf(arena, "%s=%s", name, as_text(value, arena)), arena);
    }
    return list;
}

/* Of an instance that has completed. */
static const char *as_standing(struct sc_span report, struct sc_arena *arena)
{
    if (!sc_report_succeeded(sc_word_value(&sc_report_states, text_in(report, "/state", arena))))
        return "";
    return is_true_in(report, "/current") ? "yes" : "no";
}

static const char *as_origin(struct sc_span input, struct sc_arena *arena)
{
    const char *table =
        joined(text_in(input, "/report", arena), ".", text_in(input, "/table", arena), arena);
    table = joined(table, " of ", text_in(input, "/report_instance_id", arena), arena);
    return joined(text_in(input, "/file", arena), " ", table, arena);
}

static const char *as_ending(struct sc_span step, struct sc_arena *arena)
{
    return is_true_in(step, "/reused") ? "reused"
                                       : as_time(sc_json_member(step, "ended_at"), arena);
}

const struct column report_input_columns[] = {
    {"INPUT", "/source", as_text, PLAIN},
    {"FROM", "", as_origin, PLAIN},
    {"MODIFIED", "/modified_at", as_time, PLAIN},
    {"BYTES", "/bytes", as_text, RIGHT},
    {"ROWS", "/rows", as_text, RIGHT},
    {"LEFT OUT", "/left_out", as_text, RIGHT},
    {"SHA-256", "/sha256", as_text, PLAIN},
    {0},
};

static const struct column step_columns[] = {
    {"STEP", "/name", as_text, PLAIN},
    {"FINISHED", "", as_ending, PLAIN},
    {0},
};

const struct column report_list_columns[] = {
    {"INSTANCE", "/report_instance_id", as_text, PLAIN},
    {"REPORT", "/definition", as_text, PLAIN},
    {"AS OF", "/as_of", as_text, PLAIN},
    {"STATE", "/state", as_text, STATUS},
    {"CURRENT", "", as_standing, PLAIN},
    {"WITH", "", as_overrides, PLAIN},
    {"TRIGGERED", "/created_at", as_time, PLAIN},
    {"TIME", "", as_time_taken, RIGHT},
    {"FAILURE", "/failure", as_brief_failure, PLAIN},
    {0},
};

static const struct column report_fields[] = {
    {"Instance", "/report_instance_id", as_text, PLAIN},
    {"Report", "", as_definition, PLAIN},
    {"As of", "/as_of", as_text, PLAIN},
    {"State", "/state", as_text, STATUS},
    {"Waiting for", "/waiting_for", as_list, PLAIN},
    {"Failure", "/failure", as_report_failure, PLAIN},
    {"Parameters", "/parameters", as_list, PLAIN},
    {"Not defaults", "/overridden", as_list, PLAIN},
    {"Current", "", as_standing, PLAIN},
    {"Rerun of", "/rerun_of", as_text, PLAIN},
    {"Superseded by", "/superseded_by", as_text, PLAIN},
    {"Substituted", "/substituted", as_list, PLAIN},
    {"Triggered", "/created_at", as_time, PLAIN},
    {"Trigger's key", "/trigger_run", as_text, PLAIN},
    {"Time", "", as_time_taken, PLAIN},
    {"Run", "/instance_id", as_text, PLAIN},
    {"Bundle", "/bundle/bundle_id", as_text, PLAIN},
    {"Results", "/results", as_text, PLAIN},
    {0},
};

static const struct column reuse_columns[] = {
    {"REUSED", "/work", as_text, PLAIN},
    {"DONE BY", "/report_instance_id", as_text, PLAIN},
    {0},
};

static const struct column warning_columns[] = {
    {"WARNED BY", "/step", as_text, PLAIN},
    {"WARNING", "/message", as_text, PLAIN},
    {0},
};

static const struct column table_columns[] = {
    {"TABLE", "/name", as_text, PLAIN},
    {"ROWS", "/rows", as_text, RIGHT},
    {"COLUMNS", "/columns", as_list, PLAIN},
    {0},
};

static const struct column delivery_columns[] = {
    {"DELIVERY", "/state", as_text, STATUS}, {"FOLDER", "/folder", as_text, PLAIN},
    {"SUBJECT", "/subject", as_text, PLAIN}, {"ENDED", "/ended_at", as_time, PLAIN},
    {"CAUSE", "/cause", as_text, PLAIN},     {0},
};

static const struct column artifact_columns[] = {
    {"ARTIFACT", "/name", as_text, PLAIN},
    {"MADE BY", "/step", as_text, PLAIN},
    {"KEY", "/key", as_text, PLAIN},
    {0},
};

void print_report(struct sc_span report, struct sc_span run)
{
    print_fields(report_fields, report);
    print_section(report_input_columns, array_in(report, "/inputs"));
    if (run.text)
        print_steps(run);
    else
        print_section(step_columns, array_in(report, "/steps"));
    print_section(reuse_columns, array_in(report, "/reused"));
    print_section(warning_columns, array_in(report, "/warnings"));
    print_section(table_columns, array_in(report, "/tables"));
    print_section(delivery_columns, array_in(report, "/deliveries"));
    print_section(artifact_columns, array_in(report, "/artifacts"));
}

void print_report_heading(struct sc_span report)
{
    SC_ARENA(arena);
    const char *end =
        joined(text_in(report, "/state", &arena), " in ", as_time_taken(report, &arena), &arena);
    say("%s as of %s: %s (%s)", text_in(report, "/definition", &arena),
        joined(text_in(report, "/as_of", &arena), " with ", as_overrides(report, &arena), &arena),
        end, text_in(report, "/report_instance_id", &arena));
}
