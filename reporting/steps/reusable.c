#include "reporting/steps/reusable.h"

struct recollection {
    struct step *step;
    const char *recipe;
    const char *account, *done_by;
};

/* The instance names the artifacts in the same turn, so that retention cannot take them while the
 * step is still at work. */
static void take_over(void *argument, struct db *db)
{
    struct recollection *found = argument;
    struct step *step = found->step;
    g_auto(db_rows) row = db_query(
        db, "SELECT account, done_by FROM reusable_work WHERE recipe = ?", DB_TEXT(found->recipe));
    if (!db_next(&row) || !db_scalar(db, "SELECT ended_at IS NULL FROM instances WHERE id = ?",
                                     DB_TEXT(step->instance.id)))
        return;
    found->account = sc_arena_copy(&step->arena, db_span(&row, 0));
    found->done_by = sc_arena_copy(&step->arena, db_span(&row, 1));
    db_run(db, "UPDATE reusable_work SET instance = ? WHERE recipe = ?",
           DB_INT(step->instance.serial), DB_TEXT(found->recipe));
    db_run(db,
           "INSERT OR IGNORE INTO artifact_uses SELECT ?, atom FROM json_each(?, '$.artifacts')",
           DB_INT(step->instance.serial), DB_TEXT(found->account));
}

/* One that is damaged or lost is made anew, which also mends it for the instances that name it. */
static bool are_kept(struct step *step, struct sc_span keys)
{
    for (struct sc_json_walk walk = sc_json_walk(keys); sc_json_next(&walk);) {
        if (!artifact_is_kept(step->reporting->store, sc_json_text(walk.value, &step->arena),
                              step->wanted))
            return false;
    }
    return true;
}

static void tell_of_reuse(struct step *step, const char *name, const char *done_by)
{
    cJSON *list = cJSON_GetObjectItemCaseSensitive(step->result, "reused");
    cJSON *entry = sc_add_object_item(list ? list : cJSON_AddArrayToObject(step->result, "reused"));
    sc_add_text(entry, "work", name);
    sc_add_text(entry, "report_instance_id", done_by);
}

static struct sc_span recall(void *context, const char *recipe, const char *name)
{
    struct step *step = context;
    struct recollection found = {step, recipe, NULL, NULL};
    if (!service_call(step->reporting->service, take_over, &found) || !found.account ||
        !are_kept(step, sc_json_member(sc_span_of(found.account), "artifacts")))
        return SC_NO_SPAN;
    if (name)
        tell_of_reuse(step, name, found.done_by);
    return sc_span_of(found.account);
}

static void credit(void *context, const char *recipe, const char *name)
{
    struct step *step = context;
    struct recollection found = {step, recipe, NULL, NULL};
    if (service_call(step->reporting->service, take_over, &found) && found.account)
        tell_of_reuse(step, name, found.done_by);
}

static void keep(void *context, const char *recipe, const cJSON *account)
{
    const struct step *step = context;
    cJSON_AddItemToObject(step->accounts, recipe, cJSON_Duplicate(account, true));
}

struct reuse step_reuse(struct step *step)
{
    return (struct reuse){recall, credit, keep, step};
}

struct work step_work(struct step *step, const char *kind, const char *input)
{
    const struct instance *instance = &step->instance;
    g_autofree char *version = g_strdup_printf("%" G_GINT64_FORMAT, instance->version);
    return WORK(step_reuse(step), kind, input, instance->definition, version, instance->as_of,
                instance->parameters);
}

void reusable_record(const struct step *step, struct db *db)
{
    for (const cJSON *account = step->accounts->child; account; account = account->next) {
        g_autofree char *text = cJSON_PrintUnformatted(account);
        db_run(db, "INSERT OR REPLACE INTO reusable_work VALUES (?, ?, ?, ?)",
               DB_TEXT(account->string), DB_INT(step->instance.serial), DB_TEXT(step->instance.id),
               DB_TEXT(text));
    }
}

void step_warn_again(struct step *step, struct sc_span account)
{
    const char *warning = sc_json_text(sc_json_member(account, "warning"), &step->arena);
    if (warning)
        step_warn(step, "%s", warning);
}
