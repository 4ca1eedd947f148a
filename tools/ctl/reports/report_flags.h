/* report_flags.h: --set, which gives a report's parameters. */
#pragma once

#include "tools/ctl/ctl.h"

sc_text_check parameter_fault;

/* Adds every NAME=VALUE to the body's `parameters`, as text: the server knows the types. */
void add_parameters(const struct ctl *ctl, cJSON *body);
