#include "reporting/instance.h"

#define TO(state) (1U << SC_REPORT_##state)

/* Nothing leads out of an end. */
static const unsigned transitions[] = {
    [SC_REPORT_PENDING] = TO(QUEUED) | TO(RUNNING) | TO(FAILED) | TO(SKIPPED) | TO(CANCELLED),
    [SC_REPORT_QUEUED] = TO(PENDING) | TO(CANCELLED),
    [SC_REPORT_RUNNING] = TO(COMPLETED) | TO(COMPLETED_WITH_WARNINGS) | TO(FAILED) | TO(CANCELLED),
};

bool instance_may_move(enum sc_report_state from, enum sc_report_state to)
{
    return sc_report_is_open(from) && (transitions[from] & (1U << to));
}

const char *as_of_fault(const char *text)
{
    return sc_date_valid(text) ? NULL : "must be a date that exists, written as YYYY-MM-DD";
}

static struct db_value state_value(enum sc_report_state state)
{
    return DB_TEXT(sc_word(&sc_report_states, (int)state));
}

struct instance instance_create(struct db *db, const struct origin *origin)
{
    const struct report_definition *definition = &origin->definition;
    g_autofree char *id = g_uuid_string_random();
    db_run(db,
           "INSERT INTO instances (id, definition, version, as_of, parameters, overrides,"
           " trigger_run, rerun_of, prepared_input, ignores_results, backlog, state, created_at)"
           " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_TEXT(id), DB_TEXT(definition->name), DB_INT(origin->version), DB_TEXT(origin->as_of),
           DB_TEXT(origin->parameters.all), DB_TEXT(origin->parameters.overrides),
           DB_TEXT(origin->key), DB_TEXT(origin->rerun_of),
           DB_INT(definition->prepared_input != NULL), DB_INT(definition->ignores_results),
           DB_INT(origin->backlog), state_value(SC_REPORT_PENDING), DB_INT(sc_wall_clock_ns()));
    struct instance instance = {0};
    instance_find(db, id, &instance);
    return instance;
}

bool instance_move(struct db *db, struct instance *instance, enum sc_report_state to,
                   const struct failure *failure)
{
    if (!instance_may_move(instance->state, to))
        return false;
    struct failure why = failure ? *failure : (struct failure){0};
    db_run(db,
           "UPDATE instances SET state = ?, ended_at = ?, failure_step = ?, failure_reason = ?,"
           " failure_message = ? WHERE serial = ?",
           state_value(to), sc_report_is_open(to) ? DB_NULL : DB_INT(sc_wall_clock_ns()),
           DB_TEXT(why.step), DB_TEXT(why.reason), DB_TEXT(why.message), DB_INT(instance->serial));
    instance->state = to;
    return true;
}

#define SELECT_INSTANCE                                                                            \
    "SELECT serial, id, definition, version, as_of, state, prepared_input, ignores_results,"       \
    " parameters, overrides, coalesce(results, '') FROM instances"
#define OPEN_OF_DEFINITION " INDEXED BY open_instances WHERE ended_at IS NULL AND definition = ?"

static bool take_first(db_rows query, struct instance *instance)
{
    g_auto(db_rows) row = query;
    if (!db_next(&row))
        return false;
    int state = sc_word_value(&sc_report_states, db_text(&row, 5));
    if (state < 0) {
        db_fail(row.db, "the instance %s has an unknown state", db_text(&row, 1));
        return false;
    }
    *instance = (struct instance){
        .serial = db_int(&row, 0),
        .version = db_int(&row, 3),
        .state = (enum sc_report_state)state,
        .has_overrides = !g_str_equal(db_text(&row, 9), NO_OVERRIDES),
        .has_prepared_input = db_int(&row, 6),
        .ignores_results = db_int(&row, 7),
    };
    g_strlcpy(instance->id, db_text(&row, 1), sizeof instance->id);
    g_strlcpy(instance->definition, db_text(&row, 2), sizeof instance->definition);
    g_strlcpy(instance->as_of, db_text(&row, 4), sizeof instance->as_of);
    g_strlcpy(instance->parameters, db_text(&row, 8), sizeof instance->parameters);
    g_strlcpy(instance->results, db_text(&row, 10), sizeof instance->results);
    return true;
}

bool instance_find(struct db *db, const char *id, struct instance *instance)
{
    return take_first(db_query(db, SELECT_INSTANCE " WHERE id = ?", DB_TEXT(id)), instance);
}

bool instance_get(struct db *db, const char *id, struct instance *instance, struct sc_error *error)
{
    return instance_find(db, id, instance) ||
           sc_fail(error, SC_CODE_NOT_FOUND,
                   "report_instance_id: there is no report instance \"%s\"", id);
}

bool instance_find_by_key(struct db *db, const char *key, struct instance *instance)
{
    return take_first(
        db_query(db, SELECT_INSTANCE " WHERE trigger_run = ? ORDER BY serial DESC", DB_TEXT(key)),
        instance);
}

bool instance_find_first_queued(struct db *db, const char *definition, struct instance *instance)
{
    return take_first(
        db_query(db, SELECT_INSTANCE OPEN_OF_DEFINITION " AND state = 'queued' ORDER BY serial",
                 DB_TEXT(definition)),
        instance);
}

bool instance_find_current(struct db *db, const char *definition, const char *overrides,
                           const char *as_of, struct instance *instance)
{
    return take_first(db_query(db,
                               SELECT_INSTANCE
                               " WHERE serial = (SELECT serial FROM current_instances"
                               " WHERE definition = ? AND overrides = ? AND as_of = ?)",
                               DB_TEXT(definition), DB_TEXT(overrides), DB_TEXT(as_of)),
                      instance);
}

bool instance_find_rival(struct db *db, const struct instance *self, struct instance *rival)
{
    return take_first(db_query(db,
                               SELECT_INSTANCE OPEN_OF_DEFINITION
                               " AND state IN ('pending', 'running') AND serial != ?",
                               DB_TEXT(self->definition), DB_INT(self->serial)),
                      rival);
}

int64_t instances_queued(struct db *db, const char *definition)
{
    return db_scalar(db,
                     "SELECT count(*) FROM instances" OPEN_OF_DEFINITION " AND state = 'queued'",
                     DB_TEXT(definition));
}

int64_t instances_open(struct db *db, const char *definition, bool backlog)
{
    return db_scalar(db, "SELECT count(*) FROM instances" OPEN_OF_DEFINITION " AND backlog = ?",
                     DB_TEXT(definition), DB_INT(backlog));
}
