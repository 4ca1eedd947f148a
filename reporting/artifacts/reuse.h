/* reuse.h: work that an earlier instance did need not be done again.
 *
 * A recipe is a digest of the build and of all that goes into a piece of work. Under it is kept the
 * work's account: a JSON object with whatever the caller needs in its place, warnings included, and
 * with `artifacts`, the keys of those that it made.
 *
 *     struct work work = WORK(reuse, "package", app, tables);
 *     struct sc_span account = work_recall(&work, "package");
 *     if (!account.text && pack(&key))
 *         work_keep(&work, work_account(&key, 1));
 */
#pragma once

#include <cjson/cJSON.h>

#include "proto/json.h"

enum { RECIPE_LENGTH = 48 }; /* hexadecimal digits; too few to be taken for an artifact's key */

/* Where accounts are kept. With no functions, nothing is ever reused. */
struct reuse {
    struct sc_span (*recall)(void *context, const char *recipe, const char *name);
    void (*credit)(void *context, const char *recipe, const char *name);
    void (*keep)(void *context, const char *recipe, const cJSON *account);
    void *context;
};

struct work {
    struct reuse reuse;
    char recipe[RECIPE_LENGTH + 1];
    unsigned chances; /* at its beginning */
};

/* Begins a piece of work on this thread. The first ingredient is its kind. Any may be NULL. */
struct work work_begin(struct reuse reuse, const char *const *ingredients, size_t count);
#define WORK(reuse, ...)                                                                           \
    work_begin(reuse, (const char *[]){__VA_ARGS__},                                               \
               sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))

/* Takes up work that was begun in another step. */
struct work work_resume(struct reuse reuse, const char *recipe);

/* Absent unless there is an account and its artifacts are whole. Then the instance holds them, and
 * tells that it reused `name`, unless that is NULL. The text lasts until the step ends. */
struct sc_span work_recall(const struct work *work, const char *name);

/* Only tells of the reuse, for an account that an earlier step of the instance has recalled. */
void work_credit(const struct work *work, const char *name);

/* A new account, for the caller to add to. */
cJSON *work_account(const char *const *keys, size_t count);

/* The key at that place in an account's artifacts, or NULL. The arena owns it. */
const char *work_artifact(struct sc_span account, size_t place, struct sc_arena *arena);

/* Takes the account, and keeps it unless chance had a part in the work (chance.h). */
void work_keep(const struct work *work, cJSON *account);
