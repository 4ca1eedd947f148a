/* Waiting for a source. The times are in the database, so a restart neither ends a wait nor begins
 * it anew. */
#include "reporting/steps/gather_sources.h"

#include "proto/answer.h"

/* For a file that is there but unfinished, whether or not its source waits. */
static const int64_t writer_patience_ns = 30 * SC_SECOND;

struct times {
    int64_t instance;
    int64_t report_began_ns, step_began_ns;
};

static void read_times(void *argument, struct db *db)
{
    struct times *times = argument;
    times->report_began_ns =
        db_scalar(db, "SELECT started_at FROM instances WHERE serial = ?", DB_INT(times->instance));
    times->step_began_ns =
        db_scalar(db, "SELECT max(finished_at) FROM finished_steps WHERE instance = ?",
                  DB_INT(times->instance));
}

/* Keeps step->error. A server that is stopping has time: the step will come again. */
static bool has_time(struct step *step, const struct source *source, bool is_being_written)
{
    struct times times = {.instance = step->instance.serial};
    if (!service_call(step->reporting->service, read_times, &times))
        return true;
    int64_t until_ns = times.report_began_ns + source->wait_ns;
    if (is_being_written)
        until_ns = MAX(until_ns, times.step_began_ns) + source->settle_ns + writer_patience_ns;
    return (is_being_written || source->wait_ns > 0) && sc_wall_clock_ns() < until_ns;
}

bool gather_wait_or_fail(struct step *step, const struct source *source)
{
    struct sc_error *error = &step->error;
    bool is_being_written = error->code == SC_CODE_CONFLICT;
    step->is_early = (is_being_written || error->code == SC_CODE_NOT_FOUND) &&
                     has_time(step, source, is_being_written);
    if (source->wait_ns > 0 && (is_being_written || error->code == SC_CODE_NOT_FOUND))
        sc_error_set(error, error->code, "%s (after a wait of %s)", error->message,
                     sc_duration_text(source->wait_ns).text);
    else if (is_being_written)
        sc_error_set(error, error->code, "%s (to wait longer, give the source a \"wait\")",
                     error->message);
    return false;
}

bool gather_wait_for_writer(struct step *step)
{
    step->is_early =
        step->error.code == SC_CODE_CONFLICT && has_time(step, &(struct source){0}, true);
    return false;
}

/* Nobody can have written it later than today, whatever as_of is. */
bool gather_is_left_over(const struct step *step, const struct source *source, int64_t modified_ns)
{
    g_autofree char *name = source_file_name(source->file, step->instance.as_of);
    struct sc_time_text written = report_date(&step->definition, modified_ns);
    struct sc_time_text today = report_date(&step->definition, sc_wall_clock_ns());
    return g_str_equal(name, source->file) && strcmp(written.text, step->instance.as_of) < 0 &&
           strcmp(written.text, today.text) < 0;
}

static bool await_one(struct step *step, const struct source *source)
{
    struct gathering gathering = step_gathering(step);
    struct instance upstream;
    int64_t modified_ns;
    step->is_early = false;
    if (source->file ? !source_arrived(source, &gathering, &modified_ns, &step->error)
                     : !gather_find_report(step, source, &upstream, &modified_ns))
        return gather_wait_or_fail(step, source);
    step->is_early = source->file && source->wait_ns > 0 &&
                     gather_is_left_over(step, source, modified_ns) &&
                     has_time(step, source, false);
    return !step->is_early;
}

struct lateness {
    int64_t instance;
    const char *origins; /* a JSON array */
};

/* A look that finds nothing new writes nothing. */
static void note_lateness(void *argument, struct db *db)
{
    const struct lateness *lateness = argument;
    db_run(db, "UPDATE instances SET waiting_for = ?2 WHERE serial = ?1 AND waiting_for != ?2",
           DB_INT(lateness->instance), DB_TEXT(lateness->origins));
}

/* It looks at them all, so that one which can never come does not wait for one that is late. */
bool gather_await(struct step *step, const struct source *const *sources, size_t count)
{
    cJSON *late = cJSON_CreateArray();
    bool is_hopeless = false;
    for (size_t i = 0; i < count && !is_hopeless; i++) {
        is_hopeless = !await_one(step, sources[i]) && !step->is_early;
        g_autofree char *origin = source_origin(sources[i], step->instance.as_of);
        if (step->is_early)
            cJSON_AddItemToArray(late, cJSON_CreateString(origin));
    }
    bool is_early = late->child != NULL;
    g_autofree char *origins = sc_json_finish(late);
    if (is_hopeless)
        return false;
    struct lateness lateness = {step->instance.serial, origins};
    step->is_early = !service_call(step->reporting->service, note_lateness, &lateness) || is_early;
    return !step->is_early;
}
