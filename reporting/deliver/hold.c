#include "reporting/deliver/hold.h"

#include <unistd.h>

#include "engine/runtime/log.h"
#include "proto/answer.h"
#include "proto/subjects.h"
#include "reporting/deliver/courier.h"
#include "reporting/deliver/deliveries.h"
#include "reporting/reporting.h"

static const int64_t ask_every_ns = SC_SECOND;

/* It stays until the hold ends, so that a restart holds again. */
static char *marker_path(const struct reporting *reporting)
{
    return g_build_filename(reporting->host->data_dir, REPORTING_HOLD_MARKER, NULL);
}

void hold_begin(struct reporting *reporting)
{
    g_autofree char *marker = marker_path(reporting);
    reporting->holds_deliveries = g_file_test(marker, G_FILE_TEST_EXISTS);
    if (!reporting->holds_deliveries)
        return;
    deliveries_recall(reporting->db, "held since a restore, until `engine-ctl resume --all`");
    service_set_timer(reporting->service, &reporting->hold, 0);
}

void hold_ask_engine(void *reporting)
{
    errand_put(reporting, ERRAND_CHECK_PAUSE, "", SC_SUBJECT_STATUS, cJSON_CreateObject());
}

static bool lets_reports_run(struct sc_span status)
{
    if (!sc_answer_check(&status, &(struct sc_error){0}))
        return false;
    struct sc_span paused = sc_json_member(status, "paused");
    if (!paused.text || sc_json_kind(paused) != SC_JSON_ARRAY)
        return false;
    for (struct sc_json_walk type = sc_json_walk(paused); sc_json_next(&type);) {
        if (sc_json_string_is(type.value, SC_REPORT_WORKFLOW_TYPE))
            return false;
    }
    return true;
}

void hold_hear_status(struct reporting *reporting, const char *about G_GNUC_UNUSED,
                      struct sc_span answer, const struct sc_error *refusal)
{
    if (!reporting->holds_deliveries)
        return;
    if (refusal || !lets_reports_run(answer)) {
        service_set_timer(reporting->service, &reporting->hold, sc_monotonic_ns() + ask_every_ns);
        return;
    }
    g_autofree char *marker = marker_path(reporting);
    unlink(marker);
    reporting->holds_deliveries = false;
    log_info(REPORTING, "deliveries go out again");
    courier_wake(reporting->courier);
}
