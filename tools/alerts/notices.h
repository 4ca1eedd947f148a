/* notices.h: what is said about rules, and its way to each target, in the order in which it was
 * said. All of it runs within a turn. */
#pragma once

#include "tools/alerts/role.h"
#include "tools/alerts/rule.h"

struct notice {
    enum sc_notice_event event;
    const struct rule *rule;
    const char *alert_id, *group; /* NULL for a test */
    int64_t since_ns;
    double value; /* NAN for none */
    const char *text;
};

/* Opens the outbox, and carries on from whatever an earlier process left. */
void notices_resume(struct alerts *alerts);

/* Records the notice, and sends it to a JSON array of targets. Gives its id, to be freed. */
char *notice_send(struct alerts *alerts, const struct notice *notice, const char *targets);

/* How one try at a delivery ended: `fault` is NULL if the target took it. */
void delivery_record(struct db *db, int64_t id, const char *target, const struct sc_error *fault);

/* Once a minute: tries again what was refused, gives up what has long waited for a target that no
 * rule names, and trims the history. */
void notices_tick(struct alerts *alerts);

/* Adds null for NAN. */
void add_value(cJSON *object, const char *name, double value);
