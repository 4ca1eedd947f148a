/* Holds the manual's tables and examples against the engine. */
#include "tests/engine/scenario.h"
#include "tests/support/doc.h"

static const char protocol[] = "doc/protocol.org";

TEST(the_protocol_lists_every_word_of_the_contract)
{
    assert_table_lists_words(protocol, "codes", &sc_codes);
    assert_table_lists_words(protocol, "outcomes", &sc_outcomes);
    assert_table_lists_words(protocol, "run-statuses", &sc_run_statuses);
    assert_table_lists_words(protocol, "step-statuses", &sc_step_statuses);
    assert_table_lists_words(protocol, "reasons", &sc_reasons);
    assert_table_lists_words(protocol, "events", &sc_events);
}

TEST(the_protocol_lists_every_subject_and_each_is_served)
{
    const char *const *subjects = header_texts("proto/subjects.h", "SC_SUBJECT_", "");
    assert_table_lists(protocol, "subjects", subjects);
    g_autoptr(world_t) world = world_open("engine");
    for (; *subjects; subjects++)
        ck_assert_ptr_nonnull(json_at(
            world_ask(world, textf(SC_WORKFLOW_PREFIX "%s", *subjects), "{}", NULL), "/success"));
}

TEST(the_protocol_lists_every_header)
{
    assert_table_lists(protocol, "headers", header_texts("proto/subjects.h", "SC_HEADER_", ""));
}

/* What a step may have depends on its kind. */
TEST(the_members_of_a_step_are_those_that_the_engine_expects)
{
    g_autoptr(world_t) world = world_open("engine");
    g_autoptr(GRegex) joint = g_regex_new(", | or ", 0, 0, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *kind = ARGS("subject", "wait"); *kind; kind++) {
        const char *refusal =
            world_refused(world, SC_SUBJECT_DEFINITIONS_PUT,
                          json("{'type':'t','steps':[{'%s':'a','x':1}]}", *kind), "invalid");
        const char *list = strstr(refusal, "(expected ") + strlen("(expected ");
        g_auto(GStrv) names = g_regex_split(joint, keep(g_strndup(list, strlen(list) - 1)), 0);
        for (char **name = names; *name; name++)
            g_hash_table_add(members, (char *)textf("%s", *name));
    }
    g_autofree void **names = g_hash_table_get_keys_as_array(members, NULL);
    assert_table_lists("doc/workflows.org", "step-members", (const char *const *)names);
}

TEST(the_example_that_waits_runs_as_described)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *payroll = responder_open(world, "payroll.pay");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, doc_block("doc/workflows.org", "expense"));
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'expense','instance_id':'r','request':{'urgent':true,'amount':12.50}}"));
    world_ok(world, SC_SUBJECT_INSTANCES_SIGNAL,
             json("{'instance_id':'r','name':'decision','value':{'approved':true}}"));
    ck_assert_str_eq(next_call(payroll)->body, "12.50");
}

TEST(the_example_workflow_runs_as_described)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "*.*");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, doc_block("doc/workflows.org", "booking"));
    world_ok(world, SC_SUBJECT_START, doc_block("doc/workflows.org", "booking-start"));
    call_complete(expect_call(worker, "rooms.hold"), "{\"hold_id\":\"h1\"}");
    call_complete(expect_call(worker, "billing.charge"), "{\"receipt\":\"c1\"}");
    const struct call *confirm = expect_call(worker, "rooms.confirm");
    assert_json(confirm->body, "", "{'hold':'h1','receipt':'c1'}");
    call_answer(confirm, "failed", "overbooked");
    call_complete(expect_call(worker, "billing.refund"), "");
    call_complete(expect_call(worker, "rooms.release"), "");
    call_complete(expect_call(worker, "guests.apologise"), "");
    expect_end(world, "booking-1042", "compensated", "step_failed");
}
