#include "tools/ctl/runs/filter.h"

#include "proto/subjects.h"

const char *run_status_fault(const char *text)
{
    return word_fault(&sc_run_statuses, text);
}

const char *failure_reason_fault(const char *text)
{
    return word_fault(&sc_reasons, text);
}

bool has_filter(const struct ctl *ctl)
{
    for (const struct flag *flag = FLAGS(FILTER_FLAGS); flag->name; flag++) {
        if (ctl_flag(ctl, flag->name))
            return true;
    }
    return false;
}

/* A second --status looks like "either", and taking only the last would hide runs. */
static bool check_filter(struct ctl *ctl, const char *type, struct sc_error *error)
{
    for (const struct flag *flag = FLAGS(FILTER_FLAGS); flag->name; flag++) {
        const GPtrArray *values = ctl_flag_values(ctl, flag->name);
        if (values && values->len > 1 && flag->check != label_fault)
            return misuse(ctl, error, "--%s can be given only once", flag->name);
    }
    if (type && ctl_flag(ctl, "type"))
        return misuse(ctl, error, "give either TYPE or --type");
    int64_t since_ns = flag_moment(ctl, "since", INT64_MIN);
    int64_t until_ns = flag_moment(ctl, "until", INT64_MAX);
    return since_ns < until_ns ||
           misuse(ctl, error, "--since (%s) must be before --until (%s)",
                  sc_instant_text(since_ns).text, sc_instant_text(until_ns).text);
}

cJSON *read_filter(struct ctl *ctl, const char *type, struct sc_error *error)
{
    if (!check_filter(ctl, type, error))
        return NULL;
    /* A misspelt type would pass for one that has no such runs. */
    type = type ? type : ctl_flag(ctl, "type");
    if (type && !ctl_ask(ctl, SC_SUBJECT_DEFINITIONS_GET, body_with("type", type), error).text)
        return NULL;
    cJSON *filter = body_with("type", type);
    sc_add_text(filter, "status", ctl_flag(ctl, "status"));
    sc_add_text(filter, "failure_reason", ctl_flag(ctl, "reason"));
    sc_add_text(filter, "failed_step", ctl_flag(ctl, "step"));
    sc_add_instant(filter, "since", flag_moment(ctl, "since", 0));
    sc_add_instant(filter, "until", flag_moment(ctl, "until", 0));
    sc_add_text(filter, "by", ctl_flag(ctl, "ended") ? "ended_at" : NULL);
    add_labels(ctl, filter);
    return filter;
}
