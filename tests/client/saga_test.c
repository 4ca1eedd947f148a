/* The order saga, by the very commands of its page. */
#include <unistd.h>

#include "engine/runtime/subprocess.h"
#include "tests/support/doc.h"
#include "tests/support/node.h"
#include "tests/support/world.h"

#define PAGE "doc/saga.org"
#define FOLDER "tools/examples/order"

struct shell {
    GString *streams[SUBPROCESS_STREAMS];
    int64_t began_ns;
};

static void hear(void *context, enum subprocess_stream stream, struct sc_span bytes)
{
    g_string_append_len(((struct shell *)context)->streams[stream], bytes.text,
                        (gssize)bytes.length);
}

static bool has_patience(void *context)
{
    return sc_monotonic_ns() - ((struct shell *)context)->began_ns < 2 * PATIENCE_NS;
}

/* Runs the page's blocks of those names in one shell, with the workers, and gives its output. */
static const char *follow(struct world *world, const char *const *blocks)
{
    const char *script = doc_block(PAGE, "workers");
    for (const char *const *block = args_join(blocks, ARGS("stop")); *block; block++)
        script = textf("%s%s", script, doc_block(PAGE, *block));
    ck_assert_int_eq(chdir(world->folder), 0);
    g_setenv("NATS_URL", world->url, true);
    g_setenv("ORDER", source_path(FOLDER), true);
    g_setenv("PATH",
             textf("%s:%s:%s", build_path("tools"), build_path("tools/examples"), g_getenv("PATH")),
             true);

    struct shell shell = {{g_string_new(NULL), g_string_new(NULL)}, sc_monotonic_ns()};
    struct subprocess bash = {.command = ARGS("/bin/bash", "bash", "-c", script),
                              .input = SC_LITERAL(""),
                              .hear = hear,
                              .wanted = has_patience,
                              .context = &shell};
    struct subprocess_end end;
    struct sc_error error;
    ck_assert_msg(subprocess_run(&bash, &end, &error), "%s", error.message);
    const char *err = keep(g_string_free(shell.streams[SUBPROCESS_ERR], false));
    ck_assert_msg(!end.stopped && !strstr(err, "engine-ctl help"), "%.3000s", err);
    return keep(g_string_free(shell.streams[SUBPROCESS_OUT], false));
}

static void assert_ends(struct world *world, const char *id, const char *status, const char *output,
                        const char *books)
{
    ck_assert_str_eq(text_at(world_run(world, id), "/status"), status);
    assert_contains(output, doc_block(PAGE, books));
}

TEST(an_approved_order_ships)
{
    NEEDS_NODE_MODULES(FOLDER);
    g_autoptr(world_t) world = world_open("engine");
    const char *output = follow(world, ARGS("approval-start", "approval"));
    assert_ends(world, "order-1", "completed", output, "approval-books");
    assert_contains(output, " has left");
}

TEST(an_order_that_nobody_approves_is_undone)
{
    NEEDS_NODE_MODULES(FOLDER);
    g_autoptr(world_t) world = world_open("engine");
    assert_ends(world, "order-2", "compensated", follow(world, ARGS("time-out")), "time-out-books");
}

TEST(an_order_that_cannot_ship_is_refunded)
{
    NEEDS_NODE_MODULES(FOLDER);
    g_autoptr(world_t) world = world_open("engine");
    assert_ends(world, "order-3", "compensated", follow(world, ARGS("refund")), "refund-books");
}

TEST(a_refund_that_gave_up_is_retried_or_resolved)
{
    NEEDS_NODE_MODULES(FOLDER);
    g_autoptr(world_t) world = world_open("engine");
    const char *output = follow(world, ARGS("outage", "retry", "resolve"));
    assert_contains(output, "compensation_failed");
    assert_contains(output, doc_block(PAGE, "outage-books"));
    assert_ends(world, "order-4", "compensated", output, "retry-books");
    assert_ends(world, "order-5", "compensated", output, "resolve-books");
    assert_contains(output, "paid back in cash at the shop");
}
