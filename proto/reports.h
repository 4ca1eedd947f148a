/* reports.h: the subjects, words and limits of the reporting role. doc/reports.org states them for
 * users. Below, `?` marks an optional member; an answer also has "success". */
#pragma once

#include "proto/vocabulary.h"

#define SC_REPORTING_PREFIX "reporting.v1."

/* A report definition → {name, version, changed}. The same content as the newest version keeps
 * that one. */
#define SC_REPORT_SUBJECT_DEFINITIONS_PUT SC_REPORTING_PREFIX "definitions.put"

/* {name, version?} → {name, version, stored_at, definition}, by default of the newest version. */
#define SC_REPORT_SUBJECT_DEFINITIONS_GET SC_REPORTING_PREFIX "definitions.get"

/* {limit?, cursor?} → {definitions: [{name, version, stored_at, concurrency_policy, schedule}],
 * cursor}, by name. `schedule` is as written, or null. Every cursor here is opaque text, and null
 * on the last page. */
#define SC_REPORT_SUBJECT_DEFINITIONS_LIST SC_REPORTING_PREFIX "definitions.list"

/* {name} → {removed}, which is false if it had been removed already. Its schedule goes too; its
 * instances stay, and open ones run on. */
#define SC_REPORT_SUBJECT_DEFINITIONS_REMOVE SC_REPORTING_PREFIX "definitions.remove"

/* {definition, idempotency_key?, as_of?, parameters?} → {report_instance_id, state, duplicate}.
 *
 * Only a trigger with a key is safe to send again. A key that was used for another definition or
 * as_of is a `conflict`. A trigger that the concurrency policy turns away still succeeds, with an
 * instance that is `skipped` or `failed` at once, and so has no notice to wait for. */
#define SC_REPORT_SUBJECT_TRIGGER SC_REPORTING_PREFIX "ops.trigger_report_instance"

/* {report_instance_id, idempotency_key?, same_inputs?, same_version?} → the same. */
#define SC_REPORT_SUBJECT_RERUN SC_REPORTING_PREFIX "ops.rerun_report_instance"

/* {report_instance_id} → {report_instance_id, state}. One that has ended in any other way than
 * `cancelled` is a `conflict`. */
#define SC_REPORT_SUBJECT_CANCEL SC_REPORTING_PREFIX "ops.cancel_report_instance"

/* {report_instance_id} → {instance: {
 *     report_instance_id, definition, version, as_of, state,
 *     parameters,    an object with every declared one
 *     overridden,    the names of those that depart from their defaults
 *     current,       whether its numbers count, for its date and those overrides
 *     rerun_of, superseded_by,   instances' ids, or null
 *     trigger_run,   the trigger's key, or null
 *     instance_id,   of its workflow run; null unless a start has been made for it
 *     substituted,   an array of "pre_processing" and "post_processing"
 *     failure,       null, or {step, reason, message}, also when it was skipped or cancelled;
 *                    `step` is null where no step is at fault
 *     created_at, started_at, ended_at,
 *     results,       the key of the SQLite file that has its tables, or null
 *     steps,         [{name, ended_at, reused}], of those that reporting has finished
 *     inputs,        [{source, file, sha256, bytes, …}], as those steps recorded them
 *     reused,        [{work, report_instance_id}], of the work that earlier instances did
 *     warnings,      [{step, message}]
 *     bundle,        null, or {bundle_id, trades, market_data}; the last two are artifacts' keys
 *     artifacts,     [{step, name, key}]
 *     deliveries,    [{delivery_id, folder, subject, state, cause, ended_at, files}]
 *     tables}}       [{name, rows, columns: [NAME]}]; empty until all of them have been loaded
 */
#define SC_REPORT_SUBJECT_INSTANCES_GET SC_REPORTING_PREFIX "instances.get"

/* {definition?, state?, as_of?, current?, since?, until?, limit?, cursor?} → {instances, cursor},
 * newest first, each with the members above as far as `ended_at`. `since` and `until` bound
 * created_at. */
#define SC_REPORT_SUBJECT_INSTANCES_LIST SC_REPORTING_PREFIX "instances.list"

/* {since?, until?} → {failures: [{definition, reason, state, count, latest: {report_instance_id,
 * as_of, message, ended_at}}]}, of the instances that ended then for one of sc_report_reasons. */
#define SC_REPORT_SUBJECT_FAILURES SC_REPORTING_PREFIX "instances.failures"

/* {report_instance_id, table, limit?, cursor?} → {columns: [NAME], rows: [[CELL]], cursor}.
 *
 * A cell is null, a string or a number. A number has the digits that read back as exactly the
 * stored integer or double, so copy its text. A page ends after `limit` rows, or where the next row
 * would pass the broker's max_payload. */
#define SC_REPORT_SUBJECT_RESULTS_GET SC_REPORTING_PREFIX "results.get"

/* {delivery_id, name, offset?} → {data, next_offset}: a part of a delivered file, in base64. */
#define SC_REPORT_SUBJECT_FILES_GET SC_REPORTING_PREFIX "files.get"

/* {definition, sql, parameters?, limit?, cursor?} → {columns, rows, cursor}, with cells as above.
 * Here and in a diff, a cursor needs no other member, and only the first page has more than the
 * list. */
#define SC_REPORT_SUBJECT_RESULTS_QUERY SC_REPORTING_PREFIX "results.query"

/* {from, to, table?, keys?: {TABLE: [COLUMN]}, tolerance?, listed?, limit?, cursor?} → {
 *     from, to,                        as a list gives them
 *     inputs_removed, inputs_added,
 *     tables,    [{name, rows_from, rows_to}], where a side that lacks the table has null; if both
 *                have it, also {key, columns_added, columns_removed, added, removed, changed,
 *                unchanged, listed}
 *     changes,   [{table, change, key: {COLUMN: CELL}, cells: [{column, from, to, difference}]}]
 *     cursor} */
#define SC_REPORT_SUBJECT_RESULTS_DIFF SC_REPORTING_PREFIX "results.diff"

#define SC_REPORT_SUBJECT_PRESENCE SC_REPORTING_PREFIX "presence"

/* The terminal compensation of a report's run. */
#define SC_REPORT_SUBJECT_FAIL SC_REPORTING_PREFIX "report.fail"

/* Followed by the definition's name. {report_instance_id, definition, as_of, state, failure} is
 * published after the commit of each end. It can be lost, so poll now and then as well. */
#define SC_REPORT_FINISHED_PREFIX SC_REPORTING_PREFIX "finished."

/* Followed by the name of a step that reporting serves. */
#define SC_REPORT_STEP_PREFIX SC_REPORTING_PREFIX "steps."

/* The type and the owner of a report's run. */
#define SC_REPORT_WORKFLOW_TYPE "report_execution"
#define SC_REPORT_OWNER "reporting"

enum {
    SC_REPORT_DEFINITION_BYTES_MAX = 192 * 1024, /* a workunit quotes it, and is a payload */
    SC_REPORT_QUEUE_MAX = 1000,                  /* queued instances of one definition */
    SC_REPORT_PAGE_ROWS_MAX = 100000,
    SC_REPORT_INQUIRY_SECONDS = 60, /* for a query or a diff */
};

enum sc_report_state {
    SC_REPORT_PENDING,
    SC_REPORT_QUEUED,
    SC_REPORT_RUNNING,
    SC_REPORT_COMPLETED,
    SC_REPORT_COMPLETED_WITH_WARNINGS,
    SC_REPORT_FAILED,
    SC_REPORT_SKIPPED,
    SC_REPORT_CANCELLED,
};
extern const struct sc_vocabulary sc_report_states;

static inline bool sc_report_is_open(enum sc_report_state state)
{
    return state < SC_REPORT_COMPLETED;
}

static inline bool sc_report_succeeded(enum sc_report_state state)
{
    return state == SC_REPORT_COMPLETED || state == SC_REPORT_COMPLETED_WITH_WARNINGS;
}

/* What a trigger gets while another instance of its definition is open. */
enum sc_report_policy {
    SC_REPORT_POLICY_QUEUE,
    SC_REPORT_POLICY_SKIP,
    SC_REPORT_POLICY_FAIL,
    SC_REPORT_POLICY_ALLOW,
};
extern const struct sc_vocabulary sc_report_policies;

/* An instance's failure has its run's reason (sc_reasons), or one of these. */
enum sc_report_reason {
    SC_REPORT_REASON_START_REFUSED,
    SC_REPORT_REASON_CONCURRENCY_POLICY,
    SC_REPORT_REASON_QUEUE_FULL,
    SC_REPORT_REASON_RESULTS_LOST,
};
extern const struct sc_vocabulary sc_report_reasons;
