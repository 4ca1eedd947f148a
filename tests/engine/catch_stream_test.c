#include "engine/intake/catch_stream.h"
#include "proto/subjects.h"
#include "tests/support/responder.h"

static unsigned read_count(struct catch_stream *stream)
{
    g_autoptr(GArray) copies = copies_new();
    uint64_t behind;
    struct sc_error error;
    ck_assert_msg(catch_stream_read(stream, copies, &behind, &error), "%s", error.message);
    return copies->len;
}

/* Opens the stream, and has that status wait for its next read. */
static struct catch_stream *open_with_status(struct world *world, const char *code,
                                             const char *description)
{
    struct sc_error error;
    struct catch_stream *stream;
    WAIT_UNTIL((stream = catch_stream_open(world->nats, "_INBOX.test", &error)));
    struct responder *inbox = responder_open(world, "_INBOX.test.*");
    ck_assert_uint_eq(read_count(stream), 0);

    natsMsg *word = sc_message_new(next_call(inbox)->subject, NULL, SC_LITERAL(""),
                                   ARGS("Status", code, "Description", description));
    natsConnection_PublishMsg(world->nats, word);
    sc_message_free(word);
    return stream;
}

/* Debian 12's server does not send it, so the test does. */
TEST(the_word_that_follows_a_full_batch_does_not_end_the_next)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct catch_stream *stream = open_with_status(world, "409", "Batch Completed");
    world_publish(world, SC_SUBJECT_START, "{}");
    struct catch_state state;
    struct sc_error error;
    WAIT_UNTIL(catch_look(world->nats, &state, &error) && state.last_sequence == 1);
    ck_assert_uint_eq(read_count(stream), 1);
    catch_stream_close(stream);
}

TEST(a_pull_that_is_refused_is_not_taken_for_the_end_of_the_stream)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct catch_stream *stream = open_with_status(world, "409", "Consumer Deleted");
    g_autoptr(GArray) copies = copies_new();
    uint64_t behind;
    struct sc_error error;
    ck_assert(!catch_stream_read(stream, copies, &behind, &error));
    assert_contains(error.message, "Consumer Deleted");
    catch_stream_close(stream);
}
