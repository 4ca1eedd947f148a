/* The findings of `failures`, for people. */
#include <inttypes.h>

#include "tools/ctl/output.h"
#include "tools/ctl/stats/failures.h"
#include "tools/ctl/stats/figures.h"
#include "tools/ctl/table.h"

enum { MESSAGE_CHARACTERS = 200 };

static const char *share_of(int64_t part, int64_t whole, struct sc_arena *arena)
{
    return share_text((double)part / (double)MAX(whole, 1), arena);
}

static void print_headline(struct sc_span findings, struct sc_arena *arena)
{
    int64_t runs = sc_json_integer_at(findings, "/runs"),
            failed = sc_json_integer_at(findings, "/failed");
    int64_t cancelled = sc_json_integer_at(findings, "/cancelled");
    const char *aside =
        cancelled > 0 ? sc_arena_printf(arena, "; cancelled: %" PRId64, cancelled) : "";
    if (runs == 0)
        say("No run ended %s.", window_text(findings, arena));
    else
        say("%" PRId64 " of %s failed (%s) %s%s.", failed, count_text(runs, "run", arena),
            share_of(failed, runs, arena), window_text(findings, arena), aside);
}

static void print_latest(const char *id, struct sc_span latest, const char *message,
                         struct sc_arena *arena)
{
    say("  latest  %s, at %s", id, as_time(sc_json_member(latest, "ended_at"), arena));
    if (*message)
        say("          %s", shortened(message, MESSAGE_CHARACTERS, arena));
}

static void print_group(struct sc_span group, int64_t all_failed, struct sc_arena *arena)
{
    int64_t count = sc_json_integer_at(group, "/count"),
            to_repair = sc_json_integer_at(group, "/to_repair");
    say_nothing();
    say("%s: %s", text_in(group, "/type", arena),
        joined(text_in(group, "/failure_reason", arena), " at ",
               text_in(group, "/failed_step", arena), arena));
    say("  runs    %" PRId64 ": %s of the failures, %s of its type; to repair: %" PRId64, count,
        share_of(count, all_failed, arena),
        share_of(count, sc_json_integer_at(group, "/runs_of_type"), arena), to_repair);
    struct sc_span latest = sc_json_member(group, "latest");
    if (is_given(latest))
        print_latest(text_in(latest, "/instance_id", arena), latest,
                     text_in(latest, "/error", arena), arena);
    const char *heading = "next";
    for (struct sc_json_walk command = sc_json_walk(array_in(group, "/next"));
         sc_json_next(&command); heading = "")
        say("  %-6s  %s", heading, as_text(command.value, arena));
}

static void print_report(struct sc_span report, struct sc_arena *arena)
{
    struct sc_span latest = sc_json_member(report, "latest");
    const char *id = text_in(latest, "/report_instance_id", arena);
    say_nothing();
    say("report %s: %s", text_in(report, "/definition", arena), text_in(report, "/reason", arena));
    say("  %-7s %s, with no failed run", text_in(report, "/state", arena),
        count_text(sc_json_integer_at(report, "/count"), "instance", arena));
    print_latest(joined(id, " as of ", text_in(latest, "/as_of", arena), arena), latest,
                 text_in(latest, "/message", arena), arena);
    say("  next    engine-ctl report show %s", id);
}

static void print_repairs(struct sc_span rows)
{
    static const struct column columns[] = {
        {"TYPE", "/type", as_text, PLAIN},
        {"STATUS", "/status", as_text, STATUS},
        {"RUNS", "/count", as_text, RIGHT},
        {"NEXT", "/next", as_text, PLAIN},
        {0},
    };
    say_nothing();
    say("%s", sc_json_count(rows) > 0 ? "Waiting for a person, however long ago they failed:"
                                      : "No run waits for a person.");
    print_table(columns, rows);
}

void print_failures(struct sc_span findings)
{
    SC_ARENA(arena);
    print_headline(findings, &arena);
    for (struct sc_json_walk group = sc_json_walk(array_in(findings, "/groups"));
         sc_json_next(&group);)
        print_group(group.value, sc_json_integer_at(findings, "/failed"), &arena);
    if (sc_json_integer_at(findings, "/groups_omitted") > 0) {
        say_nothing();
        say("Raise --limit to see %s.",
            count_text(sc_json_integer_at(findings, "/groups_omitted"), "smaller group", &arena));
    }
    for (struct sc_json_walk report = sc_json_walk(array_in(findings, "/reports"));
         sc_json_next(&report);)
        print_report(report.value, &arena);
    print_repairs(array_in(findings, "/to_repair"));
    if (!is_given(sc_json_member(findings, "reports")))
        say("Reporting does not answer, so reports that had no run are not counted.");
}
