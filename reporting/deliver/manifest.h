/* manifest.h: the files of a delivery, rendered into the artifact store, and the JSON object that
 * lists them. That object is both the announcement and the file MANIFEST_NAME in the folder. */
#pragma once

#include "reporting/deliver/deliveries.h"

/* No report's or table's name has a dot in it, so no other file can have this name. */
#define MANIFEST_NAME "delivery.manifest.json"

/* Off the writer's thread. The caller frees the text. */
char *manifest_make(const struct reporting *reporting, const struct delivery *delivery,
                    struct wanted wanted, struct sc_error *error);
