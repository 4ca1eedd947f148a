/* encoding.h: turns a file in a named encoding into UTF-8. */
#pragma once

#include "proto/names.h"
#include "reporting/artifacts/file.h"

sc_text_check encoding_fault;

/* Returns the converted file, which it makes at `path`. */
file_t encoding_convert(file_t file, const char *encoding, const char *path, struct wanted wanted,
                        struct sc_error *error);
