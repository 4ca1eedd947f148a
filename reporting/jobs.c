#include "reporting/jobs.h"

#include "engine/runtime/log.h"
#include "proto/schedules.h"

static cJSON *job_named_after(const char *definition_name)
{
    g_autofree char *name = g_strconcat(SC_REPORT_JOB_PREFIX, definition_name, NULL);
    cJSON *job = cJSON_CreateObject();
    sc_add_text(job, "name", name);
    sc_add_text(job, "owner", SC_REPORT_OWNER);
    return job;
}

void job_put(struct reporting *reporting, const struct report_definition *definition)
{
    cJSON *job = job_named_after(definition->name);
    schedule_add(job, &definition->schedule);
    sc_add_text(job, "subject", SC_REPORT_SUBJECT_TRIGGER);
    sc_add_text(cJSON_AddObjectToObject(job, "body"), "definition", definition->name);
    errand_put(reporting, ERRAND_KEEP_JOB, definition->name, SC_SUBJECT_JOBS_PUT, job);
}

void job_remove(struct reporting *reporting, const char *definition_name)
{
    errand_put(reporting, ERRAND_KEEP_JOB, definition_name, SC_SUBJECT_JOBS_REMOVE,
               job_named_after(definition_name));
}

void jobs_hear_answer(struct reporting *reporting G_GNUC_UNUSED, const char *about,
                      struct sc_span answer, const struct sc_error *refusal)
{
    SC_ARENA(arena);
    struct sc_error unreadable;
    const char *warning = sc_answer_check(&answer, &unreadable)
                              ? sc_json_text(sc_json_member(answer, "warning"), &arena)
                              : NULL;
    if (warning)
        log_warning(REPORTING, "the schedule of %s: %s", about, warning);
    if (refusal)
        log_error(REPORTING, "the scheduler refused the schedule of %s: %s", about,
                  refusal->message);
}
