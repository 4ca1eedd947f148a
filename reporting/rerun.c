#include "reporting/rerun.h"

#include <inttypes.h>

#include "reporting/catalogue.h"
#include "reporting/lifecycle.h"
#include "reporting/trigger.h"

struct rerun {
    struct request *request;
    const char *key;
    bool same_inputs, same_version;
    struct instance old;
};

/* ---- The same inputs ----
 *
 * A step that has a record answers from it and reads nothing. So an instance that is born with
 * another's records computes on what that one read. */

static bool has_finished(const struct rerun *rerun, const char *step)
{
    return db_scalar(rerun->request->db,
                     "SELECT 1 FROM finished_steps WHERE instance = ? AND name = ?",
                     DB_INT(rerun->old.serial), DB_TEXT(step));
}

static void copy_record(const struct rerun *rerun, const struct instance *instance,
                        const char *step)
{
    db_run(rerun->request->db,
           "INSERT INTO finished_steps (instance, name, result, warning, artifact_name,"
           " artifact_key) SELECT ?, name, result, warning, artifact_name, artifact_key"
           " FROM finished_steps WHERE instance = ? AND name = ?",
           DB_INT(instance->serial), DB_INT(rerun->old.serial), DB_TEXT(step));
}

static void copy_input_records(const struct rerun *rerun, const struct instance *instance)
{
    copy_record(rerun, instance, "gather_trades");
    copy_record(rerun, instance, "gather_market_data");
    copy_record(rerun, instance, "resolve_prepared_input");
    if (rerun->same_version)
        copy_record(rerun, instance, "prepare_ore_package");
}

static bool same_sources(const struct report_definition *a, const struct report_definition *b)
{
    bool same = a->source_count == b->source_count;
    for (size_t i = 0; same && i < a->source_count; i++)
        same = g_str_equal(a->sources[i]->table, b->sources[i]->table) &&
               sc_json_equal(a->sources[i]->json, b->sources[i]->json);
    return same;
}

/* A source's scope may name a parameter. */
static bool keeps_values(const struct report_definition *before, const char *old, const char *new)
{
    for (size_t i = 0; i < before->parameters.count; i++) {
        const char *name = before->parameters.each[i].name;
        struct sc_span now = sc_json_member(sc_span_of(new), name);
        if (now.text && !parameter_values_equal(now, sc_json_member(sc_span_of(old), name)))
            return false;
    }
    return true;
}

static bool check_inputs_fit(const struct rerun *rerun, const struct origin *origin)
{
    struct request *request = rerun->request;
    const struct instance *old = &rerun->old;
    if (!has_finished(rerun, "gather_market_data") &&
        !has_finished(rerun, "resolve_prepared_input"))
        return sc_fail(&request->error, SC_CODE_CONFLICT,
                       "same_inputs: the instance %s ended before it had read all of its inputs",
                       old->id);
    if (origin->version == old->version)
        return true;
    struct report_definition before;
    if (!catalogue_load(request->db, old->definition, old->version, &request->arena, &before,
                        &request->error))
        return false;
    if (!before.prepared_input && !origin->definition.prepared_input &&
        same_sources(&before, &origin->definition) &&
        keeps_values(&before, old->parameters, origin->parameters.all))
        return true;
    return sc_fail(&request->error, SC_CODE_CONFLICT,
                   "same_inputs: what version %" PRId64 " read does not fit version %" PRId64
                   ", since the sources or a parameter's default differ, or the input is prepared; "
                   "keep the version too, or read the files again",
                   old->version, origin->version);
}

/* ---- The new instance ---- */

/* The defaults are those of the version that runs. */
static struct sc_span overrides_of(const struct rerun *rerun)
{
    struct request *request = rerun->request;
    g_auto(db_rows) row = db_query(request->db,
                                   "SELECT json_group_object(key, json(parameters -> fullkey))"
                                   " FROM instances, json_each(overrides) WHERE serial = ?",
                                   DB_INT(rerun->old.serial));
    return db_next(&row) ? sc_span_of(sc_arena_copy(&request->arena, db_span(&row, 0)))
                         : SC_NO_SPAN;
}

static bool create(struct reporting *reporting, const struct rerun *rerun,
                   struct instance *instance)
{
    struct request *request = rerun->request;
    const struct instance *old = &rerun->old;
    if (sc_report_is_open(old->state))
        return sc_fail(&request->error, SC_CODE_CONFLICT,
                       "report_instance_id: the instance %s is still %s; wait for its end, or "
                       "cancel it",
                       old->id, sc_word(&sc_report_states, (int)old->state));
    struct origin origin = {.version = rerun->same_version ? old->version : 0,
                            .as_of = old->as_of,
                            .key = rerun->key,
                            .rerun_of = old->id};
    if (!trigger_prepare(request, old->definition, overrides_of(rerun), &origin) ||
        (rerun->same_inputs && !check_inputs_fit(rerun, &origin)))
        return false;
    *instance = instance_create(request->db, &origin);
    if (rerun->same_inputs)
        copy_input_records(rerun, instance);
    lifecycle_admit(reporting, instance, origin.definition.policy);
    return true;
}

static bool check_repeat(const struct rerun *rerun, const struct instance *instance)
{
    return db_scalar(rerun->request->db, "SELECT rerun_of IS ? FROM instances WHERE serial = ?",
                     DB_TEXT(rerun->old.id), DB_INT(instance->serial)) ||
           trigger_refuse_key(rerun->key, instance, &rerun->request->error);
}

bool rerun_hear(void *context, struct request *request)
{
    struct sc_reader *body = &request->reader;
    struct rerun rerun = {.request = request};
    const char *id = sc_read_text(body, "report_instance_id", SC_REQUIRED, sc_id_fault);
    rerun.key = sc_read_text(body, "idempotency_key", SC_OPTIONAL, sc_id_fault);
    rerun.same_inputs = sc_read_boolean(body, "same_inputs", false);
    rerun.same_version = sc_read_boolean(body, "same_version", false);
    if (!sc_reader_finish(body) || !instance_get(request->db, id, &rerun.old, &request->error))
        return false;
    struct instance instance;
    bool duplicate = instance_find_by_key(request->db, rerun.key, &instance);
    if (duplicate ? !check_repeat(&rerun, &instance) : !create(context, &rerun, &instance))
        return false;
    trigger_answer(request, &instance, duplicate);
    return true;
}
