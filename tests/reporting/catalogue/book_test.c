/* The reports on the synthetic book, against model.h and against arithmetic. */
#include <math.h>

#include "tests/reporting/catalogue/examples.h"
#include "tests/reporting/catalogue/model.h"

#define BEFORE "2026-03-30"
#define HEADLINE "headline-position"
#define DESKS "Equities", "Rates", "Treasury"
#define TENORS "3M", "1Y", "2Y", "5Y", "10Y"

/* Runs the headline position, and then the report that reads it. */
static const char *run(struct world *world, const char *name, const char *parameters)
{
    const char *headline = example_run(world, HEADLINE, AS_OF, "");
    return g_str_equal(name, HEADLINE) ? headline : example_run(world, name, AS_OF, parameters);
}

static double closing(const char *only)
{
    return model_value(model_market(0), AS_OF, only);
}

static double gain(struct market moved, const char *only)
{
    return model_value(moved, AS_OF, only) - closing(only);
}

static void shift_curve(struct market *market, const char *currency, double basis_points)
{
    for (line_t tenor = ARGS(TENORS); *tenor; tenor++)
        *model_quote(market, textf("%s %s", currency, *tenor)) += basis_points / 100;
}

static const char *data_path(const struct world *world, const char *file)
{
    return textf("%s/data/%s.csv", world->sources, file);
}

/* Gives what the file held before. */
static const char *edit(struct world *world, const char *file, const char *pattern,
                        const char *with)
{
    const char *path = data_path(world, file), *old = read_file(path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    const char *new = keep(g_regex_replace(regex, old, -1, 0, with, 0, NULL));
    ck_assert_msg(!g_str_equal(old, new), "%s has no %s", file, pattern);
    write_file(path, new);
    return old;
}

TEST(the_headline_values_every_position_in_euros)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, HEADLINE, "");
    const char *positions = example_table(world, instance, "positions");
    assert_amount(figure(positions, ARGS("Equities", "BIRCH"), "value_eur"), -9000 * 112.40 / 1.15);
    assert_amount(figure(positions, ARGS("Equities", "FIR"), "value_eur"), 40000 * 3120 / 172.0);
    /* Today's coupon has gone. The next is in 365 days, and the last a day past the 2Y pillar. */
    double last_zero = 0.0225 + (0.0255 - 0.0225) * (1 / 365.0) / 3;
    assert_amount(figure(positions, ARGS("Rates", "GOV-EUR-2028"), "value_eur"),
                  4e6 * (0.0225 * exp(-0.021) + 1.0225 * exp(-last_zero * 731 / 365)));

    const char *desks = example_table(world, instance, "by_desk");
    for (line_t desk = ARGS(DESKS); *desk; desk++)
        assert_amount(figure(desks, ARGS(*desk), "net_eur"), closing(*desk));
    const char *classes = example_table(world, instance, "by_asset_class");
    for (line_t class = ARGS("equity", "commodity", "bond", "forward", "cash"); *class; class ++)
        assert_amount(figure(classes, ARGS(*class), "net_eur"), closing(*class));
    assert_amount(figure(classes, ARGS("equity"), "gross_eur"),
                  closing("equity") - 2 * closing("BIRCH"));

    const char *summary = example_table(world, instance, "summary");
    double shorts = 0;
    for (line_t instrument = ARGS("BIRCH", "CASH-JPY", "GOV-GBP-2038", "FWD-USD-SEP26");
         *instrument; instrument++)
        shorts += closing(*instrument);
    assert_amount(figure(summary, NULL, "net_eur"), closing(NULL));
    assert_amount(figure(summary, NULL, "short_eur"), shorts);
    assert_amount(figure(summary, NULL, "long_eur"), closing(NULL) - shorts);
    assert_amount(figure(summary, NULL, "change_eur"),
                  closing(NULL) - model_value(model_market(1), BEFORE, NULL));
    assert_amount(figure(summary, NULL, "positions"), 16);
}

TEST(currency_exposure_nets_forwards_and_borrowing)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, "currency-exposure", "");
    const char *table = example_table(world, instance, "by_currency");
    for (line_t currency = ARGS("EUR", "USD", "GBP", "JPY"); *currency; currency++) {
        assert_amount(figure(table, ARGS(*currency), "net_eur"), closing(*currency));
        assert_amount(figure(table, ARGS(*currency), "share") * closing(NULL), closing(*currency));
    }
    assert_amount(figure(table, ARGS("JPY"), "net_local"), 40000 * 3120 - 210e6);
    const char *summary = example_table(world, instance, "summary");
    assert_amount(figure(summary, NULL, "foreign_short_eur"), closing("JPY"));
    assert_amount(figure(summary, NULL, "open_position_eur"), closing("USD") + closing("GBP"));
}

TEST(each_rung_of_the_spot_ladder_is_a_revaluation_at_its_quote)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, "spot-ladder", "'step':0.125");
    const char *ladder = example_table(world, instance, "ladder");
    const char *by_move = example_table(world, instance, "by_move");
    for (line_t move = ARGS("-0.5", "-0.125", "0.25"); *move; move++) {
        struct market all = model_market(0);
        for (line_t currency = ARGS("USD", "GBP", "JPY"); *currency; currency++) {
            struct market one = model_market(0);
            *model_quote(&all, *currency) = *model_quote(&one, *currency) =
                figure(ladder, ARGS(*currency, *move), "rate");
            assert_amount(figure(ladder, ARGS(*currency, *move), "pnl_eur"), gain(one, NULL));
        }
        assert_amount(figure(by_move, ARGS(*move), "currencies_eur"), gain(all, NULL));
    }
    /* When the dollar gains a quarter, a euro buys fewer of them. */
    assert_amount(figure(ladder, ARGS("USD", "0.25"), "rate"), 0.92);
    assert_amount(figure(by_move, ARGS("-0.5"), "equity_eur"), -closing("equity") / 2);
    assert_amount(figure(by_move, ARGS("0.25"), "commodity_eur"), 400 * 2364 / 1.15 / 4);
}

TEST(the_rate_ladder_is_a_revaluation_with_each_pillar_raised)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, "rate-ladder", "");
    const char *ladder = example_table(world, instance, "ladder");
    const char *parallel = example_table(world, instance, "by_currency");
    static const struct {
        const char *column;
        double basis_points;
    } shifts[] = {{"change_eur", 1}, {"up_100_eur", 100}, {"down_100_eur", -100}};
    for (line_t currency = ARGS("EUR", "USD", "GBP"); *currency; currency++) {
        for (line_t tenor = ARGS(TENORS); *tenor; tenor++) {
            struct market market = model_market(0);
            *model_quote(&market, textf("%s %s", *currency, *tenor)) += 0.01;
            assert_amount(figure(ladder, ARGS(*currency, *tenor), "change_eur"),
                          gain(market, NULL));
        }
        for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++) {
            struct market market = model_market(0);
            shift_curve(&market, *currency, shifts[i].basis_points);
            assert_amount(figure(parallel, ARGS(*currency), shifts[i].column), gain(market, NULL));
        }
    }
}

TEST(a_stress_scenario_revalues_the_book_and_its_parts_add_up)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, "stress-scenarios", "");
    const char *table = example_table(world, instance, "by_scenario");
    struct market crash = model_market(0), steep = crash, euro = crash;
    for (line_t share = ARGS("ALDER", "BIRCH", "CEDAR", "ELM", "FIR"); *share; share++)
        *model_quote(&crash, *share) *= 0.75;
    *model_quote(&crash, "GOLD") *= 1.08;
    assert_amount(figure(table, ARGS("Equity crash"), "prices_eur"), gain(crash, NULL));
    *model_quote(&crash, "JPY") /= 1.1;
    shift_curve(&crash, "EUR", -50);
    shift_curve(&crash, "USD", -75);
    shift_curve(&crash, "GBP", -50);
    double parts = 0;
    for (line_t part = ARGS("prices_eur", "rates_eur", "fx_eur", "cross_eur"); *part; part++)
        parts += figure(table, ARGS("Equity crash"), *part);
    assert_amount(parts, gain(crash, NULL));
    const char *desks = example_table(world, instance, "by_desk");
    for (line_t desk = ARGS(DESKS); *desk; desk++)
        assert_amount(figure(desks, ARGS("Equity crash", *desk), "pnl_eur"), gain(crash, *desk));

    *model_quote(&steep, "EUR 2Y") -= 0.25;
    *model_quote(&steep, "EUR 5Y") += 0.25;
    *model_quote(&steep, "EUR 10Y") += 0.75;
    assert_amount(figure(table, ARGS("Euro curve steepens"), "pnl_eur"), gain(steep, NULL));
    for (line_t currency = ARGS("USD", "GBP", "JPY"); *currency; currency++)
        *model_quote(&euro, *currency) /= 0.9;
    assert_amount(figure(table, ARGS("Strong euro"), "pnl_eur"), gain(euro, NULL));
}

/* Today's market after a repeat of the move that ended so many days ago. */
static struct market replayed(int days_back)
{
    struct market market = model_market(0);
    struct market to = model_market(days_back), from = model_market(days_back + 1);
    for (int i = 0; i < market.count; i++) {
        if (strchr(market.quotes[i].name, ' '))
            market.quotes[i].value += to.quotes[i].value - from.quotes[i].value;
        else
            market.quotes[i].value *= to.quotes[i].value / from.quotes[i].value;
    }
    return market;
}

static void replay(double *worst_first, int days, const char *only)
{
    for (int day = 0; day < days; day++)
        worst_first[day] = gain(replayed(day), only);
    model_sort(worst_first, (size_t)days);
}

TEST(var_and_shortfall_come_from_the_worst_days_replayed)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, "historical-var", "");
    const char *summary = example_table(world, instance, "summary");
    double pnl[250];
    replay(pnl, 250, NULL);
    double shortfall = -(pnl[0] + pnl[1] + pnl[2] + pnl[3] + pnl[4] + pnl[5] + pnl[6] / 4) / 6.25;
    assert_amount(figure(summary, NULL, "var_eur"), -pnl[2]);
    assert_amount(figure(summary, NULL, "es_eur"), shortfall);
    assert_amount(figure(summary, NULL, "worst_loss_eur"), -pnl[0]);

    const char *parts = example_table(world, instance, "parts");
    double contributions = 0;
    for (line_t desk = ARGS(DESKS); *desk; desk++)
        contributions += figure(parts, ARGS(*desk), "es_contribution_eur");
    assert_amount(contributions, shortfall);
    replay(pnl, 250, "Rates");
    assert_amount(figure(parts, ARGS("Rates"), "var_eur"), -pnl[2]);

    /* In doubles, 100 * (1 - 0.95) is more than 5. */
    instance = example_run(world, "historical-var", AS_OF, "'days':100,'confidence':0.95");
    summary = example_table(world, instance, "summary");
    replay(pnl, 100, NULL);
    assert_amount(figure(summary, NULL, "var_eur"), -pnl[4]);
    assert_amount(figure(summary, NULL, "es_eur"), -(pnl[0] + pnl[1] + pnl[2] / 2) / 2.5);
}

/* What the opening positions gain if those quotes alone go so far towards today's. */
static double effect(const char *const *quotes, double part, const char *desk)
{
    struct market before = model_market(1), moved = before, today = model_market(0);
    for (; *quotes; quotes++)
        *model_quote(&moved, *quotes) +=
            part * (*model_quote(&today, *quotes) - *model_quote(&before, *quotes));
    return model_value(moved, BEFORE, desk) - model_value(before, BEFORE, desk);
}

static double first_order_rates(const char *desk)
{
    double sum = 0;
    for (line_t currency = ARGS("EUR", "USD", "GBP"); *currency; currency++) {
        for (line_t tenor = ARGS(TENORS); *tenor; tenor++) {
            const char *const *pillar = ARGS(textf("%s %s", *currency, *tenor));
            sum += (effect(pillar, 0.01, desk) - effect(pillar, -0.01, desk)) / 0.02;
        }
    }
    return sum;
}

TEST(the_pnl_explain_adds_up_to_the_change_in_value_with_a_small_residual)
{
    g_autoptr(world_t) world = examples_open();
    const char *instance = run(world, "pnl-explain", "");
    const char *table = example_table(world, instance, "by_desk");
    struct market before = model_market(1), aged = before;
    aged.date = AS_OF;
    for (line_t desk = ARGS(DESKS); *desk; desk++) {
        const char *const *key = ARGS(*desk);
        double opening = model_value(before, BEFORE, *desk), parts = 0;
        double coupon = g_str_equal(*desk, "Rates") ? 4e6 * 0.0225 : 0;
        assert_amount(figure(table, key, "pnl_eur"), closing(*desk) - opening);
        assert_amount(figure(table, key, "carry_eur"),
                      model_value(aged, BEFORE, *desk) + coupon - opening);
        assert_amount(figure(table, key, "prices_eur"),
                      effect(ARGS("ALDER", "BIRCH", "CEDAR", "ELM", "FIR", "GOLD"), 1, *desk));
        assert_amount(figure(table, key, "rates_eur"), first_order_rates(*desk));
        assert_amount(figure(table, key, "fx_eur"), effect(ARGS("USD", "GBP", "JPY"), 1, *desk));
        for (line_t part = ARGS("carry", "prices", "rates", "fx", "new_deals", "residual"); *part;
             part++)
            parts += figure(table, key, textf("%s_eur", *part));
        assert_amount(parts, closing(*desk) - opening);
        ck_assert_double_lt(fabs(figure(table, key, "residual_eur")), fabs(parts) / 100);
    }
    assert_amount(figure(table, ARGS("Equities"), "new_deals_eur"), 10000 * (43.50 - 43.30) / 1.15);
    assert_amount(figure(table, ARGS("Rates"), "new_deals_eur"),
                  1000500 - closing("GOV-EUR-2035") / 4);

    /* Cash that no deal accounts for is in the residual, and a round trip is a new deal. */
    edit(world, "positions", "(" AS_OF ",Treasury,CASH-EUR),1500000", "\\1,1505300");
    edit(world, "instruments", "^FIR.*", "\\0\nOAK,equity,EUR,,");
    edit(world, "deals", "43.30",
         "\\0\n" AS_OF ",Treasury,OAK,100,10\n" AS_OF ",Treasury,OAK,-100,13");
    const char *later = example_table(world, run(world, "pnl-explain", ""), "by_desk");
    assert_amount(figure(later, ARGS("Treasury"), "new_deals_eur"), 300);
    assert_amount(figure(later, ARGS("Treasury"), "residual_eur"),
                  figure(table, ARGS("Treasury"), "residual_eur") + 5000);
}

TEST(a_bond_that_matures_becomes_cash_and_no_pnl)
{
    g_autoptr(world_t) world = examples_open();
    edit(world, "instruments", "2028-03-31", AS_OF);
    edit(world, "positions", "^" AS_OF ",Rates,GOV-EUR-2028.*\n", "");
    edit(world, "positions", "1340500", "5340500");
    const char *table = example_table(world, run(world, "pnl-explain", ""), "by_desk");
    ck_assert_double_lt(fabs(figure(table, ARGS("Rates"), "residual_eur")), 50);
}

TEST(a_bond_that_matures_on_a_leap_day_pays_in_february)
{
    g_autoptr(world_t) world = examples_open();
    edit(world, "instruments", "2028-03-31", "2028-02-29");
    const char *flows = example_table(world, run(world, HEADLINE, ""), "flows");
    assert_amount(figure(flows, ARGS(AS_OF, "GOV-EUR-2028", "EUR", "2027-02-28"), "amount"),
                  0.0225);
}

static const struct fault {
    const char *report, *check, *names, *file, *pattern, *with, *parameters;
} faults[] = {
    {HEADLINE, "missing_price", "ALDER", "prices", "^(" AS_OF "),43.50", "\\1,N/A", ""},
    {HEADLINE, "missing_fx_rate", "JPY", "fx", "172.00$", "", ""},
    {HEADLINE, "missing_fx_rate", BEFORE, "fx", "^" BEFORE ".*\n", "", ""},
    {HEADLINE, "missing_zero_rate", "5Y", "curves", "(" AS_OF ",EUR.*),2.550", "\\1,", ""},
    {HEADLINE, "missing_zero_rate", "GBP", "curves", "^.*GBP.*\n", "", ""},
    {HEADLINE, "bad_tenor", "1W", "curves", "3M", "1W", ""},
    {HEADLINE, "unknown_instrument", "ELM", "instruments", "^ELM.*\n", "", ""},
    {HEADLINE, "repeated_instrument", "ELM", "instruments", "^ELM.*\n", "\\0\\0", ""},
    {HEADLINE, "repeated_quote", "USD", "fx", "^" AS_OF ".*\n", "\\0\\0", ""},
    {HEADLINE, "bad_terms", "GOLD", "instruments", "commodity", "option", ""},
    {HEADLINE, "bad_terms", "GOV-EUR-2028", "instruments", "2028-03-31", AS_OF, ""},
    {HEADLINE, "incomplete_position", "GOLD", "positions", "GOLD,400", "GOLD,", ""},
    {HEADLINE, "no_positions_for_the_day", AS_OF, "positions", "^" AS_OF ".*\n", "", ""},
    {"spot-ladder", "bad_step", "2.5", NULL, NULL, NULL, "'step':2.5"},
    {"stress-scenarios", "unknown_target", "EUR 7Y", "scenarios", "EUR 5Y", "EUR 7Y", ""},
    {"stress-scenarios", "bad_shock", "USD", "scenarios", "USD,,200", "USD,2,", ""},
    {"stress-scenarios", "repeated_shock", "JPY", "scenarios", "^.*JPY,10,\n", "\\0\\0", ""},
    {"historical-var", "bad_parameters", "99", NULL, NULL, NULL, "'confidence':99"},
    {"historical-var", "short_history", "501", NULL, NULL, NULL, "'days':500"},
    {"historical-var", "missing_price", "2025-12-03", "prices", "^2025-12-03.*\n", "", ""},
    {"historical-var", "missing_fx_rate", "USD", "fx", "^(2025-12-03),[^,]*", "\\1,N/A", ""},
    {"historical-var", "missing_zero_rate", "GBP", "curves", "^2025-12-03,GBP.*\n", "", ""},
    {"pnl-explain", "position_break", "ALDER", "deals", "10000,", "9000,", ""},
    {"pnl-explain", "incomplete_deal", "ALDER", "deals", "43.30", "", ""},
    {"pnl-explain", "deal_without_terms_or_rate", "OAK", "deals", "ALDER", "OAK", ""},
};

static void assert_fails(const char *instance, const char *check, const char *names)
{
    ck_assert_msg(json_is(instance, "/state", "'failed'"), "%s did not find %s", check, names);
    assert_contains(text_at(instance, "/failure/message"), check);
    assert_contains(text_at(instance, "/failure/message"), names);
}

/* A headline that fails displaces none, so the first serves all the reports that read it. */
TEST(a_gap_in_the_input_fails_a_check_that_names_it)
{
    g_autoptr(world_t) world = examples_open();
    run(world, HEADLINE, "");
    for (const struct fault *fault = faults; fault < faults + G_N_ELEMENTS(faults); fault++) {
        const char *sound =
            fault->file ? edit(world, fault->file, fault->pattern, fault->with) : NULL;
        assert_fails(example_run(world, fault->report, AS_OF, fault->parameters), fault->check,
                     fault->names);
        if (sound)
            write_file(data_path(world, fault->file), sound);
    }
    edit(world, "positions", "^" BEFORE ".*\n", "");
    assert_fails(run(world, "pnl-explain", ""), "no_previous_close", AS_OF);
}

static const char *current(struct world *world, const char *name)
{
    const char *filter = json("{'definition':'%s','as_of':'" AS_OF "','current':true}", name);
    return text_at(world_ok(world, SC_REPORT_SUBJECT_INSTANCES_LIST, filter),
                   "/instances/0/report_instance_id");
}

TEST(a_firing_of_the_batch_completes_every_report_for_its_date)
{
    g_autoptr(world_t) world = examples_open();
    const char *path = textf("%s/batch/end-of-day.json", world->sources), *batch = read_file(path);
    for (int i = 0; i < count_at(batch, "/steps"); i++)
        example_define(world, text_at(batch, textf("/steps/%d/input/definition", i)));
    const char *const *commands[] = {
        ARGS("define", path),
        ARGS("schedule", "add", "eod", "30 18 * * MON-FRI", "--workflow", "end-of-day"),
        ARGS("schedule", "pause", "eod"),
        ARGS("schedule", "backfill", "eod", "--from", AS_OF, "--until", AS_OF),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        ck_assert_int_eq(world_ctl(world, commands[i]).status, 0);

    for (int i = 0; i < count_at(batch, "/steps"); i++) {
        const char *name = text_at(batch, textf("/steps/%d/input/definition", i));
        WAIT_UNTIL(current(world, name));
        ck_assert_str_eq(state_of(world, current(world, name)), "completed");
    }
    assert_json(world_ended_run(world, "eod@" AS_OF "T18:30:00Z"), "/status", "'completed'");
    const char *smoke = current(world, "smoke-test");
    ck_assert_str_eq(chain_of(world, smoke),
                     "resolve_prepared_input submit_compute collect_compute_results finalise");
    assert_amount(figure(example_table(world, report(world, smoke), "summary"), NULL, "value_eur"),
                  1250 / 1.25 + 400 / 0.8);
}
