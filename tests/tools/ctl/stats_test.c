/* engine-ctl stats, failures, labels, workers and recount. */
#include "tests/reporting/reports.h"
#include "tests/tools/ctl/ctl.h"

/* Runs an order, which fails at that step; NULL for none. */
static void order(struct world *world, struct responder *worker, const char *id, const char *step)
{
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'order','instance_id':'%s','request':{},'labels':{'shop':'york'}}", id));
    for (const char *const *name = ARGS("pay", "ship"); *name; name++) {
        const struct call *call = next_call(worker);
        if (g_strcmp0(*name, step) == 0) {
            call_answer(call, "failed", textf("%s went wrong", id));
            break;
        }
        call_reply(call, "{}", ARGS(SC_HEADER_WORKER, "w1"));
    }
    world_ended_run(world, id);
}

static struct world *world_with_orders(void)
{
    struct world *world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'order','on_failure':'stop','steps':["
                  "{'name':'pay','subject':'do.pay','retry':{'attempts':1}},"
                  "{'name':'ship','subject':'do.ship','retry':{'attempts':1}}]}"));
    struct responder *worker = responder_open(world, "do.*");
    order(world, worker, "lost", "ship");
    for (int i = 1; i <= 11; i++)
        order(world, worker, textf("o%d", i), "pay");
    for (int i = 1; i <= 4; i++)
        order(world, worker, textf("good%d", i), NULL);
    return world;
}

/* What the command that the findings have there prints. */
static const char *follow(struct world *world, const char *findings, const char *pointer)
{
    g_auto(GStrv) words = NULL;
    ck_assert(g_shell_parse_argv(text_at(findings, pointer), NULL, &words, NULL));
    return ctl_ok(world, (const char *const *)words + 1);
}

TEST(failures_are_grouped_with_an_example_and_commands_that_work)
{
    g_autoptr(world_t) world = world_with_orders();
    const char *said = squeezed(ctl_ok(world, ARGS("failures")));
    assert_contains(said, "12 of 16 runs failed (75.0%)");
    assert_contains(said,
                    "order: step_failed at pay\n runs 11: 91.7% of the failures, 68.8% of its "
                    "type; to repair: 11\n latest o11, at ");
    assert_contains(said, "o11 went wrong\n next engine-ctl why o11");
    assert_contains(said, "lost went wrong");
    assert_contains(said, "order failed 12 engine-ctl list --type order --status failed");
    assert_contains(said, "Reporting does not answer");

    const char *findings = ctl_ok(world, ARGS("failures", "--json", "--limit", "1"));
    assert_json(findings, "/groups_omitted", "1");
    assert_contains(follow(world, findings, "/groups/0/next/0"), "o11 went wrong");
    assert_contains(follow(world, findings, "/groups/0/next/1"), "11 runs would be retried");
    findings = ctl_ok(world, ARGS("failures", "--json", "--label", "shop=york"));
    assert_contains(follow(world, findings, "/groups/1/next/1"), "1 run would be retried");
    assert_json(findings, "/to_repair/0/next",
                "'engine-ctl list --type order --status failed --label `shop=york`'");

    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'nap','steps':[{'name':'z','sleep':'1h'}]}"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'nap','instance_id':'nap','request':{}}"));
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'nap'}"));
    WAIT_UNTIL(strstr(ctl_ok(world, ARGS("failures")), "cancelled: 1"));
    assert_json(ctl_ok(world, ARGS("failures", "--json")), "/failed", "12");
    assert_json(ctl_ok(world, ARGS("failures", "--json", "--reason", "cancelled")), "/failed", "1");
    said = ctl_ok(world, ARGS("failures", "--until", "1h"));
    assert_contains(said, "No run ended");
    assert_contains(said, "Waiting for a person");
}

TEST(runs_cancelled_in_a_queue_are_a_cause_apart_with_no_command_that_takes_others)
{
    g_autoptr(world_t) world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'nap','concurrency':{'limit':1},'steps':[{'name':'z','sleep':'1h'}]}"));
    for (const char *const *id = ARGS("open", "queued1", "queued2"); *id; id++)
        world_ok(world, SC_SUBJECT_START, json("{'type':'nap','instance_id':'%s'}", *id));
    for (const char *const *id = ARGS("queued1", "queued2", "open"); *id; id++)
        world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'%s'}", *id));
    const char *findings = ctl_ok(world, ARGS("failures", "--json", "--reason", "cancelled"));
    assert_json(findings, "/groups/0/next", "['engine-ctl why queued2']");
    const char *listed = follow(world, findings, "/groups/1/next/1");
    assert_contains(listed, "open");
    ck_assert_ptr_null(strstr(listed, "queued"));
}

TEST(failures_include_reports_that_were_turned_away)
{
    g_autoptr(world_t) world = reports_open("engine,reporting");
    define_total(world, "sum", "'concurrency_policy':'skip'");
    trigger(world, "sum"); /* which waits for a compute node */
    trigger(world, "sum");
    const char *latest = trigger(world, "sum");
    const char *said = squeezed(ctl_ok(world, ARGS("failures")));
    assert_contains(said, "report sum: concurrency_policy\n skipped 2 instances");
    assert_contains(said, textf("engine-ctl report show %s", latest));
    assert_json(ctl_ok(world, ARGS("failures", "--json", "--until", "1h")), "/reports", "[]");
    assert_json(ctl_ok(world, ARGS("failures", "--json", "--reason", "no_worker")), "/reports",
                "[]");
}

TEST(a_histograms_row_has_bounds_that_hold_its_durations)
{
    g_autoptr(world_t) world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'instant','steps':[{'name':'no','fail':'at once'}]}"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'instant','instance_id':'r'}"));
    assert_contains(squeezed(ctl_ok(world, ARGS("stats", "--metric", "histogram"))),
                    "BELOW COUNT\n 1ms 1 ");
}

TEST(stats_take_every_dimension_and_metric)
{
    g_autoptr(world_t) world = world_with_orders();
    assert_contains(squeezed(ctl_ok(world, ARGS("stats"))), "\norder 16 12 75.0% ");
    const char *said = ctl_ok(world, ARGS("stats", "--by", "reason,step", "--metric", "count"));
    assert_contains(squeezed(said), "step_failed pay 11 ████████████████████\n- - 4 ███████▎\n");
    assert_contains(squeezed(said), "(all) 16\n");
    assert_contains(squeezed(ctl_ok(world, ARGS("stats", "steps", "--subject", "do.ship"))),
                    "order ship command 5 1 20.0%");
    assert_contains(squeezed(ctl_ok(world, ARGS("stats", "--all", "--by", "label.shop"))),
                    "york 16");
    assert_contains(ctl_ok(world, ARGS("stats", "--tier", "raw")), "(tiers read: raw)");
    assert_contains(ctl_ok(world, ARGS("stats", "--metric", "p90,histogram")), "BELOW");

    g_setenv("TZ", "Asia/Kolkata", true);
    assert_contains(ctl_ok(world, ARGS("stats", "--every", "1d")), " 00:00:00 IST  ");
    assert_json(
        ctl_ok(world, ARGS("stats", "--every", "1d", "--until", "2030-01-15 12:00", "--json")),
        "/since", "'2030-01-01T18:30:00Z'");

    struct finished unknown = world_ctl(world, ARGS("stats", "--reason", "timeout"));
    assert_ended(unknown, 0, "\"timeout\", so it matches and excludes nothing");
    assert_contains(unknown.out, "There are no such runs");
    assert_ended(world_ctl(world, ARGS("stats", "--by", "colour")), 2, "not \"colour\"");
    assert_ended(world_ctl(world, ARGS("stats", "--kind", "wait")), 2, "engine-ctl stats steps");
    assert_ended(world_ctl(world, ARGS("stats", "--label", "a=b", "--label", "ab=c")), 2,
                 "only once");
    assert_ended(world_ctl(world, ARGS("stats", "order")), 2, "use --type order");

    assert_contains(squeezed(ctl_ok(world, ARGS("labels"))), "shop york");
    assert_contains(squeezed(ctl_ok(world, ARGS("workers"))), "do.ship w1 4 0 0 0");
    ctl_ok(world, ARGS("recount"));
    assert_json(ctl_ok(world, ARGS("stats", "--json")), "/total/failed", "12");
}

TEST(a_misspelt_type_does_not_pass_for_a_quiet_one)
{
    g_autoptr(world_t) world = world_open("engine,alerts");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'order','steps':[{'name':'z','sleep':'1h'}]}"));
    const char *rule = world_file(world, "rule.json",
                                  json("{'name':'r','metric':'failed','above':0,"
                                       "'query':{'type':'ordre'},'notify':[{'subject':'to.me'}]}"));
    const char *warning = "there is no workflow ordre";
    assert_ended(world_ctl(world, ARGS("alert", "define", rule)), 0, warning);
    assert_ended(world_ctl(world, ARGS("stats", "--type", "order,ordre")), 0, warning);
    assert_ended(world_ctl(world, ARGS("failures", "--type", "ordre")), 0, warning);
    ctl_ok(world, ARGS("failures", "--type", "order"));
}

TEST(the_help_has_every_reason)
{
    const char *help = ctl_alone(ARGS("help", "failures")).out;
    assert_contains(help, sc_word_list(&sc_reasons).text);
    assert_contains(help, sc_word_list(&sc_report_reasons).text);
    assert_contains(ctl_alone(ARGS("help", "stats")).out, "step, kind or subject.");
}
