/* stepchain.h: start and await runs, and serve steps, from C.
 *
 * JSON goes in and out as NUL-terminated text, unchanged. Any thread may call any function, except
 * that a handle is not used during or after its release. A negative timeout waits for ever. Nothing
 * here aborts or prints. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The codes of the contract's refusals, and one for a wait that ran out. */
enum sc_status {
    SC_OK,
    SC_INVALID,
    SC_NOT_FOUND,
    SC_CONFLICT,
    SC_TOO_LARGE,
    SC_UNAVAILABLE,
    SC_TIMED_OUT,
};

/* Why this thread's last failed call failed. Valid until its next call into the library. */
const char *sc_last_error(void);

/* ---- A connection ---- */

struct sc_client;

/* A NULL `url` means $NATS_URL; several have commas between. Once connected, the client outlasts
 * any outage of the broker. The caller closes *client, which is NULL on failure. */
enum sc_status sc_connect(const char *url, struct sc_client **client);

/* What sc_connect() takes from the environment, as the nats CLI does. Any may be NULL. */
struct sc_access {
    const char *user, *password;  /* NATS_USER, NATS_PASSWORD */
    const char *token;            /* NATS_TOKEN */
    const char *creds, *nkey;     /* files: NATS_CREDS, NATS_NKEY */
    const char *tlsca;            /* a file: NATS_CA */
    const char *tlscert, *tlskey; /* files: NATS_CERT, NATS_KEY */
    const char *inbox_prefix;     /* NATS_INBOX_PREFIX; by default _INBOX.USER, or _INBOX */
};

/* The same, with `access` in place of those variables. */
enum sc_status sc_connect_as(const char *url, const struct sc_access *access,
                             struct sc_client **client);

/* What has gone wrong apart from any call, for a worker to look at now and then. SC_UNAVAILABLE:
 * the broker has closed the connection for good, as it does for revoked credentials. SC_INVALID: it
 * has refused an answer, a heartbeat or a subscription as not permitted. */
enum sc_status sc_check(struct sc_client *client);

/* Stops its workers first. Accepts NULL. */
void sc_close(struct sc_client *client);

/* Any request of the contract, sent once. The caller frees *answer, which is NULL on failure;
 * `answer` itself may be NULL. A subject with no responder is SC_UNAVAILABLE. */
enum sc_status sc_request(struct sc_client *client, const char *subject, const char *body,
                          int64_t timeout_ms, char **answer);

/* ---- Runs ---- */

struct sc_start {
    const char *type, *instance_id;
    /* Each of the rest may be NULL. */
    const char *request; /* JSON */
    const char *labels;  /* a JSON object of text */
    const char *correlation_id, *traceparent, *owner;
    int priority; /* -1000 to 1000: of all that waits, the highest goes first */
};

/* Repeats the start, which is safe, until the engine answers or the time is up. *duplicate says
 * that the run was there already, perhaps from an earlier repeat; `duplicate` may be NULL. */
enum sc_status sc_start(struct sc_client *client, const struct sc_start *start, int64_t timeout_ms,
                        bool *duplicate);

/* Gives a run the signal that a `wait` of that name ends on, repeating it as a start is. The first
 * of a name wins. A NULL `value` is null. */
enum sc_status sc_signal(struct sc_client *client, const char *instance_id, const char *name,
                         const char *value, int64_t timeout_ms);

struct sc_run;

/* Waits for a run to end, however it ends, across outages. The caller frees *run, which is NULL on
 * failure. */
enum sc_status sc_await(struct sc_client *client, const char *instance_id, int64_t timeout_ms,
                        struct sc_run **run);

/* The run owns the text. The last three are NULL where the run has none. */
bool sc_run_completed(const struct sc_run *run); /* with or without warnings */
const char *sc_run_status(const struct sc_run *run);
const char *sc_run_result(const struct sc_run *run); /* JSON */
const char *sc_run_failure_reason(const struct sc_run *run);
const char *sc_run_error(const struct sc_run *run);

/* Accepts NULL. */
void sc_run_free(struct sc_run *run);

/* ---- Many runs at once ---- */

/* Runs that are started and awaited together, with no thread and no round trip for each. */
struct sc_group;

/* The caller closes *group before the client. Its runs go on. The close accepts NULL. */
enum sc_status sc_group_open(struct sc_client *client, struct sc_group **group);
void sc_group_close(struct sc_group *group);

/* Sends a start, and waits only while 1,024 earlier ones, or 16 MiB, have no answer. The run is not
 * known to be stored yet: the group repeats the start as need be, while a thread waits in here or
 * in sc_group_next(). After a failure nothing was sent. */
enum sc_status sc_group_start(struct sc_group *group, const struct sc_start *start, void *context,
                              int64_t timeout_ms);

/* Adds a run that was started in some other way. */
enum sc_status sc_group_add(struct sc_group *group, const char *instance_id, void *context);

/* Waits as sc_await() does, for any of the runs, and takes that one out of the group. Any failure
 * but SC_TIMED_OUT is that of one run, such as a refused start, and takes it out too. *context is
 * what came with the run; `context` may be NULL. An engine that is away may hold up even the
 * shortest wait for a second. */
enum sc_status sc_group_next(struct sc_group *group, int64_t timeout_ms, void **context,
                             struct sc_run **run);

/* ---- Workers ---- */

struct sc_worker;
struct sc_step;

/* Runs on one of the worker's threads, once at a time for any step id, while the library
 * heartbeats for it. Its answer is sent when it returns; giving none fails the step. */
typedef void sc_handler(struct sc_step *step, void *context);

struct sc_serve_options {
    int slots; /* handlers that run at once; 0 for the default */
    /* With every slot taken, answer `busy`, so that another worker may get the command, instead
     * of holding it until a slot is free. */
    bool busy_when_full;
    /* Also take a schedule's firings and an alert's notices. Each is a step of no run, whose id is
     * the firing's or the notice's, and whose log is dropped. */
    bool takes_firings_and_notices;
};

/* Joins the subject's queue group. `options` and `worker` may be NULL. The client owns the worker.
 */
enum sc_status sc_serve(struct sc_client *client, const char *subject, sc_handler *handler,
                        void *context, const struct sc_serve_options *options,
                        struct sc_worker **worker);

/* Takes no more commands, tells running handlers that they are not wanted, waits for them, and
 * frees the worker. Steps that it leaves unfinished go to another worker. Not for its own
 * handlers to call. Accepts NULL. */
void sc_worker_stop(struct sc_worker *worker);

/* Blocks until SIGINT or SIGTERM, for a program that only serves. */
void sc_wait_for_signal(void);

/* The step, and its text, last until the handler returns. */
const char *sc_step_input(const struct sc_step *step); /* JSON */
const char *sc_step_id(const struct sc_step *step);
const char *sc_step_instance_id(const struct sc_step *step);
int sc_step_attempt(const struct sc_step *step);
const char *sc_step_header(const struct sc_step *step, const char *name); /* NULL if absent */

/* False once the step has ended without this handler, or the worker is stopping. Cheap: ask often,
 * and return soon. A failure that is given after that is not held against the step. */
bool sc_step_wanted(const struct sc_step *step);

/* The idempotency check. *done says whether the step has completed already; if so, the handler
 * may return without answering. */
enum sc_status sc_step_check(struct sc_step *step, bool *done);

/* Adds an entry, such as ("info", "card accepted"), to the log that goes with any answer but `busy`
 * and is kept with the run. A message is cut at 2 KiB, and the newest 16 KiB of entries are sent.
 * For one thread at a time, as the answers are. */
void sc_step_log(struct sc_step *step, const char *level, const char *message);

/* The answers; the last one given counts. They copy their text. A NULL `result` is null. */
void sc_step_complete(struct sc_step *step, const char *result);
void sc_step_warn(struct sc_step *step, const char *result, const char *message);
void sc_step_fail(struct sc_step *step, const char *message); /* retried while attempts remain */
void sc_step_fail_for_good(struct sc_step *step, const char *message);
void sc_step_busy(struct sc_step *step); /* not now: sent again shortly, and no attempt is spent */

/* A failure, or `busy`, says that the attempt had no effect. Call this where it may have had one,
 * so that the step is undone if the run is. It is implied for a handler that was told to give up.
 */
void sc_step_may_have_acted(struct sc_step *step);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
