#include <signal.h>
#include <unistd.h>

#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/support/node.h"
#include "tests/support/world.h"

#define PAGE "doc/workers.org"

TEST(the_examples_run_a_workflow_together)
{
    g_autoptr(world_t) world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             read_file(source_path("tools/examples/doubling.json")));
    g_setenv("NATS_URL", world->url, true);
    GPid worker = process_start(ARGS(build_path("tools/examples/worker")),
                                textf("%s/worker.log", world->folder));
    struct finished caller = process_run(ARGS(build_path("tools/examples/caller")));
    ck_assert_msg(caller.status == 0, "%s", caller.err);
    ck_assert_str_eq(caller.out, "16\n");
    ck_assert_int_eq(process_end(worker, SIGTERM), 0);
}

TEST(the_manuals_javascript_worker_doubles_a_number_and_fails_anything_else)
{
    NEEDS_NODE_MODULES("tools/examples/order");
    g_autoptr(world_t) world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             read_file(source_path("tools/examples/doubling.json")));
    g_setenv("NATS_URL", world->url, true);
    ck_assert_int_eq(chdir(source_path("tools/examples/order")), 0);
    GPid worker =
        process_start(ARGS("node", "--input-type=module", "--eval", doc_block(PAGE, "twice.mjs")),
                      textf("%s/worker.log", world->folder));
    world_ok(world, SC_SUBJECT_START, json("{'type':'doubling','instance_id':'one','request':1}"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'doubling','instance_id':'none'}"));
    assert_json(world_ended_run(world, "one"), "/result", "16");
    assert_json(world_ended_run(world, "none"), "/error", "'the input must be a number'");
    process_end(worker, SIGTERM);
}

TEST(the_manual_lists_the_examples_as_they_are)
{
    for (const char *const *name = ARGS("worker.c", "caller.c"); *name; name++)
        ck_assert_str_eq(doc_block(PAGE, *name),
                         read_file(source_path(textf("tools/examples/%s", *name))));
}

TEST(the_manual_lists_every_outcome)
{
    assert_table_lists_words(PAGE, "outcomes", &sc_outcomes);
}

TEST(the_shared_library_exports_its_header_and_nothing_else)
{
    const char *header = read_file(source_path("proto/client/stepchain.h"));
    struct finished nm = process_run(
        ARGS("nm", "-D", "--defined-only", "-j", build_path("proto/client/libstepchain.so")));
    assert_contains(nm.out, "sc_serve\n");
    g_auto(GStrv) symbols = g_strsplit(nm.out, "\n", -1);
    for (char **symbol = symbols; **symbol; symbol++) {
        assert_contains(header, textf("%s(", *symbol));
        assert_contains(read_file(source_path(PAGE)), *symbol);
    }
}
