/* encoding.h: turns a file in a named encoding into UTF-8. */
#pragma once

#include "proto/names.h"
#include "reporting/artifacts/file.h"

sc_text_check encoding_fault;

/* Gives the file's text in UTF-8, from its start, for the caller to close. With an encoding, that
 * is a new file at `path`. */
file_t encoding_open(file_t file, const char *encoding, const char *path, struct wanted wanted,
                     struct sc_error *error);
