/* `schedule backfill`: counts a range's firings, sees that a report can take them, and fires them.
 */
#include <inttypes.h>

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"
#include "tools/ctl/schedules/schedules.h"

static struct sc_span ask_for_range(struct ctl *ctl, const char *until, bool dry_run,
                                    struct sc_error *error)
{
    cJSON *body = body_with("name", ctl_operand(ctl, 0));
    sc_add_text(body, "from", ctl_flag(ctl, "from"));
    sc_add_text(body, "until", until);
    cJSON_AddBoolToObject(body, "dry_run", dry_run);
    return ctl_ask(ctl, SC_SUBJECT_JOBS_BACKFILL, body, error);
}

static void tell_count(struct sc_span survey, struct sc_arena *arena)
{
    int64_t count = integer_in(survey, "/count");
    if (count == 0)
        say("Nothing to fire.");
    else
        say("%s to make, from %s to %s.", count_text(count, "firing", arena),
            as_time(sc_json_member(survey, "first"), arena),
            as_time(sc_json_member(survey, "last"), arena));
    int64_t made = integer_in(survey, "/made_before"), idle = integer_in(survey, "/on_holidays");
    if (made + idle > 0)
        say("Left out: %" PRId64 " made before, %" PRId64 " on holidays.", made, idle);
}

/* ---- A report's concurrency policy ---- */

/* It counts no further than a page, which holds a full queue. */
static bool count_open(struct ctl *ctl, const char *report, int64_t *count, struct sc_error *error)
{
    *count = 0;
    for (int state = 0; sc_report_is_open((enum sc_report_state)state); state++) {
        cJSON *body = body_with("definition", report);
        sc_add_text(body, "state", sc_word(&sc_report_states, state));
        sc_add_integer(body, "limit", SC_PAGE_MAX);
        struct sc_span page = ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_LIST, body, error);
        if (!page.text)
            return false;
        *count += (int64_t)sc_json_count(array_in(page, "/instances"));
    }
    return true;
}

/* An instance that is turned away uses up its firing's id, so no later backfill could mend it. */
static bool check_report(struct ctl *ctl, const char *report, int64_t count, struct sc_error *error)
{
    struct sc_span stored =
        ctl_ask(ctl, SC_REPORT_SUBJECT_DEFINITIONS_GET, body_with("name", report), error);
    int64_t open;
    if (!stored.text || !count_open(ctl, report, &open, error))
        return false;
    const char *word = text_in(stored, "/definition/concurrency_policy", &ctl->arena);
    int policy = *word ? sc_word_value(&sc_report_policies, word) : SC_REPORT_POLICY_QUEUE;
    if (policy == SC_REPORT_POLICY_ALLOW || open + count == 1)
        return true;
    if (policy != SC_REPORT_POLICY_QUEUE)
        return sc_fail(error, SC_CODE_CONFLICT,
                       "nothing was fired: the concurrency_policy of %s is \"%s\", which turns "
                       "firings away while an instance is open; define it with \"queue\" for the "
                       "backfill, or fire one at a time while none is open",
                       report, word);
    return open + count <= SC_REPORT_QUEUE_MAX ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "nothing was fired: %s has %s, and its queue holds %d; wait, or shorten the "
                   "range",
                   report, count_text(open, "open instance", &ctl->arena), SC_REPORT_QUEUE_MAX);
}

static bool check_receiver(struct ctl *ctl, int64_t count, struct sc_error *error)
{
    struct sc_span found =
        ctl_ask(ctl, SC_SUBJECT_JOBS_GET, body_with("name", ctl_operand(ctl, 0)), error);
    if (!found.text)
        return false;
    if (!g_str_equal(text_in(found, "/job/subject", &ctl->arena), SC_REPORT_SUBJECT_TRIGGER))
        return true;
    return check_report(ctl, text_in(found, "/job/body/definition", &ctl->arena),
                        count + integer_in(found, "/job/unanswered"), error);
}

bool backfill_job(struct ctl *ctl, struct sc_error *error)
{
    if (!ctl_flag(ctl, "from"))
        return misuse(ctl, error, "say where the range begins, with --from");
    struct sc_span answer = ask_for_range(ctl, ctl_flag(ctl, "until"), true, error);
    if (!answer.text)
        return false;
    if (!ctl->json)
        tell_count(answer, &ctl->arena);
    remark_on_warning(answer, &ctl->arena);
    int64_t count = integer_in(answer, "/count");
    if (count > 0 && !check_receiver(ctl, count, error))
        return false;
    /* It ends where the count did, however long that has taken. */
    bool fires = count > 0 && !ctl_flag(ctl, "dry-run");
    if (fires && !ask_for_range(ctl, text_in(answer, "/last", &ctl->arena), false, error).text)
        return false;
    if (ctl->json)
        print_json(answer);
    else if (fires)
        say("Firing in order; `engine-ctl schedule history %s` shows each outcome.",
            shell_word(ctl_operand(ctl, 0), &ctl->arena));
    return true;
}
