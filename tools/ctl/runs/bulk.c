#include "tools/ctl/runs/bulk.h"

#include <unistd.h>

#include "proto/answer.h"
#include "proto/subjects.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/run_view.h"
#include "tools/ctl/runs/volley.h"

enum { ROWS_SHOWN = 10 };

/* ---- Choosing ---- */

struct match {
    const char *id, *parent;
    struct sc_span row; /* only of those that may be shown */
};

typedef struct choice {
    GArray *matches; /* by status, and in each the oldest first */
    GHashTable *ids;
    size_t newest_seen; /* of the status that is being listed */
    struct sc_arena *arena;
} choice_t;

static void choice_release(struct choice *choice)
{
    g_clear_pointer(&choice->matches, g_array_unref);
    g_clear_pointer(&choice->ids, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choice_t, choice_release)

static struct match *match_at(const struct choice *choice, unsigned index)
{
    return &g_array_index(choice->matches, struct match, index);
}

/* A run that moves on between two lists is in both. */
static void add_match(void *context, struct sc_span row)
{
    struct choice *choice = context;
    char *id = sc_json_text(sc_json_member(row, "instance_id"), choice->arena);
    if (!id || !g_hash_table_add(choice->ids, id))
        return;
    struct match match = {id, sc_json_text(sc_json_member(row, "parent"), choice->arena),
                          SC_NO_SPAN};
    if (choice->newest_seen++ < ROWS_SHOWN)
        match.row = sc_span_of(sc_arena_copy(choice->arena, row));
    g_array_append_val(choice->matches, match);
}

static bool add_status(struct ctl *ctl, cJSON *filter, const char *status, struct choice *choice,
                       struct sc_error *error)
{
    cJSON_ReplaceItemInObjectCaseSensitive(filter, "status", cJSON_CreateString(status));
    unsigned first = choice->matches->len;
    choice->newest_seen = 0;
    struct paging runs = ctl_paging(ctl, SC_SUBJECT_INSTANCES_LIST, "instances", filter);
    if (!paging_visit(&runs, add_match, choice, choice->arena, error))
        return false;
    for (unsigned end = choice->matches->len; first + 1 < end; first++, end--) {
        struct match newer = *match_at(choice, first);
        *match_at(choice, first) = *match_at(choice, end - 1);
        *match_at(choice, end - 1) = newer;
    }
    return true;
}

static bool choose(struct ctl *ctl, const struct operation *operation, cJSON *filter,
                   struct choice *choice, struct sc_error *error)
{
    *choice = (struct choice){
        .matches = g_array_new(false, false, sizeof(struct match)),
        .ids = g_hash_table_new(g_str_hash, g_str_equal),
        .arena = &ctl->arena,
    };
    const char *only = ctl_flag(ctl, "status");
    for (const char *const *status = operation->statuses; *status; status++) {
        if ((!only || strcmp(only, *status) == 0) &&
            !add_status(ctl, filter, *status, choice, error))
            return false;
    }
    return true;
}

/* A child whose parent is chosen too is left to it: the parent passes the operation down, and the
 * child would then refuse a second. `still` is a later choice that each must be in too. */
static GArray *aim(const struct choice *choice, const struct choice *still)
{
    GArray *shots = g_array_new(false, false, sizeof(struct shot));
    for (unsigned i = 0; i < choice->matches->len; i++) {
        const struct match *match = match_at(choice, i);
        struct shot shot = {.instance_id = match->id};
        if (g_hash_table_contains(still->ids, match->id) &&
            !(match->parent && g_hash_table_contains(choice->ids, match->parent)))
            g_array_append_val(shots, shot);
    }
    return shots;
}

/* ---- Asking ---- */

static void print_sample(const struct choice *choice)
{
    g_autoptr(GString) rows = g_string_new("[");
    unsigned shown = 0;
    for (unsigned i = choice->matches->len; i-- > 0 && shown < ROWS_SHOWN;) {
        struct sc_span row = match_at(choice, i)->row;
        if (row.text)
            g_string_append_printf(rows, "%s%.*s", shown++ > 0 ? "," : "", SC_SPAN_ARGS(row));
    }
    print_table(run_list_columns, sc_span_of(g_string_append_c(rows, ']')->str));
    if (shown < choice->matches->len)
        say("… and %u more", choice->matches->len - shown);
}

static void announce(struct ctl *ctl, const struct operation *operation,
                     const struct choice *choice, unsigned count)
{
    unsigned children = choice->matches->len - count;
    if (!ctl->json && !(ctl_flag(ctl, "yes") && !ctl_flag(ctl, "dry-run")))
        print_sample(choice);
    (ctl->json ? remark : say)("%s %s be %s%s.", count_text(count, "run", &ctl->arena),
                               ctl_flag(ctl, "dry-run") ? "would" : "will", operation->participle,
                               children > 0
                                   ? sc_arena_printf(&ctl->arena, ", and through them %s",
                                                     count_text(children, "child run", &ctl->arena))
                                   : "");
}

static bool confirm(struct sc_error *error)
{
    if (!isatty(STDIN_FILENO))
        return sc_fail(error, SC_CODE_INVALID,
                       "nothing was changed, as there is no terminal to ask on; add --yes");
    remark("Go on? [y/N]");
    char typed[16];
    const char *answer = fgets(typed, sizeof typed, stdin) ? g_strstrip(typed) : "";
    return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0 ||
           sc_fail(error, SC_CODE_INVALID, "nothing was changed");
}

/* ---- Reporting ---- */

static const struct shot *shot_at(const GArray *shots, unsigned index)
{
    return &g_array_index(shots, struct shot, index);
}

static void print_shots_as_json(const GArray *shots, bool success)
{
    static const char *const members[SHOT_FATE_COUNT] = {
        [SHOT_UNSENT] = "untouched",
        [SHOT_UNANSWERED] = "unanswered",
        [SHOT_DONE] = "done",
        [SHOT_REFUSED] = "refused",
    };
    cJSON *report = cJSON_CreateObject(), *lists[SHOT_FATE_COUNT];
    cJSON_AddBoolToObject(report, "success", success);
    sc_add_integer(report, "count", shots->len);
    for (int fate = 0; fate < SHOT_FATE_COUNT; fate++)
        lists[fate] = cJSON_AddArrayToObject(report, members[fate]);
    for (unsigned i = 0; i < shots->len; i++) {
        const struct shot *shot = shot_at(shots, i);
        cJSON *item = shot->refusal ? body_with("instance_id", shot->instance_id)
                                    : cJSON_CreateString(shot->instance_id);
        if (shot->refusal)
            sc_add_text(item, "message", shot->refusal);
        cJSON_AddItemToArray(lists[shot->fate], item);
    }
    SC_ARENA(arena);
    print_json(json_of(report, &arena));
}

static bool fire(struct ctl *ctl, const struct operation *operation, GArray *shots,
                 struct sc_error *error)
{
    bool finished = volley_fire(ctl->session, operation->subject, (void *)shots->data, shots->len,
                                &ctl->arena, error);
    unsigned counts[SHOT_FATE_COUNT] = {0};
    for (unsigned i = 0; i < shots->len; i++) {
        const struct shot *shot = shot_at(shots, i);
        counts[shot->fate]++;
        if (shot->refusal && !ctl->json)
            complain("%s was refused: %s", shot->instance_id, shot->refusal);
    }
    if (ctl->json)
        print_shots_as_json(shots, counts[SHOT_DONE] == shots->len);
    else
        say("%s %s.", count_text(counts[SHOT_DONE], "run", &ctl->arena), operation->participle);
    if (!finished)
        return sc_fail(error, error->code,
                       "%s; %u more may have been %s, and %u were not. The same command takes up "
                       "those that still match",
                       error->message, counts[SHOT_UNANSWERED], operation->participle,
                       counts[SHOT_UNSENT]);
    return counts[SHOT_REFUSED] == 0 ||
           sc_fail(error, SC_CODE_CONFLICT, "the engine refused %u of %u", counts[SHOT_REFUSED],
                   shots->len);
}

static bool check_status(struct ctl *ctl, const struct operation *operation, struct sc_error *error)
{
    const char *status = ctl_flag(ctl, "status");
    g_autofree char *taken = g_strjoinv(", ", (char **)operation->statuses);
    return !status || g_strv_contains(operation->statuses, status) ||
           misuse(ctl, error, "a run that is %s cannot be %s; --status takes %s", status,
                  operation->participle, taken);
}

bool operate_on_many(struct ctl *ctl, const struct operation *operation, struct sc_error *error)
{
    g_autoptr(cJSON) filter = read_filter(ctl, NULL, error);
    g_auto(choice_t) choice = {0};
    if (!filter || !check_status(ctl, operation, error) ||
        !choose(ctl, operation, filter, &choice, error))
        return false;
    g_autoptr(GArray) shots = aim(&choice, &choice);
    announce(ctl, operation, &choice, shots->len);
    if (ctl_flag(ctl, "dry-run") || shots->len == 0) {
        if (ctl->json)
            print_shots_as_json(shots, true);
        return true;
    }
    if (!output_flush(error))
        return false;
    if (ctl_flag(ctl, "yes"))
        return fire(ctl, operation, shots, error);

    /* While a person thinks, runs move on, and a colleague may have repaired some. */
    g_auto(choice_t) still = {0};
    if (!confirm(error) || !choose(ctl, operation, filter, &still, error))
        return false;
    g_autoptr(GArray) left = aim(&choice, &still);
    if (left->len < shots->len)
        remark("Leaving out %u that no longer match.", shots->len - left->len);
    return fire(ctl, operation, left, error);
}
