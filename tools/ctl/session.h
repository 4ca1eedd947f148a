/* session.h: requests to the server's roles, repeated until they are answered or it is clear why
 * they are not. A server that is only just starting is given a moment. */
#pragma once

#include "proto/times.h"
#include "tools/common/json.h"
#include "tools/ctl/broker.h"

#define SESSION_GRACE_NS (3 * SC_SECOND)

struct role {
    const char *name;
    const char *prefix;           /* of the subjects that it serves */
    const char *presence_subject; /* on which it answers {} */
};
enum { ROLE_ENGINE, ROLE_REPORTING, ROLE_SCHEDULER, ROLE_COMPUTE, ROLE_ALERTS, ROLE_COUNT };
extern const struct role roles[ROLE_COUNT];

struct session {
    struct broker broker;
    bool was_answered; /* ever */
    bool met_silence;  /* the last request went out unanswered, and so may yet take effect */
    bool waiting;
    int64_t wait_ends_ns;
};

/* The arguments are broker_choose()'s. Connects only when it must. */
struct session *session_new(const char *nats_url, const char *data_dir);

/* Accepts NULL. */
void session_free(struct session *session);

SC_MUST_CHECK bool session_connect(struct session *session, struct sc_error *error);

/* Takes the body, which must be safe to send twice. Gives the answer if it is a success, and
 * otherwise the absent span. The second sends again only what nobody received. */
struct sc_span session_ask(struct session *session, const char *subject, cJSON *body,
                           struct sc_arena *arena, struct sc_error *error);
struct sc_span session_ask_once(struct session *session, const char *subject, cJSON *body,
                                struct sc_arena *arena, struct sc_error *error);

/* As session_ask_once(), for a request that takes long to work out. */
struct sc_span session_ask_slow(struct session *session, const char *subject, cJSON *body,
                                int64_t patience_ns, struct sc_arena *arena,
                                struct sc_error *error);

/* One quick try on a connected session: the answer, as {} if it is no JSON, or else the absent
 * span. */
struct sc_span session_probe(struct session *session, const char *subject, const char *body,
                             struct sc_arena *arena);

/* Whether the role answers a probe. */
bool session_finds(struct session *session, const struct role *role);

/* From now on requests outlast any outage, and fail only for a refusal, an interrupt or the
 * timeout, which may be 0 for none. Borrows the subject of the notices to listen to. */
void session_begin_waiting(struct session *session, const char *notices, int64_t timeout_ns);

/* Returns early for a notice in which `member` is `id`. Fails if the waiting is over. */
SC_MUST_CHECK bool session_pause(struct session *session, int64_t pause_ns, const char *member,
                                 const char *id, struct sc_error *error);
