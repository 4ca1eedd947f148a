/* `schedule backfill`: counts a range's firings and fires them, or cancels those that wait. */
#include <inttypes.h>

#include "proto/answer.h"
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
    int64_t count = sc_json_integer_at(survey, "/count");
    if (count == 0)
        say("Nothing to fire.");
    else
        say("%s to make, from %s to %s.", count_text(count, "firing", arena),
            as_time(sc_json_member(survey, "first"), arena),
            as_time(sc_json_member(survey, "last"), arena));
    int64_t made = sc_json_integer_at(survey, "/made_before"),
            idle = sc_json_integer_at(survey, "/on_holidays");
    if (made + idle > 0)
        say("Left out: %" PRId64 " made before, %" PRId64 " on holidays.", made, idle);
}

static bool cancel_backfill(struct ctl *ctl, struct sc_error *error)
{
    if (ctl_flag(ctl, "from") || ctl_flag(ctl, "until") || ctl_flag(ctl, "dry-run"))
        return misuse(ctl, error, "--cancel goes alone: it drops all of the job's backfill");
    struct sc_span answer = ctl_ask_by_name(ctl, SC_SUBJECT_JOBS_CANCEL_BACKFILL, error);
    int64_t count = sc_json_integer_at(answer, "/cancelled");
    if (count == 0)
        return say_outcome(ctl, answer, "No backfilled firing is waiting.");
    return say_outcome(ctl, answer, "Cancelled %s; what earlier ones started runs on.",
                       count_text(count, "firing", &ctl->arena));
}

bool backfill_job(struct ctl *ctl, struct sc_error *error)
{
    if (ctl_flag(ctl, "cancel"))
        return cancel_backfill(ctl, error);
    if (!ctl_flag(ctl, "from"))
        return misuse(ctl, error, "say where the range begins, with --from");
    struct sc_span answer = ask_for_range(ctl, ctl_flag(ctl, "until"), true, error);
    if (!answer.text)
        return false;
    if (!ctl->json)
        tell_count(answer, &ctl->arena);
    remark_on_warning(answer, &ctl->arena);
    /* It ends where the count did, however long that has taken. */
    bool fires = sc_json_integer_at(answer, "/count") > 0 && !ctl_flag(ctl, "dry-run");
    if (fires && !ask_for_range(ctl, text_in(answer, "/last", &ctl->arena), false, error).text)
        return false;
    if (ctl->json)
        print_json(answer);
    else if (fires)
        say("Firing in order; `engine-ctl schedule history %s` shows each outcome.",
            shell_word(ctl_operand(ctl, 0), &ctl->arena));
    return true;
}
