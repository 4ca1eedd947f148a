/* export.h: rendered results, as files or on standard output. */
#pragma once

#include "reporting/render/render.h"
#include "tools/ctl/ctl.h"

/* Writes each into the folder under its own name, or else to `path`, which is in that folder. No
 * file is replaced before all are complete and synced. */
SC_MUST_CHECK bool export_files(struct ctl *ctl, struct document *document,
                                const struct rendition *renditions, const char *folder,
                                const char *path, struct sc_error *error);

/* Byte for byte, except that no control character reaches a terminal. */
SC_MUST_CHECK bool export_to_output(struct document *document, const struct rendition *rendition,
                                    struct sc_error *error);
