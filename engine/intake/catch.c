#include "engine/intake/catch.h"

#include <stdatomic.h>

#include "engine/intake/copies.h"
#include "engine/intake/intake.h"
#include "engine/runtime/log.h"
#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/times.h"

enum { ROUND_PAUSE_US = 200000, ORIGINAL_PAUSE_US = 20000, BARRIER_TIMEOUT_MS = 2000 };

/* How long a start waits for a backlog, and runs for a JetStream that does not answer. */
static const int64_t first_read_ns = 2 * SC_SECOND, patience_ns = 4 * SC_SECOND;

static const int64_t tidy_pause_ns = 2 * SC_SECOND;

/* On a cluster: how long an election may take, and how long a copy waits for its original. */
static const int64_t election_ns = 20 * SC_SECOND, original_delay_max_ns = SC_SECOND;

struct catch
{
    struct engine *engine;
    char *barrier_subject;
    GThread *thread;
    GAsyncQueue *nudges;
    atomic_uint link;
    atomic_bool closing;

    /* The thread's own. */
    struct catch_stream *stream;
    unsigned link_read;
    bool is_on, has_reported, is_listening, is_clustered;
    int64_t failing_since_ns, failed_at_ns, tidied_at_ns, trimmed_at_ns;
    GArray *copies;
    int64_t ripe_to; /* the copies up to this number have waited long enough for their originals */
};

/* ---- In the writer's turn, while the thread waits ---- */

static void judge_copies(void *argument, struct db *db G_GNUC_UNUSED)
{
    const struct catch *catch = argument;
    g_array_remove_range(catch->copies, 0,
                         copies_judge(catch->engine, catch->copies, catch->ripe_to));
}

static void stop_clock(void *argument, struct db *db G_GNUC_UNUSED)
{
    const struct catch *catch = argument;
    catch->engine->clock.caught_up = false;
}

static void report_caught_up(void *argument, struct db *db G_GNUC_UNUSED)
{
    const struct catch *catch = argument;
    catch->engine->catch_is_on = catch->is_on;
    copies_caught_up(catch->engine, catch->link_read);
}

static void expire_ledger(void *argument, struct db *db G_GNUC_UNUSED)
{
    const struct catch *catch = argument;
    /* What a cluster has taken may become readable only once it has a new leader. */
    int64_t read_since_ns = catch->tidied_at_ns - (catch->is_clustered ? election_ns : 0);
    if (!catch->is_clustered || catch->failed_at_ns < read_since_ns)
        copies_all_read(catch->engine, read_since_ns);
}

static bool pass_barrier(void *context G_GNUC_UNUSED, struct request *request G_GNUC_UNUSED)
{
    return true;
}

/* ---- On the thread ---- */

/* The broker may send a copy a moment before the message itself, which would then be judged twice.
 * A request that goes round through the broker comes back behind that message. */
static bool let_originals_arrive(const struct catch *catch, struct sc_error *error)
{
    natsMsg *reply = NULL;
    natsStatus status =
        natsConnection_RequestString(&reply, service_nats(catch->engine->service),
                                     catch->barrier_subject, "", BARRIER_TIMEOUT_MS);
    sc_message_free(reply);
    /* One that timed out is behind a backlog in the mailbox, as the copies will be. */
    return status == NATS_OK || status == NATS_TIMEOUT ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", natsStatus_GetText(status));
}

static bool judge_in_turn(struct catch *catch, struct sc_error *error)
{
    return service_call(catch->engine->service, judge_copies, catch) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "the engine is stopping");
}

/* Between servers a copy takes another way than its original, and no request can follow that one.
 * So a copy whose original is missing waits a moment: once for all that the stream has by now. */
static bool judge_batch(struct catch *catch, uint64_t behind, struct sc_error *error)
{
    if (!catch->is_clustered || !catch->is_listening)
        catch->ripe_to = INT64_MAX;
    int64_t end = g_array_index(catch->copies, struct copy, catch->copies->len - 1).sequence;
    int64_t ripe_at_ns = sc_monotonic_ns() + original_delay_max_ns;
    while (let_originals_arrive(catch, error) && judge_in_turn(catch, error)) {
        if (catch->copies->len == 0)
            return true;
        g_usleep(ORIGINAL_PAUSE_US);
        if (sc_monotonic_ns() >= ripe_at_ns)
            catch->ripe_to = end + (int64_t)behind;
    }
    return false;
}

static bool hand_over_batch(struct catch *catch, uint64_t *count, uint64_t *behind,
                            struct sc_error *error)
{
    g_array_set_size(catch->copies, 0);
    if (!catch_stream_read(catch->stream, catch->copies, behind, error))
        return false;
    *count = catch->copies->len;
    return *count == 0 || judge_batch(catch, *behind, error);
}

/* After a fault the stream is read from its beginning. Were a long backlog trimmed only at its end,
 * a broker that is slow now and then would keep the reading from ever getting there. */
static void keep_progress(struct catch *catch)
{
    int64_t now_ns = catch->failing_since_ns = sc_monotonic_ns();
    if (now_ns - catch->trimmed_at_ns < tidy_pause_ns)
        return;
    catch->trimmed_at_ns = now_ns;
    catch_stream_trim(catch->stream);
}

/* Reads what the stream holds now, or as much as it can until then. */
static bool drain(struct catch *catch, int64_t until_ns, struct sc_error *error)
{
    natsConnection *nats = service_nats(catch->engine->service);
    if (!catch->stream)
        catch->stream = catch_stream_open(nats, catch->engine->inbox, error);
    bool sound = catch->stream != NULL;
    catch->is_clustered |=
        sc_link_knows_several(nats) || (sound && catch_stream_is_clustered(catch->stream));
    catch->ripe_to = 0;
    for (uint64_t left = UINT64_MAX; sound && left > 0 && sc_monotonic_ns() < until_ns;) {
        uint64_t count = 0, behind = 0;
        sound = hand_over_batch(catch, &count, &behind, error);
        if (sound && behind > 0)
            keep_progress(catch);
        left = MIN(left - MIN(left, count), behind);
    }
    g_array_set_size(catch->copies, 0);
    if (!sound)
        catch_stream_close(g_steal_pointer(&catch->stream));
    return sound;
}

static void report(struct catch *catch, bool is_on, const struct sc_error *why_off)
{
    if (catch->has_reported && catch->is_on == is_on)
        return;
    if (catch->is_on && !is_on)
        log_warning("engine", "%s; what is published while the engine is down will be lost",
                    why_off->message);
    else if (!catch->is_on && is_on)
        log_info("engine", "the stream %s keeps what is published again", CATCH_STREAM);
    catch->is_on = is_on;
    catch->has_reported = service_call(catch->engine->service, report_caught_up, catch);
}

static void tidy(struct catch *catch, int64_t began_ns)
{
    if (began_ns - catch->tidied_at_ns < tidy_pause_ns)
        return;
    catch->tidied_at_ns = began_ns;
    if (service_call(catch->engine->service, expire_ledger, catch) && catch->stream) {
        catch_stream_trim(catch->stream);
        catch_stream_replicate(catch->stream);
    }
}

/* The engine's echo comes back from its own server, even if that is cut off from the workers'. It
 * is the stream that shows whether the cluster is whole. */
static void doubt_cluster(struct catch *catch)
{
    catch->failed_at_ns = sc_monotonic_ns();
    if (catch->is_clustered && catch->is_on && catch->has_reported)
        catch->has_reported = !service_call(catch->engine->service, stop_clock, catch);
}

static void read_round(struct catch *catch)
{
    int64_t began_ns = sc_monotonic_ns();
    bool is_up = sc_link_is_up(service_nats(catch->engine->service));
    if (catch->link_read != catch->link || !is_up) {
        catch->link_read = catch->link;
        catch->has_reported = false;
        catch->failing_since_ns = catch->failed_at_ns = began_ns;
        catch_stream_close(g_steal_pointer(&catch->stream));
    }
    if (!is_up)
        return;
    struct sc_error error;
    bool drained = drain(catch, INT64_MAX, &error);
    bool may_pass = !drained && error.code == SC_CODE_UNAVAILABLE;
    if (may_pass) {
        doubt_cluster(catch);
    } else {
        catch->failing_since_ns = sc_monotonic_ns();
        tidy(catch, began_ns);
    }
    int64_t failing_ns = sc_monotonic_ns() - catch->failing_since_ns;
    if (!may_pass ||
        (failing_ns > (catch->is_clustered ? election_ns : patience_ns) && !catch->closing))
        report(catch, drained, &error);
}

static void *keep_reading(void *context)
{
    struct catch *catch = context;
    while (!catch->closing) {
        read_round(catch);
        g_async_queue_timeout_pop(catch->nudges, ROUND_PAUSE_US);
    }
    return NULL;
}

struct catch *catch_open(struct engine *engine)
{
    struct catch *catch = g_new0(struct catch, 1);
    catch->engine = engine;
    catch->barrier_subject = g_strconcat(engine->inbox, ".barrier", NULL);
    catch->nudges = g_async_queue_new();
    catch->copies = copies_new();
    catch->is_on = true;
    return catch;
}

void catch_read_first(struct catch *catch)
{
    struct engine *engine = catch->engine;
    if (engine->host->missed.length > 0 && service_call(engine->service, take_missed, engine))
        host_forget_missed(engine->host);
    service_route(catch->engine->service, catch->barrier_subject, pass_barrier);
    catch->failing_since_ns = catch->failed_at_ns = sc_monotonic_ns();
    struct sc_error left_to_the_thread;
    drain(catch, sc_monotonic_ns() + first_read_ns, &left_to_the_thread);
}

void catch_start(struct catch *catch)
{
    catch->is_listening = true;
    catch->thread = g_thread_new("catch", keep_reading, catch);
}

void catch_again(struct catch *catch, unsigned link)
{
    catch->link = link;
    g_async_queue_push(catch->nudges, catch);
}

void catch_close(struct catch *catch)
{
    if (!catch)
        return;
    catch->closing = true;
    g_async_queue_push(catch->nudges, catch);
    if (catch->thread)
        g_thread_join(catch->thread);
    catch_stream_close(catch->stream);
    g_array_unref(catch->copies);
    g_async_queue_unref(catch->nudges);
    g_free(catch->barrier_subject);
    g_free(catch);
}
