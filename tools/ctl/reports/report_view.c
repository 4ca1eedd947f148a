#include "tools/ctl/reports/report_view.h"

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

const struct column report_list_columns[] = {
    {"INSTANCE", "/report_instance_id", as_text, PLAIN},
    {"REPORT", "/definition", as_text, PLAIN},
    {"AS OF", "/as_of", as_text, PLAIN},
    {"STATE", "/state", as_text, STATUS},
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
    {"Failure", "/failure", as_report_failure, PLAIN},
    {"Substituted", "/substituted", as_list, PLAIN},
    {"Triggered", "/created_at", as_time, PLAIN},
    {"Trigger's key", "/trigger_run", as_text, PLAIN},
    {"Time", "", as_time_taken, PLAIN},
    {"Run", "/instance_id", as_text, PLAIN},
    {"Bundle", "/bundle/bundle_id", as_text, PLAIN},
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

static const struct column artifact_columns[] = {
    {"ARTIFACT", "/name", as_text, PLAIN},
    {"MADE BY", "/step", as_text, PLAIN},
    {"KEY", "/key", as_text, PLAIN},
    {0},
};

void print_report(struct sc_span report, struct sc_span run)
{
    print_fields(report_fields, report);
    print_steps(run);
    print_section(warning_columns, array_in(report, "/warnings"));
    print_section(table_columns, array_in(report, "/tables"));
    print_section(artifact_columns, array_in(report, "/artifacts"));
}

void print_report_heading(struct sc_span report)
{
    SC_ARENA(arena);
    const char *end =
        joined(text_in(report, "/state", &arena), " in ", as_time_taken(report, &arena), &arena);
    say("%s as of %s: %s (%s)", text_in(report, "/definition", &arena),
        text_in(report, "/as_of", &arena), end, text_in(report, "/report_instance_id", &arena));
}
