/* Parameters: how they are declared, given and bound, and what is checked with no tables. */
#include "tests/reporting/sql/helpers.h"

#define DECLARED                                                                                   \
    "{'parameters':{'shift':{'type':'number','default':5},'book':{'type':'text'},"                 \
    "'since':{'type':'date','default':'2026-01-02','description':'The first day'}}}"

static bool declare(const char *definition, struct sc_arena *arena, struct parameters *declared)
{
    struct sc_reader reader;
    sc_reader_open(&reader, sc_span_of(json("%s", definition)), arena, &error);
    *declared = parameters_read(&reader);
    return sc_reader_finish(&reader);
}

static const char *complete(const char *given)
{
    SC_ARENA(arena);
    struct parameters declared;
    assert_went(declare(DECLARED, &arena, &declared));
    const char *object = parameters_complete(
        &declared, sc_span_of(given ? json("%s", given) : NULL), &arena, &error);
    return object ? textf("%s", object) : NULL;
}

TEST(defaults_complete_the_given_values_in_their_declared_types)
{
    assert_json(complete("{'book':'FX'}"), "", "{'shift':5,'book':'FX','since':'2026-01-02'}");
    assert_json(complete("{'book':12,'shift':'-0.25','since':null}"), "",
                "{'shift':-0.25,'book':'12','since':'2026-01-02'}");
}

static const char *const wrong_values[][2] = {
    {NULL, "parameters.book: is required"},
    {"{'bok':'FX'}", "bok"},
    {"{'book':'FX','shift':'1,5'}", "parameters.shift: must be a number such as 0.99, not \"1,5\""},
    {"{'book':'FX','shift':1e999}", "must be a number"},
    {"{'book':'FX','since':'2026-02-30'}", "parameters.since: must be a date"},
    {"{'book':['FX']}", "parameters.book: must be text"},
    {"[]", "must be an object"},
};

TEST_ROUNDS(a_wrong_value_is_refused_by_name, G_N_ELEMENTS(wrong_values))
{
    assert_refused(complete(wrong_values[_i][0]), SC_CODE_INVALID, wrong_values[_i][1]);
}

static const char *const wrong_declarations[][2] = {
    {"'as_of':{'type':'date'}", "must not declare as_of"},
    {"'a-b':{'type':'text'}", "must have names of a letter"},
    {"'a':{}", "parameters.a.type"},
    {"'a':{'type':'number','default':'many'}", "parameters.a.default: must be a number"},
    {"'a':{'type':'text'},'a':{'type':'text'}", "twice"},
};

TEST_ROUNDS(a_wrong_declaration_is_refused, G_N_ELEMENTS(wrong_declarations))
{
    SC_ARENA(arena);
    struct parameters declared;
    assert_refused(
        declare(textf("{'parameters':{%s}}", wrong_declarations[_i][0]), &arena, &declared),
        SC_CODE_INVALID, wrong_declarations[_i][1]);
}

TEST(a_value_is_bound_and_never_becomes_sql_or_an_integer)
{
    const char *values = "{\"shift\":2,\"book\":\"x' or '1\"}";
    ck_assert_str_eq(run_within(&sandbox_limits, ALWAYS_WANTED, values,
                                ENDLESS "select :shift / 100, :book, :as_of from n limit :shift"),
                     "0.02|x' or '1|2026-03-31 0.02|x' or '1|2026-03-31");
}

static const char *const checked[][2] = {
    {"select nonesuch(a), :shift from absent where day = :as_of; -- fine", NULL},
    {"with w as (select :book) select * from w join absent using (a) union values (1)", NULL},
    {"select a,\nfrom t", "line 2: near \"from\": syntax error"},
    {"select * from t where", "incomplete input"},
    {"select * from (select :shfit from t)", "unknown parameter :shfit"},
    {"select ?", "unknown parameter ?"},
    {"select 1; select 2", "more than one statement"},
    {"delete from t", "a query is a SELECT"},
    {"pragma page_size", "a query is a SELECT"},
    {"-- nothing", "a query is a SELECT"},
};

TEST_ROUNDS(sql_is_checked_before_there_are_tables, G_N_ELEMENTS(checked))
{
    SC_ARENA(arena);
    struct parameters declared;
    assert_went(declare(DECLARED, &arena, &declared));
    if (checked[_i][1])
        assert_refused(sandbox_check(checked[_i][0], &declared, &error), SC_CODE_INVALID,
                       checked[_i][1]);
    else
        assert_went(sandbox_check(checked[_i][0], &declared, &error));
}
