/* The reports on published files, which are read just as they are. */
#include "tests/reporting/catalogue/examples.h"
#include "tests/reporting/catalogue/model.h"
#include "tests/support/published.h"

#define EXSA_DATE "2022-02-24"

/* NULL if the files are absent. */
static struct world *funds_open(void)
{
    const char *folder = published_path("csv");
    if (!folder)
        return NULL;
    struct world *world = examples_open();
    for (line_t file = ARGS("EXSA_holdings", "IVV_holdings", "eurofxref-hist"); *file; file++)
        write_file(textf("%s/funds/%s.csv", world->sources, *file),
                   read_file(textf("%s/%s.csv", folder, *file)));
    return world;
}

/* Summed in whole cents. Every cell of a holding is in quotes, and every amount has two decimals.
 */
static double exsa_exposure(const char *currency)
{
    enum { MARKTWERT = 4, MARKTWAEHRUNG = 11 };
    static const line_t *lines;
    if (!lines)
        lines = model_lines(published_path("csv/EXSA_holdings.csv"), 3, "\",\"");
    int64_t cents = 0;
    for (const line_t *line = lines; *line && (*line)[1]; line++) {
        g_auto(GStrv) digits = g_strsplit_set((*line)[MARKTWERT], ".,", -1);
        if (g_str_has_prefix((*line)[MARKTWAEHRUNG], currency))
            cents += g_ascii_strtoll(keep(g_strjoinv("", digits)), NULL, 10);
    }
    return (double)cents / 100;
}

TEST(ivv_has_its_published_total)
{
    g_autoptr(world_t) world = funds_open();
    if (!world)
        return;
    const char *instance = example_run(world, "funds/ivv-holdings", "2023-04-06", "");
    const char *summary = example_table(world, instance, "summary");
    assert_amount(figure(summary, NULL, "net_usd"), 305606258188.73);
    assert_amount(figure(summary, NULL, "positions"), 507);
}

TEST(exsa_has_its_published_total_and_each_currency_its_sum)
{
    g_autoptr(world_t) world = funds_open();
    if (!world)
        return;
    const char *instance = example_run(world, "funds/exsa-currency-exposure", EXSA_DATE, "");
    assert_amount(figure(example_table(world, instance, "summary"), NULL, "net_eur"),
                  6336011841.97);
    assert_json(instance, "/inputs/0/rows", "613");
    const char *table = example_table(world, instance, "by_currency");
    for (line_t currency = ARGS("EUR", "GBP", "CHF", "SEK", "DKK", "NOK", "PLN", "USD", "ZAR");
         *currency; currency++)
        assert_amount(figure(table, ARGS(*currency), "net_eur"), exsa_exposure(*currency));
    assert_amount(figure(table, ARGS("CHF"), "net_local"), exsa_exposure("CHF") * 1.032);

    instance = example_run(world, "funds/exsa-currency-exposure", "2022-02-25", "");
    assert_contains(text_at(instance, "/failure/message"), "holdings_of_another_day");
}

TEST(exsa_var_is_the_third_worst_of_a_year_of_reference_rates)
{
    g_autoptr(world_t) world = funds_open();
    if (!world)
        return;
    const line_t *ecb = model_lines(published_path("csv/eurofxref-hist.csv"), 0, ",");
    const line_t *days = ecb;
    while (!g_str_equal((*days)[0], EXSA_DATE))
        days++;
    double pnl[250] = {0};
    for (int column = 1; *ecb[0][column]; column++) {
        double exposure = exsa_exposure(ecb[0][column]);
        for (int day = 0; exposure != 0 && day < 250; day++) {
            double amount = exposure * g_ascii_strtod(days[day + 1][column], NULL);
            pnl[day] += amount / g_ascii_strtod(days[day][column], NULL) - exposure;
        }
    }
    model_sort(pnl, 250);

    const char *instance = example_run(world, "funds/exsa-var", EXSA_DATE, "");
    const char *summary = example_table(world, instance, "summary");
    assert_amount(figure(summary, NULL, "var_eur"), -pnl[2]);
    assert_amount(figure(summary, NULL, "es_eur"),
                  -(pnl[0] + pnl[1] + pnl[2] + pnl[3] + pnl[4] + pnl[5] + pnl[6] / 4) / 6.25);
}
