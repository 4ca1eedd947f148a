/* puppet.h: a worker whose handlers wait for the test, which answers for them and lets them return.
 */
#pragma once

#include "proto/client/stepchain.h"
#include "tests/support/responder.h"

#define PUPPET_SUBJECT "do.work"
#define PATIENCE_MS (PATIENCE_NS / SC_MILLISECOND)

#define assert_ok(call) ck_assert_msg((call) == SC_OK, "%s", sc_last_error())

typedef struct sc_client client_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(client_t, sc_close)
typedef struct sc_run run_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_t, sc_run_free)

struct sc_client *client_open(const struct world *world);

/* Serves PUPPET_SUBJECT. `options` may be NULL. */
struct sc_worker *puppet_serve(struct sc_client *client, const struct sc_serve_options *options);

/* Waits for the next handler to begin. */
struct sc_step *next_step(void);

/* Lets the step's handler return; the second completes the step first. */
void release(struct sc_step *step);
void complete(struct sc_step *step, const char *result);

/* In this test so far. */
int handlers_begun(void);
