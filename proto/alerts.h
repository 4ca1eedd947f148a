/* alerts.h: the subjects, words and limits of the alerts role. doc/alerts.org states them for
 * users. Below, `?` marks an optional member; an answer also has "success". */
#pragma once

#include "proto/vocabulary.h"

#define SC_ALERTS_PREFIX "alerts.v1."

/* A rule as written → {name, created, changed}. The same content again changes nothing. */
#define SC_ALERT_SUBJECT_RULES_PUT SC_ALERTS_PREFIX "rules.put"

/* {name} → {removed}, which is false if there was no such rule. */
#define SC_ALERT_SUBJECT_RULES_REMOVE SC_ALERTS_PREFIX "rules.remove"

/* {name} → {rule: {
 *     name, signal, severity, description, stored_at,
 *     definition,    as it was written
 *     condition,     the same in words
 *     notify,        ["webhook:NAME" or "subject:SUBJECT"]
 *     state,         of sc_alert_states
 *     value,         the worst of any group at the last evaluation, or null
 *     value_text,    the same for people: "12.5%", "3m 20s"
 *     evaluated_at,  the last tick that had an answer, or null
 *     cause,         why the rule cannot be evaluated now, or null
 *     undelivered,   how many of its notices wait for a target
 *     alerts}}       [{group: {DIMENSION: VALUE}, state, since, value, text}], pending or firing
 */
#define SC_ALERT_SUBJECT_RULES_GET SC_ALERTS_PREFIX "rules.get"

/* {limit?, cursor?} → {rules, cursor}, by name, each as above. A null cursor ends any list. */
#define SC_ALERT_SUBJECT_RULES_LIST SC_ALERTS_PREFIX "rules.list"

/* {name} → {id}: sends a `test` notice to the rule's targets. */
#define SC_ALERT_SUBJECT_RULES_TEST SC_ALERTS_PREFIX "rules.test"

/* {name?, id?, limit?, cursor?} → {history, cursor}, newest first, of removed rules too. An entry
 * is a notice with `deliveries`: [{target, state, ended_at, cause}].
 *
 * A notice is {id, alert_id, event, rule, severity, description, group, value, at, since, text}.
 * Those about one spell of trouble share an `alert_id`, and `since` is when it began. */
#define SC_ALERT_SUBJECT_HISTORY SC_ALERTS_PREFIX "history"

/* {} → {rules, firing, blind, undelivered, webhooks: [NAME]}; the first three count rules. */
#define SC_ALERT_SUBJECT_STATUS SC_ALERTS_PREFIX "status"

#define SC_ALERT_SUBJECT_PRESENCE SC_ALERTS_PREFIX "presence"

/* A notice's id, on its NATS request and its HTTP POST. */
#define SC_HEADER_NOTICE_ID "Idempotency-Key"

enum {
    SC_ALERT_RULES_MAX = 1000,
    SC_ALERT_RULE_BYTES_MAX = 16 * 1024,
    SC_ALERT_TARGETS_MAX = 8,     /* of one rule */
    SC_ALERT_GROUPS_MAX = 100,    /* of one rule, that are pending or firing at once */
    SC_ALERT_HISTORY_MAX = 10000, /* notices, beside older ones that are undelivered */
};

/* What a rule watches. */
enum sc_alert_signal {
    SC_SIGNAL_STATS,
    SC_SIGNAL_BACKLOG,
    SC_SIGNAL_NO_WORKER,
    SC_SIGNAL_REPORT_LATE,
};
extern const struct sc_vocabulary sc_alert_signals;

/* A rule has the last of these that holds. */
enum sc_alert_state {
    SC_ALERT_NEW,
    SC_ALERT_NO_DATA,
    SC_ALERT_OK,
    SC_ALERT_PENDING,
    SC_ALERT_BLIND,
    SC_ALERT_FIRING,
};
extern const struct sc_vocabulary sc_alert_states;

enum sc_notice_event {
    SC_NOTICE_FIRING,
    SC_NOTICE_RESOLVED,
    SC_NOTICE_WITHDRAWN, /* it fires no longer, but was not seen to come right */
    SC_NOTICE_BLIND,
    SC_NOTICE_SIGHTED,
    SC_NOTICE_TEST,
};
extern const struct sc_vocabulary sc_notice_events;

/* Of one notice to one target. */
enum sc_notice_state {
    SC_NOTICE_WAITING,
    SC_NOTICE_TAKEN,
    SC_NOTICE_ABANDONED,
};
extern const struct sc_vocabulary sc_notice_states;
