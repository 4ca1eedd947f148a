/* log.h: one line on standard error for each event that is worth a person's attention.
 * Any thread may log. Control characters are escaped, so users' text cannot forge a line.
 * Each format gives at most 100 lines in 10 seconds, so a flood hides nothing else. */
#pragma once

#include "proto/error.h"

void log_line(const char *level, const char *role, const char *format, ...) SC_PRINTF(3, 4);

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warning(...) log_line("warning", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)
