#include "tests/cluster/stream.h"

#include "proto/client/access.h"
#include "proto/client/link.h"
#include "proto/subjects.h"
#include "tests/chaos/questions.h"

#define STREAM "STEPCHAIN_CATCH"

enum { TIMEOUT_MS = 1000 };

static natsConnection *nats;

static bool is_connected(void)
{
    struct sc_error error;
    if (!nats) {
        natsOptions *options = sc_link_options(g_getenv("NATS_URL"), "cluster test", &error);
        struct sc_access access = {.user = "auditor", .password = "of-auditor", .tlsca = "ca.pem"};
        nats = sc_access_connect(options, g_getenv("NATS_URL"), &access, &error);
        natsOptions_Destroy(options);
    }
    return nats && natsConnection_Status(nats) == NATS_CONN_STATUS_CONNECTED;
}

/* NULL if there is no answer. The caller deletes it. */
static cJSON *ask_brokers(const char *subject, const char *body)
{
    natsMsg *reply = NULL;
    if (!is_connected() ||
        natsConnection_RequestString(&reply, nats, subject, body, TIMEOUT_MS) != NATS_OK)
        return NULL;
    cJSON *answer =
        cJSON_ParseWithLength(natsMsg_GetData(reply), (size_t)natsMsg_GetDataLength(reply));
    natsMsg_Destroy(reply);
    return answer;
}

static cJSON *stream_info(void)
{
    return ask_brokers("$JS.API.STREAM.INFO." STREAM, "");
}

/* NULL while it has none, or a replica is behind. */
static struct machine *leader_of_all(void)
{
    g_autoptr(cJSON) info = stream_info();
    const cJSON *cluster = member(info, "cluster"), *replica;
    int current = 1;
    cJSON_ArrayForEach (replica, member(cluster, "replicas"))
        current += cJSON_IsTrue(member(replica, "current")) && !member(replica, "offline");
    for (int i = 0; current == BROKERS && i < BROKERS; i++) {
        if (g_str_equal(site.brokers[i].actor->name, text_of(cluster, "leader")))
            return &site.brokers[i];
    }
    return NULL;
}

static bool is_led_without(const struct machine *lost)
{
    g_autoptr(cJSON) info = stream_info();
    const char *leader = text_of(member(info, "cluster"), "leader");
    return *leader && !g_str_equal(leader, lost->actor->name);
}

void await_other_leader(const struct machine *lost)
{
    AWAIT(is_led_without(lost), "the stream has no leader without %s", lost->actor->name);
}

static bool engine_reads_it(void)
{
    g_autoptr(cJSON) status = ask(SC_SUBJECT_STATUS, "{}");
    return g_str_equal(text_of(status, "catch"), "on");
}

struct machine *await_replicas(void)
{
    struct machine *leader;
    AWAIT(engine_reads_it(), "the engine does not read the stream");
    AWAIT((leader = leader_of_all()), "the stream does not have three current replicas");
    return leader;
}

/* Others publish too, so this walks the stream, which nobody trims while the engine is down. */
static bool finds_from(int *sequence, const char *body)
{
    g_autofree char *spelt = g_base64_encode((const guchar *)body, strlen(body));
    for (;; ++*sequence) {
        g_autofree char *question = g_strdup_printf("{\"seq\":%d}", *sequence);
        g_autoptr(cJSON) answer = ask_brokers("$JS.API.STREAM.MSG.GET." STREAM, question);
        if (!member(answer, "message"))
            return false;
        if (g_str_equal(text_of(member(answer, "message"), "data"), spelt))
            return true;
    }
}

static int next_sequence(void)
{
    g_autoptr(cJSON) info = stream_info();
    const cJSON *last = member(member(info, "state"), "last_seq");
    return last ? last->valueint + 1 : 0;
}

/* The leader stores a message only once a second replica has it. */
void publish_to_stream(const char *subject, const char *body)
{
    int sequence;
    AWAIT((sequence = next_sequence()) > 0, "the stream has no leader");
    REQUIRE(natsConnection_PublishString(nats, subject, body) == NATS_OK, "cannot publish %s",
            body);
    AWAIT(finds_from(&sequence, body), "the stream does not get %s", body);
}

void stream_close(void)
{
    natsConnection_Destroy(g_steal_pointer(&nats));
}
