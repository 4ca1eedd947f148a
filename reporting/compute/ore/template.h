/* template.h: makes a self-contained Input/ of a folder that ORE could be run in. */
#pragma once

#include "reporting/compute/batch.h"
#include "reporting/compute/export.h"
#include "reporting/compute/ore/config.h"

/* Writes ore.xml, with the report's date, and copies the files that it names. It names the feeds'
 * files too, which the caller writes. */
SC_MUST_CHECK bool ore_template_copy(struct compute_batch *batch, struct scratch *folder,
                                     struct sc_error *error);

/* The name of a feed's file in Input/, which the arena owns, and the form that ORE reads it in. */
const char *ore_feed_name(const struct ore_feed *feed, struct sc_arena *arena);
const struct export_format *ore_feed_format(const struct ore_feed *feed);
