/* doc/reports.org says what the code does. */
#include "proto/schedules.h"
#include "reporting/instance.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"

#define PAGE "doc/reports.org"

TEST(the_table_of_states_has_exactly_the_legal_transitions)
{
    assert_table_lists_words(PAGE, "states", &sc_report_states);
    const char *const *states = doc_column(PAGE, "states", 0);
    const char *const *successors = doc_column(PAGE, "states", 2);
    for (int row = 0; states[row]; row++) {
        int from = sc_word_value(&sc_report_states, states[row]);
        g_auto(GStrv) listed = g_strsplit(successors[row], ", ", -1);
        for (int to = 0; to < sc_report_states.count; to++) {
            const char *word = sc_word(&sc_report_states, to);
            ck_assert_msg(
                g_strv_contains((const char *const *)listed, word) ==
                    instance_may_move((enum sc_report_state)from, (enum sc_report_state)to),
                "from %s to %s", states[row], word);
        }
    }
}

TEST(the_tables_of_words_and_subjects_are_complete)
{
    assert_table_lists_words(PAGE, "policies", &sc_report_policies);
    assert_table_lists_words(PAGE, "reasons", &sc_report_reasons);
    assert_table_lists(PAGE, "subjects",
                       args_join(header_texts("proto/reports.h", "SC_REPORT_SUBJECT_", ""),
                                 ARGS("finished.NAME", "steps.STEP")));
}

/* Adds the steps that a run with those words takes, or with NULL all steps, in order. */
static void add_steps(GPtrArray *steps, const char *list, const char *const *words)
{
    for (int i = 0; i < count_at(list, ""); i++) {
        const char *step = json_at(list, textf("/%d", i)), *cases = json_at(step, "/cases");
        if (!cases) {
            g_ptr_array_add(steps, (void *)step);
            continue;
        }
        const char *word = words ? json("'%s'", *words++) : NULL;
        for (struct sc_json_walk each = sc_json_walk(sc_span_of(cases)); sc_json_next(&each);) {
            if (!word || sc_span_equal(each.key, sc_span_of(word)))
                add_steps(steps, textf("%.*s", SC_SPAN_ARGS(each.value)), NULL);
        }
    }
}

static const char *of_steps(const char *member, const char *const *words)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    add_steps(steps, json_at(read_file(source_path("reporting/report_execution.json")), "/steps"),
              words);
    for (unsigned i = 0; i < steps->len; i++)
        steps->pdata[i] = (void *)text_at(steps->pdata[i], member);
    g_ptr_array_add(steps, NULL);
    return keep(g_strjoinv(", ", (char **)steps->pdata));
}

static const char *of_table(const char *table, int column)
{
    g_autoptr(GString) joined = g_string_new("");
    for (const char *const *cell = doc_column(PAGE, table, column); *cell; cell++) {
        if (**cell && **cell != '(')
            g_string_append_printf(joined, "%s%s", joined->len > 0 ? ", " : "", *cell);
    }
    return textf("%s", joined->str);
}

TEST(the_tables_of_steps_and_phases_follow_the_workflow)
{
    ck_assert_str_eq(of_table("steps", 0), of_steps("/name", NULL));
    ck_assert_str_eq(of_table("steps", 2), of_steps("/deadline", NULL));
    ck_assert_str_eq(of_table("steps", 3), of_steps("/heartbeat", NULL));
    ck_assert_str_eq(of_table("phases", 0), "pre-processing, submission, execution, retrieval, "
                                            "post-processing, finalisation");
    ck_assert_str_eq(of_table("phases", 1), of_steps("/name", ARGS("execute", "execute")));
    ck_assert_str_eq(of_table("phases", 2), of_steps("/name", ARGS("substitute", "execute")));
    ck_assert_str_eq(of_table("phases", 3), of_steps("/name", ARGS("substitute", "ignore")));
}

TEST(the_first_example_runs_and_is_queried_and_compared_as_shown)
{
    g_autoptr(world_t) world = world_open(NULL);
    put_source(world, "holdings.csv", doc_block(PAGE, "holdings"));
    put_source(world, "fx/" AS_OF ".csv", doc_block(PAGE, "rates"));
    const char *file = write_file(textf("%s/e.json", world->folder), doc_block(PAGE, "exposure"));
    const char *out = textf("%s/out", world->folder);

    struct finished ctl =
        world_ctl(world, ARGS("report", "run", file, "--as-of", AS_OF, "--wait", "--out", out));
    ck_assert_msg(ctl.status == 0, "%s", ctl.err);
    g_autoptr(GString) written = g_string_new(read_file(textf("%s/by_currency.csv", out)));
    g_string_replace(written, "\r", "", 0);
    ck_assert_str_eq(written->str, doc_block(PAGE, "result"));

    ctl = world_ctl(world, ARGS("report", "query", "exposure", doc_block(PAGE, "query"), "--json"));
    assert_json(ctl.out, "/rows", "[['" AS_OF "',1500]]");
    const char *old = text_at(world_ok(world, SC_REPORT_SUBJECT_INSTANCES_LIST, "{}"),
                              "/instances/0/report_instance_id");
    put_source(world, "fx/" AS_OF ".csv", "Currency,Rate\nUSD,1.25\nGBP,0.64\n");
    ck_assert_int_eq(world_ctl(world, ARGS("report", "rerun", old, "--wait")).status, 0);
    assert_contains(world_ctl(world, ARGS("report", "diff", "exposure@" AS_OF)).out,
                    doc_block(PAGE, "diff"));
}

TEST(the_batch_runs_on_a_schedule_for_the_date_of_its_firing)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "positions", NULL);
    define_total(world, "exposure", NULL);
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, doc_block(PAGE, "batch"));
    const char *answer =
        world_ask(world, SC_SUBJECT_WORKFLOW_TRIGGER, json("{'type':'end-of-day'}"),
                  ARGS(SC_HEADER_FIRING_ID, "firing", SC_HEADER_AS_OF, "2026-02-03",
                       SC_HEADER_SCHEDULED_AT, "2026-02-03T18:30:00Z"));
    const char *run = world_ended_run(world, text_at(answer, "/instance_id"));
    assert_json(run, "/steps/0/result/as_of", "'2026-02-03'");
    assert_json(run, "/result/definition", "'exposure'");
    assert_json(run, "/status", "'completed'");
}

TEST(the_table_of_an_instances_members_is_complete)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "sum", NULL);
    const char *instance = report(world, trigger(world, "sum"));
    g_auto(GStrv) members = g_strsplit(of_table("members", 0), ", ", -1);
    for (char **member = members; *member; member++)
        ck_assert_msg(json_at(instance, textf("/%s", *member)), "%s", *member);
    ck_assert_int_eq(g_strv_length(members), count_at(instance, ""));
}
