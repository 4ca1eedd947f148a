/* The outputs of a batch that has been computed before. Their account has `builds`: for each, that
 * of the node which made it. */
#include "proto/answer.h"
#include "reporting/compute/batch.h"

enum { OFFER_BYTES_MAX = 140 };

void batch_offer_outputs(struct compute_batch *batch, size_t room)
{
    const cJSON *workunits = cJSON_GetObjectItemCaseSensitive(batch->result, "workunits");
    size_t count = (size_t)cJSON_GetArraySize(workunits);
    if (!app_is_sql(batch->computation->app) || (count + 1) * OFFER_BYTES_MAX > room)
        return;
    g_autofree char *commands = cJSON_PrintUnformatted(workunits);
    struct work work = WORK(batch->reuse, "outputs", commands);
    sc_add_text(batch->result, "recipe", work.recipe);
    struct sc_span account = work_recall(&work, NULL);
    if (!account.text)
        return;
    struct sc_json_walk outputs = sc_json_walk(sc_json_member(account, "artifacts"));
    struct sc_json_walk builds = sc_json_walk(sc_json_member(account, "builds"));
    for (cJSON *command = workunits->child;
         command && sc_json_next(&outputs) && sc_json_next(&builds); command = command->next) {
        cJSON *earlier = cJSON_AddObjectToObject(command, "earlier");
        sc_add_json(earlier, "output", outputs.value);
        sc_add_json(earlier, "build", builds.value);
    }
}

void batch_keep_outputs(struct compute_batch *batch, struct sc_span prepared,
                        struct sc_span answers)
{
    const char *recipe = sc_json_text(sc_json_member(prepared, "recipe"), batch->arena);
    if (!recipe)
        return;
    struct work work = work_resume(batch->reuse, recipe);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    guint reused = 0;
    for (struct sc_json_walk walk = sc_json_walk(answers); sc_json_next(&walk);) {
        g_ptr_array_add(outputs, sc_json_text(sc_json_member(walk.value, "output"), batch->arena));
        g_ptr_array_add(builds, sc_json_text(sc_json_member(walk.value, "build"), batch->arena));
        reused += sc_json_member(walk.value, "reused").text != NULL;
    }
    if (reused > 0)
        work_credit(&work, reused == outputs->len ? "workunits" : "some workunits");
    if (reused == outputs->len || g_ptr_array_find(builds, NULL, NULL))
        return;
    cJSON *account = work_account((const char *const *)outputs->pdata, outputs->len);
    cJSON_AddItemToObject(
        account, "builds",
        cJSON_CreateStringArray((const char *const *)builds->pdata, (int)builds->len));
    work_keep(&work, account);
}
