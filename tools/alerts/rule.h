/* rule.h: an alert rule, read and checked. doc/alerts.org has its members. No I/O, no clock. */
#pragma once

#include "proto/alerts.h"
#include "proto/reader.h"
#include "proto/stats.h"
#include "scheduler/timetable.h"

#define TARGET_SUBJECT "subject:"
#define TARGET_WEBHOOK "webhook:"

enum backlog { BACKLOG_COMMANDS, BACKLOG_QUEUED_RUNS, BACKLOG_OPEN_RUNS };
extern const struct sc_vocabulary backlogs;

/* The as_of that a report owes on a day. */
enum owed_date { OWED_SAME_DAY, OWED_PREVIOUS_DAY, OWED_PREVIOUS_WORKING_DAY };
extern const struct sc_vocabulary owed_dates;

enum unit { UNIT_COUNT, UNIT_RATE, UNIT_DURATION };

struct rule {
    const char *name, *severity, *description; /* the last may be NULL */
    const char *targets; /* a JSON array of TARGET_SUBJECT or TARGET_WEBHOOK, each with a name */
    int64_t for_ns, blind_after_ns;

    enum sc_alert_signal signal;
    const char *watched; /* the same for two rules exactly if their alerts mean the same */
    enum unit unit;
    double threshold;
    bool fires_below;

    struct {
        /* Members of stats.query, spelled in one way however they were written. */
        const char *query;
        enum sc_metric metric;
        int64_t over_ns, min_count;
    } stats;

    enum backlog backlog;
    const char *subject; /* of a backlog, or with no worker; NULL for each one */

    struct {
        const char *name, *by, *days, *time_zone;
        const char *calendars; /* a JSON array of names */
        enum owed_date as_of;
        struct timetable deadlines; /* with no holidays */
    } report;
};

/* The arena owns the rule's text. A rule that was valid once can fail later, as when its zone has
 * left the system; the members above `watched` are then still set, and that one is NULL. */
SC_MUST_CHECK bool rule_parse(struct sc_span text, struct sc_arena *arena, struct rule *rule,
                              struct sc_error *error);
