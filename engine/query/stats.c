/* stats.query and stats.labels. Rows are written as text, since there can be thousands. */
#include "engine/query/query.h"

#include <inttypes.h>

#include "engine/analytics/series.h"
#include "engine/analytics/survey.h"
#include "engine/core/memory.h"
#include "engine/runtime/page.h"

/* Room for all of an answer but its rows. */
enum { ENVELOPE_BYTES_MAX = 2048 };

struct writing {
    const struct survey *survey;
    struct sc_buffer rows;
    size_t room;
};

static void write_rate(struct sc_buffer *out, int64_t part, const struct sums *sums)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    int64_t whole = sums->count - sums->open;
    sc_buffer_add_text(
        out, whole > 0 ? g_ascii_formatd(text, sizeof text, "%.6g", (double)part / (double)whole)
                       : "null");
}

static void write_quantile(struct sc_buffer *out, const struct sums *sums, int thousandths)
{
    int64_t duration_ns = histogram_quantile(&sums->durations, thousandths);
    if (duration_ns >= 0)
        sc_buffer_printf(out, "%" PRId64, duration_ns);
    else
        sc_buffer_add_text(out, "null");
}

static void write_metric(struct sc_buffer *out, enum sc_metric metric, const struct sums *sums)
{
    static const int thousandths[] = {[SC_METRIC_P50] = 500,
                                      [SC_METRIC_P90] = 900,
                                      [SC_METRIC_P95] = 950,
                                      [SC_METRIC_P99] = 990,
                                      [SC_METRIC_MAX] = 1000};
    const int64_t counts[] = {[SC_METRIC_COUNT] = sums->count,
                              [SC_METRIC_OPEN] = sums->open,
                              [SC_METRIC_FAILED] = sums->failed,
                              [SC_METRIC_WARNED] = sums->warned,
                              [SC_METRIC_RETRIES] = sums->retries};
    if (metric == SC_METRIC_HISTOGRAM)
        histogram_write_json(&sums->durations, out);
    else if (metric >= SC_METRIC_P50)
        write_quantile(out, sums, thousandths[metric]);
    else if (metric == SC_METRIC_FAILURE_RATE || metric == SC_METRIC_WARNING_RATE)
        write_rate(out, metric == SC_METRIC_FAILURE_RATE ? sums->failed : sums->warned, sums);
    else
        sc_buffer_printf(out, "%" PRId64, counts[metric]);
}

static void write_name(struct sc_buffer *out, const char *name)
{
    sc_buffer_add_text(out, out->failed || out->text[out->length - 1] == '{' ? "\"" : ",\"");
    sc_buffer_add_text(out, name);
    sc_buffer_add_text(out, "\":");
}

/* Ends the object. */
static void write_metrics(struct sc_buffer *out, const struct question *question,
                          const struct sums *sums)
{
    for (int metric = 0; metric < sc_metrics.count; metric++) {
        if (has_bit(question->metrics, metric)) {
            write_name(out, sc_word(&sc_metrics, metric));
            write_metric(out, metric, sums);
        }
    }
    sc_buffer_add_text(out, "}");
}

static void write_trait(struct sc_buffer *out, const char *name, const char *value)
{
    bool is_other = g_strcmp0(value, LABEL_OTHER) == 0;
    write_name(out, name);
    sc_buffer_add_string(out, is_other ? "(other)" : value);
    sc_buffer_add_text(out, is_other ? ",\"other\":true" : "");
}

static void write_row(void *context, const struct group *group)
{
    struct writing *writing = context;
    const struct question *question = writing->survey->question;
    struct sc_buffer *out = &writing->rows;
    if (out->length > writing->room)
        return;
    sc_buffer_add_text(out, out->length > 1 ? ",{" : "{");
    if (question->every_ns != 0)
        write_trait(out, "at", sc_instant_text(writing->survey->bucket_ns).text);
    for (int i = 0; i < SC_DIMENSION_COUNT; i++) {
        if (has_bit(question->grouped, i))
            write_trait(out, sc_word(&sc_dimensions[question->of], i), group->traits.of[i]);
    }
    write_metrics(out, question, &group->sums);
}

static void add_unknown_reasons(cJSON *unknown, word_list reasons)
{
    for (; reasons && *reasons; reasons++) {
        if (sc_word_value(&sc_reasons, *reasons) < 0)
            cJSON_AddItemToArray(unknown, cJSON_CreateString(*reasons));
    }
}

static void add_account(cJSON *answer, const struct survey *survey)
{
    sc_add_instant(answer, "since", survey->since_ns);
    sc_add_instant(answer, "until", survey->until_ns == TIME_LAST ? 0 : survey->until_ns);
    cJSON *tiers = cJSON_AddArrayToObject(answer, "tiers");
    for (int tier = SC_TIER_COUNT - 1; tier >= 0; tier--) {
        if (has_bit(survey->tiers, tier))
            cJSON_AddItemToArray(tiers, cJSON_CreateString(sc_word(&sc_tiers, tier)));
    }
    cJSON *unknown = cJSON_AddArrayToObject(answer, "unknown_reasons");
    add_unknown_reasons(unknown, survey->question->only[SC_BY_REASON]);
    add_unknown_reasons(unknown, survey->question->excluded_reasons);

    SC_BUFFER(total);
    sc_buffer_add_text(&total, "{");
    write_metrics(&total, survey->question, groups_total(survey->groups));
    sc_add_json(answer, "total", buffer_whole(&total));
}

bool get_stats(void *context G_GNUC_UNUSED, struct request *request)
{
    struct question question;
    if (!question_read(&request->reader, &question))
        return false;
    g_autoptr(groups_t) groups = groups_new(&question);
    struct survey survey = {.question = &question, .groups = groups, .take = write_row};
    struct writing writing = {&survey, .room = request->answer_bytes_max -
                                               MIN(request->answer_bytes_max, ENVELOPE_BYTES_MAX)};
    survey.context = &writing;
    sc_buffer_add_text(&writing.rows, "[");
    bool made =
        survey_make(&survey, request->db, sc_wall_clock_ns(), &request->error) &&
        (writing.rows.length <= writing.room ||
         sc_fail(&request->error, SC_CODE_TOO_LARGE,
                 "the rows would not fit in a message; ask for fewer buckets, groups or metrics"));
    if (made) {
        add_account(request->answer, &survey);
        sc_buffer_add_text(&writing.rows, "]");
        sc_add_json(request->answer, "rows", buffer_whole(&writing.rows));
    }
    sc_buffer_release(&writing.rows);
    return made;
}

static cJSON *describe_label(struct db *db, int64_t family, const char *name)
{
    cJSON *label = cJSON_CreateObject();
    sc_add_text(label, "name", name);
    cJSON *values = cJSON_AddArrayToObject(label, "values");
    bool has_others = false;
    g_auto(db_rows) rows = db_query(
        db, "SELECT DISTINCT label FROM series WHERE family = ? ORDER BY label", DB_INT(family));
    while (db_next(&rows)) {
        if (db_text(&rows, 0))
            cJSON_AddItemToArray(values, cJSON_CreateString(db_text(&rows, 0)));
        else
            has_others = true;
    }
    cJSON_AddBoolToObject(label, "has_others", has_others);
    return label;
}

bool list_labels(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "labels");
    if (!sc_reader_finish(&request->reader))
        return false;
    g_auto(db_rows) rows =
        db_query(request->db, "SELECT id, label FROM families WHERE label > ? ORDER BY label",
                 DB_TEXT(page.cursor ? page.cursor : ""));
    while (db_next(&rows) &&
           page_add(&page, describe_label(request->db, db_int(&rows, 0), db_text(&rows, 1)),
                    db_text(&rows, 1)))
        continue;
    return true;
}
