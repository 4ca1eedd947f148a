#include "tools/ctl/reports/report_flags.h"

#include "tools/ctl/input.h"

const char *parameter_fault(const char *text)
{
    return label_fault(text) ? "must be NAME=VALUE" : NULL;
}

void add_parameters(const struct ctl *ctl, cJSON *body)
{
    add_pairs(ctl, "set", body, "parameters");
}
