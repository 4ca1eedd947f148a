#include "tests/reporting/catalogue/model.h"

#include <math.h>
#include <stdlib.h>

enum { INSTRUMENT, CLASS, CURRENCY, COUPON, MATURITY };
enum { HELD_ON, DESK, HOLDING, QUANTITY };

const line_t *model_lines(const char *path, int first, const char *separator)
{
    g_auto(GStrv) texts = g_strsplit(read_file(path), "\n", -1);
    line_t *lines = g_new0(line_t, g_strv_length(texts) + 1);
    for (int i = 0; texts[first + i] && *texts[first + i]; i++) {
        char **cells = g_strsplit(g_strchomp(texts[first + i]), separator, -1);
        for (char **cell = cells; *cell; cell++)
            keep(*cell);
        lines[i] = (const void *)keep((char *)cells);
    }
    return (const void *)keep((char *)lines);
}

/* The header is line 0. */
static const line_t *data(const char *name, const line_t **cache)
{
    if (!*cache)
        *cache = model_lines(source_path(textf("reporting/examples/data/%s.csv", name)), 1, ",");
    return *cache;
}

static void add_quotes(struct market *market, const line_t *lines, int row, int first,
                       const char *prefix)
{
    ck_assert_str_eq(lines[row][0], market->date);
    for (int i = first; lines[0][i]; i++, market->count++) {
        market->quotes[market->count].name = textf("%s%s", prefix, lines[0][i]);
        market->quotes[market->count].value = g_ascii_strtod(lines[row][i], NULL);
    }
}

struct market model_market(int days_back)
{
    static const line_t *fx, *prices, *curves;
    struct market market = {data("fx", &fx)[1 + days_back][0], 1, {{"EUR", 1}}};
    add_quotes(&market, fx, 1 + days_back, 1, "");
    add_quotes(&market, data("prices", &prices), 1 + days_back, 1, "");
    data("curves", &curves);
    for (int row = 1 + 3 * days_back; row < 4 + 3 * days_back; row++)
        add_quotes(&market, curves, row, 2, textf("%s ", curves[row][1]));
    return market;
}

double *model_quote(struct market *market, const char *name)
{
    for (int i = 0; i < market->count; i++) {
        if (g_str_equal(market->quotes[i].name, name))
            return &market->quotes[i].value;
    }
    g_error("no quote for %s", name);
}

static double discount(struct market *market, const char *currency, double years)
{
    static const double pillars[] = {0.25, 1, 2, 5, 10};
    g_autofree char *shortest = g_strconcat(currency, " 3M", NULL);
    size_t first = 0, far = 1;
    while (!g_str_equal(market->quotes[first].name, shortest))
        first++;
    double at = CLAMP(years, 0.25, 10);
    while (pillars[far] < at)
        far++;
    double low = market->quotes[first + far - 1].value, high = market->quotes[first + far].value;
    double percent =
        low + (high - low) * (at - pillars[far - 1]) / (pillars[far] - pillars[far - 1]);
    return exp(-percent / 100 * years);
}

static GDate date_of(const char *text)
{
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)strtol(text + 8, NULL, 10),
                   (GDateMonth)strtol(text + 5, NULL, 10), (GDateYear)strtol(text, NULL, 10));
    return date;
}

static double unit_value(struct market *market, line_t terms)
{
    if (!*terms[MATURITY])
        return g_str_equal(terms[CLASS], "cash") ? 1 : *model_quote(market, terms[INSTRUMENT]);
    GDate today = date_of(market->date), paid = date_of(terms[MATURITY]);
    double coupon = g_ascii_strtod(terms[COUPON], NULL) / 100, payment = 1 + coupon, value = 0;
    for (; g_date_compare(&paid, &today) > 0; g_date_subtract_years(&paid, 1)) {
        double years = g_date_days_between(&today, &paid) / 365.0;
        value += payment * discount(market, terms[CURRENCY], years);
        payment = coupon;
    }
    return value;
}

double model_value(struct market market, const char *held_on, const char *only)
{
    static const line_t *positions, *instruments;
    double value = 0;
    for (const line_t *row = data("positions", &positions) + 1; *row; row++) {
        const line_t *terms = data("instruments", &instruments);
        while (!g_str_equal((*terms)[INSTRUMENT], (*row)[HOLDING]))
            terms++;
        if (g_str_equal((*row)[HELD_ON], held_on) &&
            (!only || g_strv_contains(*row, only) || g_strv_contains(*terms, only)))
            value += g_ascii_strtod((*row)[QUANTITY], NULL) * unit_value(&market, *terms) /
                     *model_quote(&market, (*terms)[CURRENCY]);
    }
    return value;
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

void model_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}
