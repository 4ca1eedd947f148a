#include "engine/intake/catch_stream.h"

#include "proto/client/link.h"
#include "proto/subjects.h"
#include "proto/times.h"

enum { API_TIMEOUT_MS = 1500, BATCH_MESSAGES = 4096, BATCH_BYTES_MIN = 8 * 1024 * 1024 };

struct catch_stream {
    natsConnection *nats;
    jsCtx *jetstream;
    char *next_subject, *inbox;
    natsSubscription *deliveries;
    uint64_t delivered; /* by this consumer, which numbers them from 1 */
    uint64_t read_to, trimmed_to;
};

static bool fail(natsStatus status, jsErrCode code, struct sc_error *error)
{
    if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr ||
        code == JSNotEnabledForAccountErr)
        return sc_fail(error, SC_CODE_NOT_FOUND, "the broker has no JetStream for this account");
    bool may_pass = code == 0 || code == JSClusterNotAvailErr;
    const char *cause = nats_GetLastError(NULL);
    return sc_fail(error, may_pass ? SC_CODE_UNAVAILABLE : SC_CODE_CONFLICT,
                   "cannot read the stream " CATCH_STREAM ": %s",
                   cause ? cause : natsStatus_GetText(status));
}

static bool ensure_stream(const struct catch_stream *stream, struct sc_error *error)
{
    const char *subjects[] = {SC_SUBJECT_START, SC_SUBJECT_STEP_COMPLETED};
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = CATCH_STREAM;
    config.Subjects = subjects;
    config.SubjectsLen = G_N_ELEMENTS(subjects);
    config.NoAck = true;
    /* At a limit that an operator has set, the oldest must not go unread. */
    config.Discard = js_DiscardNew;
    jsErrCode code = 0;
    natsStatus status = js_AddStream(NULL, stream->jetstream, &config, NULL, &code);
    return status == NATS_OK || code == JSStreamNameExistErr || fail(status, code, error);
}

/* The engine's database holds the position, so the consumer needs neither a name nor acks. */
static bool add_consumer(struct catch_stream *stream, struct sc_error *error)
{
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.DeliverPolicy = js_DeliverAll;
    config.AckPolicy = js_AckNone;
    config.MemoryStorage = true;
    config.InactiveThreshold = 30 * SC_SECOND;
    jsConsumerInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status =
        js_AddConsumer(&info, stream->jetstream, CATCH_STREAM, &config, NULL, &code);
    if (status != NATS_OK)
        return fail(status, code, error);
    stream->next_subject =
        g_strconcat("$JS.API.CONSUMER.MSG.NEXT." CATCH_STREAM ".", info->Name, NULL);
    jsConsumerInfo_Destroy(info);
    return true;
}

struct catch_stream *catch_stream_open(natsConnection *nats, struct sc_error *error)
{
    g_autofree char *unique = g_uuid_string_random();
    struct catch_stream *stream = g_new(struct catch_stream, 1);
    *stream =
        (struct catch_stream){.nats = nats, .inbox = g_strconcat("_INBOX.catch.", unique, NULL)};
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = API_TIMEOUT_MS;
    natsStatus status = natsConnection_JetStream(&stream->jetstream, nats, &options);
    if (status == NATS_OK)
        status = natsConnection_SubscribeSync(&stream->deliveries, nats, stream->inbox);
    if (status == NATS_OK ? ensure_stream(stream, error) && add_consumer(stream, error)
                          : fail(status, 0, error))
        return stream;
    catch_stream_close(stream);
    return NULL;
}

void catch_stream_close(struct catch_stream *stream)
{
    if (!stream)
        return;
    natsSubscription_Destroy(stream->deliveries);
    jsCtx_Destroy(stream->jetstream);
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

bool catch_stream_read(struct catch_stream *stream, GArray *copies, uint64_t *behind,
                       struct sc_error *error)
{
    int64_t bytes = MAX(BATCH_BYTES_MIN, 2 * natsConnection_GetMaxPayload(stream->nats));
    g_autofree char *pull =
        g_strdup_printf("{\"batch\":%d,\"max_bytes\":%" G_GINT64_FORMAT ",\"no_wait\":true}",
                        BATCH_MESSAGES, bytes);
    natsStatus status = natsConnection_PublishRequestString(stream->nats, stream->next_subject,
                                                            stream->inbox, pull);
    *behind = 0;
    for (int count = 0; status == NATS_OK && count < BATCH_MESSAGES; count++) {
        natsMsg *message = NULL;
        status = natsSubscription_NextMsg(&message, stream->deliveries, API_TIMEOUT_MS);
        /* The broker ends a short batch with a status, which has no reply subject. */
        if (status == NATS_OK && !natsMsg_GetReply(message)) {
            sc_message_free(message);
            break;
        }
        if (status == NATS_OK)
            status = add_copy(stream, message, copies, behind);
    }
    return status == NATS_OK ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "cannot read the stream " CATCH_STREAM ": %s",
                   natsStatus_GetText(status));
}

/* The last message read stays. Asked to drop all that it has, nats-server 2.9 drops all that it has
 * a moment later, which may include a new one. */
void catch_stream_trim(struct catch_stream *stream)
{
    if (stream->read_to <= MAX(stream->trimmed_to, 1))
        return;
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = API_TIMEOUT_MS;
    options.Stream.Purge.Sequence = stream->read_to;
    if (js_PurgeStream(stream->jetstream, CATCH_STREAM, &options, NULL) == NATS_OK)
        stream->trimmed_to = stream->read_to;
}
