#include "tools/introspection/histograms.h"

#include <math.h>

#include "engine/analytics/histogram.h"
#include "engine/core/memory.h"
#include "proto/json.h"
#include "proto/times.h"

/* So that a count in thousandths cannot overflow. */
static const int64_t count_max = INT64_C(1) << 52;

struct sum {
    struct histogram histogram;
    int64_t count;
};

static bool add_bin(struct sum *sum, struct sc_span bin)
{
    int64_t from_ns, count;
    if (sc_json_kind(bin) != SC_JSON_ARRAY || sc_json_count(bin) != 3 ||
        !sc_json_integer(sc_json_follow(bin, "/0"), &from_ns) ||
        !sc_json_integer(sc_json_follow(bin, "/2"), &count) || from_ns < 0 || count < 0 ||
        count > count_max - sum->count)
        return false;
    histogram_add(&sum->histogram, from_ns, count);
    sum->count += count;
    return true;
}

/* NULL adds nothing. False, with the statement failed, for what is no histogram. */
static bool add_all(struct sum *sum, sqlite3_value *value, sqlite3_context *context)
{
    struct sc_span text = sc_span_of((const char *)sqlite3_value_text(value));
    if (!text.text)
        return true;
    bool valid =
        sc_json_validate(&text, 2, &(struct sc_error){0}) && sc_json_kind(text) == SC_JSON_ARRAY;
    for (struct sc_json_walk bin = sc_json_walk(valid ? text : SC_LITERAL("[]"));
         valid && sc_json_next(&bin);)
        valid = add_bin(sum, bin.value);
    if (!valid)
        sqlite3_result_error(context, "that is no histogram; use a column that ends in _histogram",
                             -1);
    return valid;
}

static struct sum *sum_so_far(sqlite3_context *context)
{
    struct sum *sum = sqlite3_aggregate_context(context, sizeof *sum);
    if (!sum)
        sqlite3_result_error_nomem(context);
    return sum;
}

static void merge(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    struct sum *sum = sum_so_far(context);
    if (sum)
        add_all(sum, values[0], context);
}

static void count_one(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    struct sum *sum = sum_so_far(context);
    int type = sqlite3_value_type(values[0]);
    if (!sum || type == SQLITE_NULL)
        return;
    if (type == SQLITE_INTEGER && sqlite3_value_int64(values[0]) >= 0)
        histogram_add(&sum->histogram, sqlite3_value_int64(values[0]), 1);
    else
        sqlite3_result_error(context, "histogram_of() takes a column that ends in _ns", -1);
}

static void give_sum(sqlite3_context *context)
{
    struct sum *sum = sum_so_far(context);
    if (!sum)
        return;
    SC_BUFFER(json);
    histogram_write_json(&sum->histogram, &json);
    histogram_release(&sum->histogram);
    sqlite3_result_text(context, buffer_whole(&json).text, -1, SQLITE_TRANSIENT);
}

static void percentile(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    double thousandths = 1000 * sqlite3_value_double(values[1]);
    if (!(thousandths >= 1 && thousandths <= 1000) ||
        fabs(thousandths - round(thousandths)) > 1e-6) {
        sqlite3_result_error(
            context, "histogram_percentile() takes a fraction from 0.001 to 1, in thousandths", -1);
        return;
    }
    struct sum sum = {0};
    int64_t duration_ns = add_all(&sum, values[0], context)
                              ? histogram_quantile(&sum.histogram, (int)round(thousandths))
                              : -1;
    histogram_release(&sum.histogram);
    if (duration_ns >= 0)
        sqlite3_result_int64(context, duration_ns);
}

bool histograms_install(sqlite3 *db)
{
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    return sqlite3_create_function(db, "histogram_of", 1, flags, NULL, NULL, count_one, give_sum) ==
               SQLITE_OK &&
           sqlite3_create_function(db, "histogram_merge", 1, flags, NULL, NULL, merge, give_sum) ==
               SQLITE_OK &&
           sqlite3_create_function(db, "histogram_percentile", 2, flags, NULL, percentile, NULL,
                                   NULL) == SQLITE_OK;
}
