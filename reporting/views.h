/* views.h: instances as others read them. proto/reports.h lists the members. */
#pragma once

#include "engine/runtime/request.h"
#include "reporting/instance.h"

/* How an instance ended, for the notice and for its caller. The caller owns it. */
cJSON *view_outcome(struct db *db, const struct instance *instance);

/* As a list gives it. The caller owns it. */
cJSON *view_summary(struct db *db, const struct instance *instance);

/* As instances.get gives it, but for its deliveries. The caller owns it. */
cJSON *view_instance(struct db *db, const struct instance *instance);

/* All of its warnings as one text, which the caller frees; NULL if it has none. */
char *view_warnings(struct db *db, const struct instance *instance);

/* Queries. */
request_handler views_get, views_list;
