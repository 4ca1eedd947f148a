/* programs.h: other programs that a measure runs, and what they use of the machine. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/error.h"

/* Where the programs are built, seen from engine-bench. */
#define REAL_SERVER "../engine-server"
#define SERVER_WITHOUT_ROLLUPS "engine-server-without-rollups"
#define ENGINE_CTL "../engine-ctl"

/* Of such a program. The caller frees it. */
char *built_path(const char *program);

/* What the program printed, for the caller to free; or NULL if it failed. */
char *output_of(const char *const *arguments, struct sc_error *error);

SC_MUST_CHECK bool run_program(const char *const *arguments, struct sc_error *error);
#define RUN(error, ...) run_program((const char *const[]){__VA_ARGS__, NULL}, error)

/* So far, of all the threads of a running process. */
int64_t cpu_ns_of(GPid process);

/* Resident, at its highest so far. The second adds the own peak of each child that is running. */
double peak_mb_of(GPid process);
double peak_mb_with_children(GPid process);
