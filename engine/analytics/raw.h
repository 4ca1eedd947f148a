/* raw.h: the finest tier, which is the runs' own rows. */
#pragma once

#include "engine/analytics/groups.h"
#include "engine/runtime/db.h"

struct raw_scan {
    const struct question *question;
    db_rows rows;
    bool has_row;
};

/* Of the runs in that time: all, in no order; or those that have the question's label, oldest
 * first. The caller closes the rows. */
struct raw_scan raw_scan_by_time(struct db *db, const struct question *question, int64_t since_ns,
                                 int64_t until_ns);
struct raw_scan raw_scan_by_label(struct db *db, const struct question *question, int64_t since_ns,
                                  int64_t until_ns);

/* Adds runs until it meets one that is not before that instant. */
void raw_scan_add(struct raw_scan *scan, struct groups *groups, int64_t until_ns);
