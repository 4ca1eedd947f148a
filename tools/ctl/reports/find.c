#include "tools/ctl/reports/find.h"

#include "proto/answer.h"
#include "proto/reports.h"
#include "proto/times.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/report_view.h"
#include "tools/ctl/watch.h"

/* For a report's newest instances. `as_of` may be NULL. */
static cJSON *filter_for(const char *name, const char *as_of, int limit)
{
    cJSON *filter = body_with("definition", name);
    sc_add_text(filter, "as_of", as_of);
    sc_add_integer(filter, "limit", limit);
    return filter;
}

/* The page with a report's newest instance, or its current one. */
static struct sc_span ask_first(struct ctl *ctl, const char *name, const char *as_of, bool current,
                                struct sc_error *error)
{
    cJSON *filter = filter_for(name, as_of, 1);
    cJSON_AddBoolToObject(filter, "current", current);
    return ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_LIST, filter, error);
}

/* Looks only at the newest instance's date, so that a day that failed is never answered with the
 * numbers of the day before. NULL on failure. */
static const char *current_or(struct ctl *ctl, struct sc_span newest, struct sc_error *error)
{
    struct sc_arena *arena = &ctl->arena;
    const char *id = text_in(newest, "/report_instance_id", arena);
    const char *word = text_in(newest, "/state", arena);
    bool is_what_if = sc_json_count(array_in(newest, "/overridden")) > 0;
    bool is_awaited =
        wants_to_wait(ctl) && sc_report_is_open(sc_word_value(&sc_report_states, word));
    if (!is_what_if && (is_awaited || is_true_in(newest, "/current")))
        return id;
    struct sc_span page = ask_first(ctl, text_in(newest, "/definition", arena),
                                    text_in(newest, "/as_of", arena), true, error);
    if (!page.text)
        return NULL;
    const char *current = text_in(page, "/instances/0/report_instance_id", arena);
    if (*current && !g_str_equal(current, id))
        complain("this is the current instance; the later %s (%s%s) does not replace it", id, word,
                 is_what_if ? ", with other parameters" : "");
    return *current ? current : id;
}

/* Fails if several are open: the newest may only be queued behind the one that is meant. */
static const char *only_open(struct ctl *ctl, const char *name, const char *as_of,
                             struct sc_error *error)
{
    /* In the order of an instance's life, so that one which moves on meanwhile is not missed. */
    static const enum sc_report_state states[] = {SC_REPORT_QUEUED, SC_REPORT_PENDING,
                                                  SC_REPORT_RUNNING};
    const char *which = as_of ? sc_arena_printf(&ctl->arena, "%s as of %s", name, as_of) : name;
    const char *only = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        cJSON *filter = filter_for(name, as_of, 2);
        sc_add_text(filter, "state", sc_word(&sc_report_states, (int)states[i]));
        struct sc_span page = ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_LIST, filter, error);
        if (!page.text)
            return NULL;
        for (struct sc_json_walk open = sc_json_walk(array_in(page, "/instances"));
             sc_json_next(&open);) {
            const char *id = text_in(open.value, "/report_instance_id", &ctl->arena);
            if (only && !g_str_equal(only, id)) {
                sc_error_set(error, SC_CODE_CONFLICT,
                             "%s has several open instances; give the id of one, from "
                             "`engine-ctl report list %s`",
                             which, name);
                return NULL;
            }
            only = id;
        }
    }
    if (!only)
        sc_error_set(error, SC_CODE_CONFLICT, "%s has no open instance", which);
    return only;
}

/* The id that a report's name means, or else the operand, as an id. `as_of` may be NULL. */
static const char *id_by_name(struct ctl *ctl, const char *operand, const char *as_of,
                              enum name_means means, struct sc_error *error)
{
    if (!sc_name_fault(operand)) {
        struct sc_span page = ask_first(ctl, operand, as_of, false, error);
        if (!page.text)
            return NULL;
        struct sc_span newest = sc_json_follow(page, "/instances/0");
        if (newest.text && means == ONLY_OPEN_INSTANCE)
            return only_open(ctl, operand, as_of, error);
        if (newest.text)
            return means == CURRENT_INSTANCE ? current_or(ctl, newest, error)
                                             : text_in(newest, "/report_instance_id", &ctl->arena);
    }
    if (!as_of)
        return operand;
    sc_error_set(error, SC_CODE_NOT_FOUND, "no report named \"%s\" has an instance as of %s",
                 operand, as_of);
    return NULL;
}

const char *instance_meant(struct ctl *ctl, const char *operand, enum name_means means,
                           struct sc_error *error)
{
    const char *at = strchr(operand, '@'), *as_of = ctl_flag(ctl, "as-of");
    if (!at)
        return id_by_name(ctl, operand, as_of, means, error);
    const char *fault = as_of ? "is given by --as-of too" : sc_date_fault(at + 1);
    if (fault) {
        (void)misuse(ctl, error, "the date in \"%s\" %s", operand, fault);
        return NULL;
    }
    const char *name =
        sc_arena_copy(&ctl->arena, (struct sc_span){operand, (size_t)(at - operand)});
    return id_by_name(ctl, name, at + 1, means, error);
}

struct sc_span find_instance(struct ctl *ctl, enum name_means means, struct sc_error *error)
{
    const char *id = instance_meant(ctl, ctl_operand(ctl, 0), means, error);
    if (!id)
        return SC_NO_SPAN;
    struct sc_span answer = wants_to_wait(ctl)
                                ? watch_report(ctl, id, error)
                                : ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_GET,
                                          body_with("report_instance_id", id), error);
    if (!answer.text && error->code == SC_CODE_NOT_FOUND)
        sc_error_set(error, error->code,
                     "\"%s\" is neither an instance's id nor a report that has been run", id);
    return answer;
}

bool judge_report(struct ctl *ctl, struct sc_span report, struct sc_error *error)
{
    struct sc_arena *arena = &ctl->arena;
    for (struct sc_json_walk warning = sc_json_walk(array_in(report, "/warnings"));
         sc_json_next(&warning);)
        complain("warning from %s: %s", text_in(warning.value, "/step", arena),
                 text_in(warning.value, "/message", arena));
    const char *word = text_in(report, "/state", arena),
               *name = text_in(report, "/definition", arena);
    const char *id = shell_word(text_in(report, "/report_instance_id", arena), arena);
    enum sc_report_state state = sc_word_value(&sc_report_states, word);
    if (sc_report_is_open(state))
        return sc_fail(error, SC_CODE_CONFLICT, "the report %s is still %s; add --wait", name,
                       word);
    return sc_report_succeeded(state) ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "the report %s ended %s (%.750s); `engine-ctl report show %s` has more", name,
                   word, as_report_failure(sc_json_member(report, "failure"), arena), id);
}
