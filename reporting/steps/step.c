#include "reporting/steps/step.h"

#include "reporting/catalogue.h"
#include "reporting/steps/reusable.h"

void step_warn(struct step *step, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *earlier = step->warning;
    step->warning =
        sc_arena_printf(&step->arena, "%s%s%s", earlier ? earlier : "", earlier ? "; " : "", text);
}

bool step_call(struct step *step, service_work *work, void *argument)
{
    step->error.code = SC_CODE_NONE;
    if (!service_call(step->reporting->service, work, argument))
        return sc_fail(&step->error, SC_CODE_UNAVAILABLE, "reporting is stopping");
    return step->error.code == SC_CODE_NONE;
}

bool step_check_artifact(struct step *step, const char *key)
{
    g_autofree char *path = artifact_fetch(step->reporting->store, key, step->wanted, &step->error);
    return path != NULL;
}

/* ---- Within a turn ---- */

static bool recall(struct step *step, struct db *db)
{
    g_auto(db_rows) record =
        db_query(db, "SELECT result, warning FROM finished_steps WHERE instance = ? AND name = ?",
                 DB_INT(step->instance.serial), DB_TEXT(step->name));
    if (!db_next(&record))
        return false;
    step->recorded_result = sc_arena_copy(&step->arena, db_span(&record, 0));
    step->warning = db_text(&record, 1) ? sc_arena_copy(&step->arena, db_span(&record, 1)) : NULL;
    return true;
}

/* False if the step has a record, which it recalls, or must fail. */
static bool has_work(struct step *step, struct db *db, const char *instance_id)
{
    struct instance *instance = &step->instance;
    if (!instance_get(db, instance_id, instance, &step->error) || recall(step, db))
        return false;
    /* The first command can overtake the answer to the start. */
    instance_move(db, instance, SC_REPORT_RUNNING, NULL);
    return instance->state == SC_REPORT_RUNNING ||
           sc_fail(&step->error, SC_CODE_CONFLICT, "the report instance %s is %s", instance->id,
                   sc_word(&sc_report_states, (int)instance->state));
}

struct beginning {
    struct step *step;
    const char *instance_id;
    bool has_work;
};

static void begin(void *argument, struct db *db)
{
    struct beginning *beginning = argument;
    struct step *step = beginning->step;
    beginning->has_work = has_work(step, db, beginning->instance_id) &&
                          catalogue_load(db, step->instance.definition, step->instance.version,
                                         &step->arena, &step->definition, &step->error);
}

struct ending {
    struct step *step;
    step_writer *write;
    void *argument;
};

static void end(void *argument, struct db *db)
{
    const struct ending *ending = argument;
    struct step *step = ending->step;
    g_autofree char *instance_id = g_strdup(step->instance.id);
    if (!has_work(step, db, instance_id) ||
        (ending->write && !ending->write(step, db, ending->argument)))
        return;
    g_autofree char *result = cJSON_PrintUnformatted(step->result);
    db_run(db,
           "INSERT INTO finished_steps (instance, name, result, warning, artifact_name,"
           " artifact_key, finished_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
           DB_INT(step->instance.serial), DB_TEXT(step->name), DB_TEXT(result),
           DB_TEXT(step->warning), DB_TEXT(step->artifact_name),
           DB_TEXT(step->artifact_name ? step->artifact.key : NULL), DB_INT(sc_wall_clock_ns()));
    reusable_record(step, db);
    recall(step, db);
}

/* ---- On a worker's thread ---- */

bool step_commit(struct step *step, step_writer *write, void *argument)
{
    return step_call(step, end, &(struct ending){step, write, argument});
}

/* An engine that cannot be asked is no reason not to work: the record makes a repeat harmless. */
static bool engine_has_result(struct sc_step *command)
{
    bool done = false;
    return sc_step_check(command, &done) == SC_OK && done;
}

static bool perform(struct step *step, step_function *function, struct sc_step *command)
{
    sc_reader_open(&step->input, sc_span_of(sc_step_input(command)), &step->arena, &step->error);
    struct beginning beginning = {
        step, sc_read_text(&step->input, "report_instance_id", SC_REQUIRED, sc_id_fault), false};
    if (!beginning.instance_id)
        return sc_reader_finish(&step->input);
    if (!step_call(step, begin, &beginning))
        return false;
    return !beginning.has_work || engine_has_result(command) || function(step);
}

/* With no record, it was the engine that had the result, and it needs no answer. */
static void answer_success(const struct step *step, struct sc_step *command)
{
    if (step->warning)
        sc_step_warn(command, step->recorded_result, step->warning);
    else if (step->recorded_result)
        sc_step_complete(command, step->recorded_result);
}

/* A server that is stopping, or has a full disk, spends none of the step's attempts. */
static void answer_failure(const struct step *step, struct sc_step *command)
{
    if (step->is_early || host_wait(step->reporting->host, 0) ||
        artifact_store_is_full(step->reporting->store))
        sc_step_busy(command);
    else if (step->error.code == SC_CODE_UNAVAILABLE)
        sc_step_fail(command, step->error.message);
    else
        sc_step_fail_for_good(command, step->error.message);
}

void step_serve(struct reporting *reporting, const char *name, step_function *function,
                struct sc_step *command)
{
    struct step step = {
        .reporting = reporting,
        .name = name,
        .id = sc_step_id(command),
        .wanted = wanted_by_step(command),
        .result = cJSON_CreateObject(),
        .accounts = cJSON_CreateObject(),
    };
    if (perform(&step, function, command))
        answer_success(&step, command);
    else
        answer_failure(&step, command);
    cJSON_Delete(step.result);
    cJSON_Delete(step.accounts);
    sc_arena_release(&step.arena);
}
