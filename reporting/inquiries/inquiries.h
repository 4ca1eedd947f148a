/* inquiries.h: questions about results that may take long: a query across dates, and a diff. They
 * have threads of their own, so that they hold up neither the writer nor a look at an instance.
 *
 * An inquiry is worked out once. If its answer needs more than one page, that is kept until a few
 * newer ones have been. */
#pragma once

#include "reporting/inquiries/spool.h"
#include "reporting/role.h"
#include "reporting/sql/sandbox.h"

struct inquiries;

/* The role's service must be running. Stop this after the service, and before closing that. */
struct inquiries *inquiries_start(struct reporting *reporting);

/* Gives up what is under way. Accepts NULL. */
void inquiries_stop(struct inquiries *inquiries);

/* ---- For those that answer ---- */

extern const struct sandbox_limits inquiry_limits;

struct inquiry {
    const struct reporting *reporting;
    struct request *request; /* its db is a reader, in which the function frames a short snapshot */
    struct wanted wanted;
    struct spool *spool;
};

/* Finishes the request's reader, adds to its answer, and spools the items of the list. */
typedef bool inquiry_function(const struct inquiry *inquiry);

inquiry_function query_results, diff_results;
