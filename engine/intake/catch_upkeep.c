/* JetStream's API is spoken as JSON: libnats's structs would drop the settings of newer servers. */
#include "engine/intake/catch_upkeep.h"

#include <glib.h>
#include <inttypes.h>

#include "proto/client/message.h"
#include "proto/client/permits.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"

#define API "$JS.API."

enum { REPLICAS = 3, REPLY_DEPTH_MAX = 16, HTTP_UNAVAILABLE = 503 };

/* A leader hears from each replica every second. */
static const int64_t replica_silence_max_ns = 3 * SC_SECOND;

struct api_reply {
    natsMsg *message;
    struct sc_span json;
    int64_t fault; /* a jsErrCode, or 0 */
};

static void reply_release(struct api_reply *reply)
{
    sc_message_free(reply->message);
    *reply = (struct api_reply){0};
}
typedef struct api_reply api_reply_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(api_reply_t, reply_release)

bool catch_fail(enum sc_code code, const char *cause, struct sc_error *error)
{
    return sc_fail(error, code, "cannot read the stream " CATCH_STREAM ": %s", cause);
}

static bool fail_without_jetstream(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_NOT_FOUND, "the broker has no JetStream for this account");
}

static bool may_pass(const struct api_reply *reply)
{
    switch (reply->fault) {
    case JSClusterNoPeersErr:
    case JSClusterNotLeaderErr:
    case JSStreamOfflineErr:
    case JSConsumerOfflineErr:
    case JSStreamNotFoundErr:
    case JSStreamNameExistErr:
        return true;
    default:
        return sc_json_integer_at(reply->json, "/error/code") == HTTP_UNAVAILABLE;
    }
}

static bool ask(natsConnection *nats, const char *subject, const char *body,
                struct api_reply *reply, struct sc_error *error)
{
    reply_release(reply);
    natsStatus status =
        natsConnection_RequestString(&reply->message, nats, subject, body, CATCH_API_TIMEOUT_MS);
    if (status == NATS_NO_RESPONDERS)
        return fail_without_jetstream(error);
    if (status == NATS_TIMEOUT && !sc_permits(nats, subject, error))
        return catch_fail(SC_CODE_INVALID, error->message, error);
    if (status != NATS_OK)
        return catch_fail(SC_CODE_UNAVAILABLE, natsStatus_GetText(status), error);
    reply->json = sc_message_body(reply->message);
    if (!sc_json_validate(&reply->json, REPLY_DEPTH_MAX, error))
        return catch_fail(SC_CODE_UNAVAILABLE, error->message, error);
    if (!sc_json_member(reply->json, "error").text)
        return true;
    reply->fault = sc_json_integer_at(reply->json, "/error/err_code");
    if (reply->fault == JSNotEnabledErr || reply->fault == JSNotEnabledForAccountErr)
        return fail_without_jetstream(error);
    SC_ARENA(arena);
    const char *cause = sc_json_text(sc_json_follow(reply->json, "/error/description"), &arena);
    return catch_fail(may_pass(reply) ? SC_CODE_UNAVAILABLE : SC_CODE_CONFLICT,
                      cause ? cause : "JetStream refused", error);
}

/* A leader that is cut off goes on answering for some seconds, while another takes its place. */
static bool leads_majority(struct sc_span info)
{
    int64_t in_touch = 1;
    struct sc_span others = sc_json_follow(info, "/cluster/replicas");
    if (!others.text)
        return true;
    for (struct sc_json_walk walk = sc_json_walk(others); sc_json_next(&walk);) {
        int64_t silence_ns =
            sc_json_integer_at(walk.value, "/active"); /* 0 if it was never heard */
        in_touch += silence_ns > 0 && silence_ns < replica_silence_max_ns;
    }
    return 2 * in_touch > sc_json_integer_at(info, "/config/num_replicas");
}

static bool read_state(struct sc_span info, struct catch_state *state, struct sc_error *error)
{
    bool is_empty = sc_json_integer_at(info, "/state/messages") == 0;
    state->last_sequence = is_empty ? 0 : (uint64_t)sc_json_integer_at(info, "/state/last_seq");
    state->is_clustered = sc_json_follow(info, "/cluster/name").text != NULL;
    state->lacks_replicas =
        state->is_clustered && sc_json_integer_at(info, "/config/num_replicas") < REPLICAS;
    return !state->is_clustered ||
           (sc_json_follow(info, "/cluster/leader").text && leads_majority(info)) ||
           catch_fail(SC_CODE_UNAVAILABLE, "most of its replicas are out of reach", error);
}

static bool ask_for_info(natsConnection *nats, struct api_reply *info, struct sc_error *error)
{
    return ask(nats, API "STREAM.INFO." CATCH_STREAM, "", info, error);
}

bool catch_look(natsConnection *nats, struct catch_state *state, struct sc_error *error)
{
    g_auto(api_reply_t) info = {0};
    return ask_for_info(nats, &info, error) && read_state(info.json, state, error);
}

/* It discards what is new: at a limit that an operator has set, the oldest must not go unread. */
static bool create(natsConnection *nats, int replicas, struct api_reply *info,
                   struct sc_error *error)
{
    g_autofree char *config = g_strdup_printf(
        "{\"name\":\"" CATCH_STREAM "\",\"storage\":\"file\",\"no_ack\":true,\"discard\":\"new\","
        "\"subjects\":[\"" SC_SUBJECT_START "\",\"" SC_SUBJECT_STEP_COMPLETED "\"],"
        "\"num_replicas\":%d}",
        replicas);
    return ask(nats, API "STREAM.CREATE." CATCH_STREAM, config, info, error);
}

bool catch_ensure(natsConnection *nats, struct catch_state *state, struct sc_error *error)
{
    g_auto(api_reply_t) info = {0};
    bool exists = ask_for_info(nats, &info, error);
    if (!exists && info.fault == JSStreamNotFoundErr) {
        exists = create(nats, REPLICAS, &info, error);
        /* One server, a node that is down and an account's limits each refuse in their own way. */
        if (!exists && info.fault != 0 && info.fault != JSClusterNotAvailErr)
            exists = create(nats, 1, &info, error);
    }
    return exists && read_state(info.json, state, error);
}

bool catch_replicate(natsConnection *nats, struct sc_error *error)
{
    g_auto(api_reply_t) info = {0};
    if (!ask_for_info(nats, &info, error))
        return false;
    struct sc_span old = sc_json_follow(info.json, "/config/num_replicas");
    if (!old.text)
        return catch_fail(SC_CODE_UNAVAILABLE, "JetStream did not give its settings", error);
    struct sc_span config = sc_json_member(info.json, "config");
    const char *after = old.text + old.length;
    g_autofree char *raised =
        g_strdup_printf("%.*s%d%.*s", (int)(old.text - config.text), config.text, REPLICAS,
                        (int)(config.text + config.length - after), after);
    return ask(nats, API "STREAM.UPDATE." CATCH_STREAM, raised, &info, error);
}

/* The engine's database holds the position, so the consumer needs neither a name nor acks. */
char *catch_add_reader(natsConnection *nats, unsigned *batch, struct sc_error *error)
{
    static const char config[] =
        "{\"stream_name\":\"" CATCH_STREAM "\",\"config\":{\"deliver_policy\":\"all\","
        "\"ack_policy\":\"none\",\"mem_storage\":true,\"inactive_threshold\":30000000000}}";
    g_auto(api_reply_t) info = {0};
    if (!ask(nats, API "CONSUMER.CREATE." CATCH_STREAM, config, &info, error))
        return NULL;
    int64_t allowed = sc_json_integer_at(info.json, "/config/max_batch");
    if (allowed > 0 && allowed < *batch)
        *batch = (unsigned)allowed;
    SC_ARENA(arena);
    const char *name = sc_json_text(sc_json_member(info.json, "name"), &arena);
    return g_strconcat(API "CONSUMER.MSG.NEXT." CATCH_STREAM ".", name ? name : "unnamed", NULL);
}

bool catch_drop_before(natsConnection *nats, uint64_t sequence)
{
    g_autofree char *body = g_strdup_printf("{\"seq\":%" PRIu64 "}", sequence);
    g_auto(api_reply_t) reply = {0};
    struct sc_error left_for_next_time;
    return ask(nats, API "STREAM.PURGE." CATCH_STREAM, body, &reply, &left_for_next_time);
}
