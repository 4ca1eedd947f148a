/* The verbs that count: runs, steps, failures, labels and workers. */
#include "engine/analytics/histogram.h"
#include "proto/reports.h"
#include "proto/subjects.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/stats/failures.h"
#include "tools/ctl/stats/question.h"
#include "tools/ctl/stats/stats_view.h"
#include "tools/ctl/verbs.h"

static bool stats(struct ctl *ctl, struct sc_error *error)
{
    const char *word = ctl_operand(ctl, 0) ? ctl_operand(ctl, 0) : "runs";
    int of = sc_word_value(&sc_stats_ofs, word);
    if (of < 0)
        return misuse(ctl, error, "stats are of runs or steps; for one workflow, use --type %s",
                      shell_word(word, &ctl->arena));
    cJSON *question = read_question(ctl, (enum sc_stats_of)of, error);
    struct sc_span answer =
        question ? ctl_ask(ctl, SC_SUBJECT_STATS_QUERY, question, error) : SC_NO_SPAN;
    if (!answer.text) {
        /* All of the question came from the command line. */
        ctl->misused |= error->code == SC_CODE_INVALID && ctl->session->was_answered;
        return false;
    }
    remark_on_unknown_names(ctl, answer);
    if (ctl->json)
        print_json(answer);
    else
        print_stats(answer, word, ctl_flag(ctl, "metric") != NULL);
    return true;
}

static const char *as_values(struct sc_span label, struct sc_arena *arena)
{
    return joined(as_list(array_in(label, "/values"), arena), ", ",
                  is_true_in(label, "/has_others") ? "and others" : "", arena);
}

static bool labels(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"LABEL", "/name", as_text, PLAIN},
        {"VALUES", "", as_values, PLAIN},
        {0},
    };
    static const struct listing listing = {SC_SUBJECT_STATS_LABELS, "labels", STORED_ROWS, columns,
                                           "No run has had a label."};
    return print_listing(ctl, &listing, NULL, error);
}

static const char *quantile_text(struct sc_span worker, int thousandths, struct sc_arena *arena)
{
    g_auto(histogram_t) durations = {0};
    for (struct sc_json_walk bin = sc_json_walk(array_in(worker, "/duration_histogram"));
         sc_json_next(&bin);)
        histogram_add(&durations, sc_json_integer_at(bin.value, "/0"),
                      sc_json_integer_at(bin.value, "/2"));
    int64_t duration_ns = histogram_quantile(&durations, thousandths);
    return duration_ns < 0 ? "" : duration_text(duration_ns, arena);
}

static const char *as_median(struct sc_span worker, struct sc_arena *arena)
{
    return quantile_text(worker, 500, arena);
}

static const char *as_p99(struct sc_span worker, struct sc_arena *arena)
{
    return quantile_text(worker, 990, arena);
}

static bool workers(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"SUBJECT", "/subject", as_text, PLAIN},
        {"WORKER", "/worker", as_text, PLAIN},
        {"COMPLETED", "/completed", as_text, RIGHT},
        {"WARNED", "/warned", as_text, RIGHT},
        {"FAILED", "/failed", as_text, RIGHT},
        {"BUSY", "/busy", as_text, RIGHT},
        {"P50", "", as_median, RIGHT},
        {"P99", "", as_p99, RIGHT},
        {"LAST HEARD", "/last_heard_at", as_time, PLAIN},
        {0},
    };
    static const struct listing listing = {SC_SUBJECT_WORKERS_LIST, "workers", STORED_ROWS, columns,
                                           "No worker has answered since the engine started."};
    return print_listing(ctl, &listing, NULL, error);
}

/* Questions are unavailable until the count has ended, so an answer to one is its end. */
static bool recount(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = ctl_ask(ctl, SC_SUBJECT_STATS_REBUILD, cJSON_CreateObject(), error);
    if (!answer.text)
        return false;
    session_begin_waiting(ctl->session, NULL, 0);
    if (!ctl_ask(ctl, SC_SUBJECT_STATS_QUERY, body_with("metrics", "count"), error).text)
        return false;
    return say_outcome(ctl, answer, "The statistics are counted anew.");
}

static const char *any_reason_fault(const char *text)
{
    static char fault[2 * sizeof(struct sc_word_list)];
    if (sc_word_value(&sc_reasons, text) >= 0 || sc_word_value(&sc_report_reasons, text) >= 0)
        return NULL;
    g_snprintf(fault, sizeof fault, "must be %s; or for a report, %s",
               sc_word_list(&sc_reasons).text, sc_word_list(&sc_report_reasons).text);
    return fault;
}

static const char *tier_fault(const char *text)
{
    return word_fault(&sc_tiers, text);
}

#define WINDOW_FLAGS                                                                               \
    {"since", "WHEN", moment_fault, "from then on (default: 24 hours before the end)"},            \
    {                                                                                              \
        "until", "WHEN", moment_fault, "up to then (default: now)"                                 \
    }

const struct verb stats_verbs[] = {
    {
        .name = "failures",
        .summary = "say what broke lately, why, and what to type next",
        .details = LINES("Runs are grouped by type, reason and failed step, largest first.",
                         "A cancelled run is shown only with --reason cancelled.", WHEN_EXPLAINED),
        .glossary = GLOSSARY({"REASON", &sc_reasons}, {"A report's REASON", &sc_report_reasons}),
        .examples = LINES("engine-ctl failures", "engine-ctl failures --since 18:00 --type order"),
        .flags = FLAGS(WINDOW_FLAGS, {"type", "TYPE", sc_name_fault, "only these; may repeat"},
                       {"reason", "REASON", any_reason_fault, "only these; may repeat"},
                       {"label", "KEY=VALUE", label_fault, "only runs with this label"},
                       {"limit", "N", count_fault, "at most this many groups (default 20)"}),
        .run = show_failures,
    },
    {
        .name = "stats",
        .operands = "[runs|steps]",
        .summary = "count runs or steps, with their failure rates and durations",
        .details = LINES("An option takes several values with commas between them, or repeated.",
                         "A label is grouped by as label.KEY. The bars are of the first metric.",
                         WHEN_EXPLAINED),
        .glossary = GLOSSARY({"A run's DIMENSION", &sc_dimensions[SC_OF_RUNS]},
                             {"A step's DIMENSION", &sc_dimensions[SC_OF_STEPS]},
                             {"METRIC", &sc_metrics}, {"REASON", &sc_reasons}, {"KIND", &sc_kinds}),
        .examples = LINES("engine-ctl stats", "engine-ctl stats --every 1h --type order",
                          "engine-ctl stats --by reason --since 7d",
                          "engine-ctl stats steps --by subject --metric p50,p99"),
        .flags = FLAGS(
            WINDOW_FLAGS, {"all", NULL, NULL, "from the beginning"},
            {"by", "DIMENSION", NULL, "a row for each (default: type; for steps, type,step)"},
            {"every", "DURATION", duration_fault, "a row for each such span of time"},
            {"tz", "ZONE", NULL, "whose clock those follow (default: the local zone)"},
            {"metric", "METRIC", NULL, "only these columns"}, {"type", "TYPE", NULL, "only these"},
            {"status", "STATUS", NULL, "only these"}, {"reason", "REASON", NULL, "only these"},
            {"exclude-reason", "REASON", NULL, "not these"},
            {"step", "NAME", NULL, "only these steps, or runs that failed at them"},
            {"kind", "KIND", NULL, "only steps of these kinds"},
            {"subject", "SUBJECT", NULL, "only steps on this subject; may repeat"},
            {"label", "KEY=VALUE", label_fault, "only runs with this label"},
            {"tier", "TIER", tier_fault, "read nothing coarser than this: hour, minute or raw"}),
        .run = stats,
    },
    {
        .name = "labels",
        .summary = "list the labels that runs can be grouped by, with their values",
        .examples = LINES("engine-ctl labels"),
        .flags = FLAGS(PAGING_FLAGS(STORED_ROWS)),
        .run = labels,
    },
    {
        .name = "workers",
        .summary = "list the workers that have answered since the engine started",
        .examples = LINES("engine-ctl workers"),
        .flags = FLAGS(PAGING_FLAGS(STORED_ROWS)),
        .run = workers,
    },
    {
        .name = "recount",
        .summary = "rebuild the statistics from the runs that are kept, and wait for the end",
        .details = LINES("Runs go on meanwhile, but statistics and alerts on them have no answer."),
        .examples = LINES("engine-ctl recount"),
        .run = recount,
    },
    {0},
};
