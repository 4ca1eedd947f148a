/* Gathers the findings: the counts from the rollups, and an example of each from an index. */
#include "tools/ctl/stats/failures.h"

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/reports.h"
#include "proto/subjects.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/stats/question.h"

/* The runs of one type that failed at one step for one reason. */
struct cause {
    const char *type, *reason, *step; /* the last is "" for none */
    int64_t count, to_repair;
    struct sc_span latest;
};

struct inquest {
    struct ctl *ctl;
    cJSON *scope; /* the window and the labels, which every question has */
    struct sc_span stats;
    GPtrArray *causes;
    GHashTable *runs_by_type; /* that are no longer open */
    int64_t runs, failed, cancelled;
};

static cJSON *about_runs(const struct inquest *inquest, cJSON *body, const char *const *group_by)
{
    add_list(inquest->ctl, "type", body, "type");
    cJSON_AddItemToObject(body, "group_by",
                          cJSON_CreateStringArray(group_by, (int)g_strv_length((char **)group_by)));
    cJSON_AddItemToObject(body, "metrics", cJSON_CreateStringArray(LINES("count", "open"), 2));
    return body;
}

static bool waits_for_repair(const char *status)
{
    int value = sc_word_value(&sc_run_statuses, status);
    return value == SC_RUN_FAILED || value == SC_RUN_COMPENSATION_FAILED;
}

/* A cancellation is somebody's wish, and is a failure only for one who asks about it. */
static bool is_wanted(const struct ctl *ctl, const char *reason)
{
    const GPtrArray *wanted = ctl_flag_values(ctl, "reason");
    return wanted ? g_ptr_array_find_with_equal_func((GPtrArray *)wanted, reason, g_str_equal, NULL)
                  : sc_word_value(&sc_reasons, reason) != SC_REASON_CANCELLED;
}

static void count_row(struct inquest *inquest, struct sc_span row, GHashTable *by_key)
{
    struct sc_arena *arena = &inquest->ctl->arena;
    struct cause found = {.type = text_in(row, "/type", arena),
                          .reason = text_in(row, "/failure_reason", arena),
                          .step = text_in(row, "/failed_step", arena)};
    int64_t count = sc_json_integer_at(row, "/count") - sc_json_integer_at(row, "/open");
    size_t of_type = GPOINTER_TO_SIZE(g_hash_table_lookup(inquest->runs_by_type, found.type));
    g_hash_table_insert(inquest->runs_by_type, (void *)found.type,
                        GSIZE_TO_POINTER(of_type + (size_t)count));
    inquest->runs += count;
    if (sc_word_value(&sc_reasons, found.reason) == SC_REASON_CANCELLED)
        inquest->cancelled += count;
    if (!*found.reason || !is_wanted(inquest->ctl, found.reason))
        return;

    char *key = sc_arena_printf(arena, "%s %s %s", found.type, found.reason, found.step);
    struct cause *cause = g_hash_table_lookup(by_key, key);
    if (!cause) {
        cause = g_memdup2(&found, sizeof found);
        g_hash_table_insert(by_key, key, cause);
        g_ptr_array_add(inquest->causes, cause);
    }
    cause->count += count;
    cause->to_repair += waits_for_repair(text_in(row, "/status", arena)) ? count : 0;
    inquest->failed += count;
}

static int largest_first(const void *left, const void *right)
{
    int64_t a = (*(struct cause *const *)left)->count, b = (*(struct cause *const *)right)->count;
    return (a < b) - (a > b);
}

static bool count_causes(struct inquest *inquest, struct sc_error *error)
{
    cJSON *body = about_runs(inquest, cJSON_Duplicate(inquest->scope, true),
                             LINES("type", "status", "failure_reason", "failed_step"));
    inquest->stats = ctl_ask(inquest->ctl, SC_SUBJECT_STATS_QUERY, body, error);
    if (!inquest->stats.text)
        return false;
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct sc_json_walk row = sc_json_walk(array_in(inquest->stats, "/rows"));
         sc_json_next(&row);)
        count_row(inquest, row.value, by_key);
    g_ptr_array_sort(inquest->causes, largest_first);
    return true;
}

/* Only a run that is cancelled in its queue fails at no step. A list cannot be narrowed to those,
 * so they are looked for among the latest few. */
static bool find_example(struct inquest *inquest, struct cause *cause, struct sc_error *error)
{
    g_autoptr(cJSON) body = cJSON_Duplicate(inquest->scope, true);
    sc_add_text(body, "type", cause->type);
    sc_add_text(body, "failure_reason", cause->reason);
    sc_add_text(body, "failed_step", *cause->step ? cause->step : NULL);
    sc_add_text(body, "by", "ended_at");
    struct paging paging = ctl_paging(inquest->ctl, SC_SUBJECT_INSTANCES_LIST, "instances", body);
    paging.limit = *cause->step ? 1 : SC_PAGE_MAX;
    struct sc_span runs = paging_gather(&paging, &inquest->ctl->arena, error);
    if (!runs.text)
        return false;
    SC_ARENA(arena);
    for (struct sc_json_walk run = sc_json_walk(runs); !cause->latest.text && sc_json_next(&run);) {
        if (g_str_equal(text_in(run.value, "/failed_step", &arena), cause->step))
            cause->latest = run.value;
    }
    return true;
}

/* ---- The findings ---- */

static const char *label_option(const struct ctl *ctl, struct sc_arena *arena)
{
    const char *label = ctl_flag(ctl, "label");
    return label ? sc_arena_printf(arena, " --label %s", shell_word(label, arena)) : "";
}

/* A command that would take other runs than the cause's is not offered. */
static void add_next_commands(cJSON *group, const struct inquest *inquest,
                              const struct cause *cause)
{
    SC_ARENA(arena);
    const char *until = text_in(inquest->stats, "/until", &arena);
    const char *filters = sc_arena_printf(
        &arena, "--type %s --reason %s --step %s%s --ended --since %s%s%s", cause->type,
        cause->reason, cause->step, label_option(inquest->ctl, &arena),
        text_in(inquest->stats, "/since", &arena), *until ? " --until " : "", until);
    const char *id = text_in(cause->latest, "/instance_id", &arena);
    const char *next[2];
    int count = 0;
    if (*id)
        next[count++] = sc_arena_printf(&arena, "engine-ctl why %s%s", *id == '-' ? "-- " : "",
                                        shell_word(id, &arena));
    if (*cause->step)
        next[count++] = cause->to_repair > 0
                            ? sc_arena_printf(&arena, "engine-ctl retry %s --dry-run", filters)
                            : sc_arena_printf(&arena, "engine-ctl list %s", filters);
    cJSON_AddItemToObject(group, "next", cJSON_CreateStringArray(next, count));
}

static bool add_causes(struct inquest *inquest, cJSON *findings, struct sc_error *error)
{
    int64_t shown = MIN(flag_count(inquest->ctl, "limit", RECENT_ROWS), inquest->causes->len);
    sc_add_integer(findings, "groups_omitted", inquest->causes->len - shown);
    g_ptr_array_set_size(inquest->causes, (int)shown);
    cJSON *groups = cJSON_AddArrayToObject(findings, "groups");
    for (unsigned i = 0; i < inquest->causes->len; i++) {
        struct cause *cause = inquest->causes->pdata[i];
        if (!find_example(inquest, cause, error))
            return false;
        cJSON *group = sc_add_object_item(groups);
        sc_add_text(group, "type", cause->type);
        sc_add_text(group, "failure_reason", cause->reason);
        sc_add_text(group, "failed_step", *cause->step ? cause->step : NULL);
        sc_add_integer(group, "count", cause->count);
        sc_add_integer(
            group, "runs_of_type",
            (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(inquest->runs_by_type, cause->type)));
        sc_add_integer(group, "to_repair", cause->to_repair);
        sc_add_json(group, "latest", cause->latest);
        add_next_commands(group, inquest, cause);
    }
    return true;
}

static void describe_repair(cJSON *repair, const struct ctl *ctl, struct sc_span row)
{
    SC_ARENA(arena);
    const char *type = text_in(row, "/type", &arena), *status = text_in(row, "/status", &arena);
    sc_add_text(repair, "type", type);
    sc_add_text(repair, "status", status);
    sc_add_integer(repair, "count", sc_json_integer_at(row, "/count"));
    sc_add_text(repair, "next",
                sc_arena_printf(&arena, "engine-ctl list --type %s --status %s%s", type, status,
                                label_option(ctl, &arena)));
}

/* Of any age: last week's failure needs a person no less than last night's. */
static bool add_repairs(struct inquest *inquest, cJSON *findings, struct sc_error *error)
{
    cJSON *body = about_runs(inquest, cJSON_CreateObject(), LINES("type", "status"));
    add_labels(inquest->ctl, body);
    cJSON_AddItemToObject(
        body, "status",
        cJSON_CreateStringArray(LINES(sc_word(&sc_run_statuses, SC_RUN_FAILED),
                                      sc_word(&sc_run_statuses, SC_RUN_COMPENSATION_FAILED)),
                                2));
    struct sc_span answer = ctl_ask(inquest->ctl, SC_SUBJECT_STATS_QUERY, body, error);
    cJSON *repairs = cJSON_AddArrayToObject(findings, "to_repair");
    for (struct sc_json_walk row = sc_json_walk(array_in(answer, "/rows")); sc_json_next(&row);)
        describe_repair(sc_add_object_item(repairs), inquest->ctl, row.value);
    return answer.text != NULL;
}

/* They have no type and no label, so a filter on either leaves them out. */
static bool add_reports(struct inquest *inquest, cJSON *findings, struct sc_error *error)
{
    struct ctl *ctl = inquest->ctl;
    struct sc_span answer = SC_LITERAL("{}");
    if (!ctl_flag(ctl, "type") && !ctl_flag(ctl, "label")) {
        if (!session_finds(ctl->session, &roles[ROLE_REPORTING])) {
            cJSON_AddNullToObject(findings, "reports");
            return true;
        }
        answer =
            ctl_ask(ctl, SC_REPORT_SUBJECT_FAILURES, cJSON_Duplicate(inquest->scope, true), error);
    }
    cJSON *reports = cJSON_AddArrayToObject(findings, "reports");
    for (struct sc_json_walk row = sc_json_walk(array_in(answer, "/failures"));
         sc_json_next(&row);) {
        if (is_wanted(ctl, text_in(row.value, "/reason", &ctl->arena)))
            cJSON_AddItemToArray(reports, cJSON_CreateRaw(sc_arena_copy(&ctl->arena, row.value)));
    }
    return answer.text != NULL;
}

bool show_failures(struct ctl *ctl, struct sc_error *error)
{
    g_autoptr(cJSON) scope = cJSON_CreateObject();
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) runs_by_type = g_hash_table_new(g_str_hash, g_str_equal);
    struct inquest inquest = {ctl, scope, .causes = causes, .runs_by_type = runs_by_type};
    if (!add_label(ctl, scope, error) || !add_window(ctl, scope, SC_DAY, error) ||
        !count_causes(&inquest, error))
        return false;
    remark_on_unknown_names(ctl, inquest.stats);

    g_autoptr(cJSON) findings = sc_answer_new();
    for (const char *const *member = LINES("since", "until", "tiers"); *member; member++)
        sc_add_json(findings, *member, sc_json_member(inquest.stats, *member));
    sc_add_integer(findings, "runs", inquest.runs);
    sc_add_integer(findings, "failed", inquest.failed);
    sc_add_integer(findings, "cancelled", inquest.cancelled);
    if (!add_causes(&inquest, findings, error) || !add_repairs(&inquest, findings, error) ||
        !add_reports(&inquest, findings, error))
        return false;
    (ctl->json ? print_json : print_failures)(json_of(g_steal_pointer(&findings), &ctl->arena));
    return true;
}
