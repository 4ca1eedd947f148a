#include "engine/intake/catch_stream.h"

#include "engine/runtime/log.h"
#include "proto/client/message.h"
#include "proto/times.h"

enum { BATCH_MESSAGES = 4096, BATCH_BYTES_MIN = 8 * 1024 * 1024, LAG_PAUSE_US = 10000 };

static const int64_t replicate_pause_ns = 5 * SC_SECOND;

struct catch_stream {
    natsConnection *nats;
    struct catch_state state;
    char *next_subject, *inbox;
    natsSubscription *deliveries;
    unsigned batch;
    uint64_t delivered; /* by this consumer, which numbers them from 1 */
    uint64_t read_to, trimmed_to;
    int64_t replicate_at_ns;
};

static bool check(natsStatus status, struct sc_error *error)
{
    return status == NATS_OK || catch_fail(SC_CODE_UNAVAILABLE, natsStatus_GetText(status), error);
}

struct catch_stream *catch_stream_open(natsConnection *nats, const char *inbox,
                                       struct sc_error *error)
{
    g_autofree char *unique = g_uuid_string_random();
    struct catch_stream *stream = g_new(struct catch_stream, 1);
    *stream = (struct catch_stream){.nats = nats,
                                    .inbox = g_strconcat(inbox, ".catch-", unique, NULL),
                                    .batch = BATCH_MESSAGES};
    if (check(natsConnection_SubscribeSync(&stream->deliveries, nats, stream->inbox), error) &&
        catch_ensure(nats, &stream->state, error))
        stream->next_subject = catch_add_reader(nats, &stream->batch, error);
    if (stream->next_subject)
        return stream;
    catch_stream_close(stream);
    return NULL;
}

bool catch_stream_is_clustered(const struct catch_stream *stream)
{
    return stream->state.is_clustered;
}

void catch_stream_close(struct catch_stream *stream)
{
    if (!stream)
        return;
    natsSubscription_Destroy(stream->deliveries);
    g_free(stream->next_subject);
    g_free(stream->inbox);
    g_free(stream);
}

static void release_copy(void *copy)
{
    sc_message_free(((struct copy *)copy)->message);
}

GArray *copies_new(void)
{
    GArray *copies = g_array_new(false, false, sizeof(struct copy));
    g_array_set_clear_func(copies, release_copy);
    return copies;
}

/* Takes the message. */
static natsStatus add_copy(struct catch_stream *stream, natsMsg *message, GArray *copies,
                           uint64_t *behind)
{
    jsMsgMetaData *about = NULL;
    natsStatus status = natsMsg_GetMetaData(&about, message);
    if (status == NATS_OK && about->Sequence.Consumer != stream->delivered + 1)
        status = NATS_MISMATCH;
    if (status == NATS_OK) {
        struct copy copy = {g_steal_pointer(&message), (int64_t)about->Sequence.Stream,
                            about->Timestamp};
        g_array_append_val(copies, copy);
        stream->delivered++;
        stream->read_to = about->Sequence.Stream;
        *behind = about->NumPending;
    }
    jsMsgMetaData_Destroy(about);
    sc_message_free(message);
    return status;
}

enum pull { PULL_GOES_ON, PULL_ENDED, PULL_REFUSED };

/* Takes a status. The broker ends a short batch with one, when it has no more or no room for more.
 * Newer servers send one after a full batch as well, and that is met at the beginning of the next.
 * No other says that the stream has been read. */
static enum pull heed_status(natsMsg *status, struct sc_error *error)
{
    const char *code = sc_message_header(status, "Status");
    const char *cause = sc_message_header(status, "Description");
    enum pull pull = PULL_REFUSED;
    if (g_strcmp0(cause, "Batch Completed") == 0)
        pull = PULL_GOES_ON;
    else if (g_strcmp0(code, "404") == 0 || g_strcmp0(code, "408") == 0 ||
             g_strcmp0(cause, "Message Size Exceeds MaxBytes") == 0)
        pull = PULL_ENDED;
    else
        catch_fail(SC_CODE_UNAVAILABLE, cause ? cause : "JetStream refused", error);
    sc_message_free(status);
    return pull;
}

static bool pull_batch(struct catch_stream *stream, GArray *copies, uint64_t *behind,
                       struct sc_error *error)
{
    int64_t bytes = MAX(BATCH_BYTES_MIN, 2 * natsConnection_GetMaxPayload(stream->nats));
    g_autofree char *pull = g_strdup_printf(
        "{\"batch\":%u,\"max_bytes\":%" G_GINT64_FORMAT ",\"no_wait\":true}", stream->batch, bytes);
    natsStatus status = natsConnection_PublishRequestString(stream->nats, stream->next_subject,
                                                            stream->inbox, pull);
    *behind = 0;
    unsigned full = copies->len + stream->batch;
    enum pull state = PULL_GOES_ON;
    while (status == NATS_OK && state == PULL_GOES_ON && copies->len < full) {
        natsMsg *message = NULL;
        status = natsSubscription_NextMsg(&message, stream->deliveries, CATCH_API_TIMEOUT_MS);
        if (status != NATS_OK)
            break;
        if (natsMsg_GetReply(message))
            status = add_copy(stream, message, copies, behind);
        else
            state = heed_status(message, error);
    }
    return state != PULL_REFUSED && check(status, error);
}

/* On a cluster the consumer lives on any one replica, which may lag or be cut off, and then finds
 * nothing more. Only the leader knows where the stream ends. */
bool catch_stream_read(struct catch_stream *stream, GArray *copies, uint64_t *behind,
                       struct sc_error *error)
{
    if (!stream->state.is_clustered)
        return pull_batch(stream, copies, behind, error);
    if (!catch_look(stream->nats, &stream->state, error))
        return false;
    uint64_t began_at = stream->read_to, end = stream->state.last_sequence;
    int64_t until_ns = sc_monotonic_ns() + CATCH_API_TIMEOUT_MS * SC_MILLISECOND;
    while (pull_batch(stream, copies, behind, error)) {
        if (stream->read_to < end)
            *behind = MAX(*behind, end - stream->read_to);
        if (stream->read_to > began_at || *behind == 0)
            return true;
        if (sc_monotonic_ns() > until_ns)
            return check(NATS_TIMEOUT, error);
        g_usleep(LAG_PAUSE_US);
    }
    return false;
}

void catch_stream_replicate(struct catch_stream *stream)
{
    int64_t now_ns = sc_monotonic_ns();
    if (!stream->state.lacks_replicas || now_ns < stream->replicate_at_ns)
        return;
    struct sc_error error;
    if (catch_replicate(stream->nats, &error))
        log_info("engine", "the stream " CATCH_STREAM " now has three replicas");
    else if (stream->replicate_at_ns == 0)
        log_warning("engine", "fewer than three replicas of the catch for now (%s)", error.message);
    stream->replicate_at_ns = now_ns + replicate_pause_ns;
}

/* The last message read stays. Asked to drop all that it has, nats-server 2.9 drops all that it has
 * a moment later, which may include a new one. */
void catch_stream_trim(struct catch_stream *stream)
{
    if (stream->read_to > MAX(stream->trimmed_to, 1) &&
        catch_drop_before(stream->nats, stream->read_to))
        stream->trimmed_to = stream->read_to;
}
