#include "reporting/artifacts/reuse.h"

#include <glib.h>

#include "reporting/artifacts/build.h"
#include "reporting/artifacts/chance.h"

/* No text has the byte 0xff, and each ends in its NUL, so no two lists run together. */
static void add_ingredient(GChecksum *digest, const char *text)
{
    text = text ? text : "\xff";
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

struct work work_begin(struct reuse reuse, const char *const *ingredients, size_t count)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    add_ingredient(digest, build_id().text);
    for (size_t i = 0; i < count; i++)
        add_ingredient(digest, ingredients[i]);
    return work_resume(reuse, g_checksum_get_string(digest));
}

struct work work_resume(struct reuse reuse, const char *recipe)
{
    struct work work = {reuse, .chances = chance_count()};
    g_strlcpy(work.recipe, recipe, sizeof work.recipe);
    return work;
}

struct sc_span work_recall(const struct work *work, const char *name)
{
    return work->reuse.recall ? work->reuse.recall(work->reuse.context, work->recipe, name)
                              : SC_NO_SPAN;
}

void work_credit(const struct work *work, const char *name)
{
    if (work->reuse.credit)
        work->reuse.credit(work->reuse.context, work->recipe, name);
}

cJSON *work_account(const char *const *keys, size_t count)
{
    cJSON *account = cJSON_CreateObject();
    cJSON *artifacts = cJSON_AddArrayToObject(account, "artifacts");
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(artifacts, cJSON_CreateString(keys[i]));
    return account;
}

const char *work_artifact(struct sc_span account, size_t place, struct sc_arena *arena)
{
    g_autofree char *pointer = g_strdup_printf("/artifacts/%zu", place);
    return sc_json_text(sc_json_follow(account, pointer), arena);
}

void work_keep(const struct work *work, cJSON *account)
{
    if (work->reuse.keep && chance_count() == work->chances)
        work->reuse.keep(work->reuse.context, work->recipe, account);
    cJSON_Delete(account);
}
