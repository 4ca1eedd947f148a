#include "engine/core/chain.h"
#include "proto/bounds.h"
#include "tests/engine/scenario.h"

#define SELECT(pointer, cases) "{'select':'" pointer "','cases':{" cases "}}"

static struct definition *parse(const char *steps, struct sc_error *error)
{
    return definition_parse(sc_span_of(json("{'type':'t','steps':[%s]}", steps)), error);
}

static const char *const refused[][2] = {
    {"", "steps: must have at least one step"},
    {"7", "steps[0]: must be an object"},
    {"{'subject':'a'}", "steps[0].name: is required"},
    {STEP_WITH("a", ",'dedline':'1s'"), "steps[0]: unknown member \"dedline\""},
    {STEP_WITH("a", ",'deadline':'0s'"), "steps[0].deadline: must be a duration"},
    {STEP_WITH("a", ",'retry':{'attempts':0}"), "steps[0].retry.attempts: "},
    {STEP_WITH("a", ",'compensation':{'subject':'u.>'}"), "steps[0].compensation.subject: "},
    {STEP_WITH("a", ",'tolerate':1"), "steps[0].tolerate: has a meaning only beside for_each"},
    {STEP_WITH("a", ",'input':['$/item']"), "\"$/item\" has a meaning only beside for_each"},
    {STEP_WITH("a", ",'input':'$/reqest/x'"), "steps[0].input: \"$/reqest/x\" must begin with"},
    {STEP_WITH("a", ",'input':'$/request/~2'"), "is not a pointer"},
    {STEP_WITH("a", ",'for_each':'items'"), "steps[0].for_each: \"items\" is not a pointer"},
    {STEP_WITH("a", ",'for_each':'$/item'"), "must point to an array"},
    {STEP_WITH("a", ",'input':'$/results/a'"), "which no step before \"a\" can produce"},
    {STEP_WITH("a", ",'result':'r'") "," STEP_WITH("b", ",'input':'$?/results/a'"),
     "no step before"},
    {STEP("a") "," SELECT("$/request/k", "'x':[" STEP("a") "]"),
     "steps[1].cases.x[0].name: \"a\" is also the name of steps[0]"},
    {SELECT("$/request/k", "'x':[" STEP("a") "]") "," SELECT("$/request/j", "'y':[" STEP("a") "]"),
     "one chain can hold both"},
    {SELECT("$/request/k",
            "'x':[" STEP("a") "],'y':[" STEP_WITH("b", ",'input':'$/results/a'") "]"),
     "steps[0].cases.y[0].input: "},
    {STEP("a") "," SELECT("$/results/a", "'x':[]"), "steps[1].select: must point into $/request"},
    {SELECT("$/request/k", "'x':[],'x':[]"), "steps[0].cases.x: is given twice"},
    {SELECT("$/request/k", "'x':" STEP("a")), "steps[0].cases.x: must be an array of steps"},
    {SELECT("$/request/k", ""), "steps[0].cases: must have at least one case"},
    {"{'name':'a'}", "steps[0]: must have subject, sleep, wait, workflow or fail"},
    {STEP_WITH("a", ",'sleep':'1s'"), "steps[0].sleep: cannot stand beside subject"},
    {"{'name':'a','sleep':'soon'}", "steps[0].sleep: must be a duration"},
    {"{'name':'a','sleep':'1s','for_each':'$/request'}", "unknown member \"for_each\""},
    {"{'name':'a','wait':'go','otherwise':1}", "steps[0].otherwise: has a meaning only beside"},
    {"{'name':'a','workflow':'c','retry':{}}", "unknown member \"retry\""},
    {STEP_WITH("a", ",'when':{'pointer':'$/request'}"), "must have either equals or not_equals"},
    {STEP_WITH("a", ",'when':{'pointer':'$/results/a','equals':1}"), "no step before"},
    {STEP_WITH("a", ",'for_each':'$/request','when':{'pointer':'$/item','equals':1}"),
     "steps[0].when"},
};

TEST_ROUNDS(a_bad_definition_is_refused_by_its_member, G_N_ELEMENTS(refused))
{
    struct sc_error error;
    ck_assert_ptr_null(parse(refused[_i][0], &error));
    ck_assert_int_eq(error.code, SC_CODE_INVALID);
    assert_contains(error.message, refused[_i][1]);
}

TEST(too_many_steps_are_too_large)
{
    g_autoptr(GString) steps = g_string_new(STEP("first"));
    for (int i = 1; i < SC_STEPS_MAX; i++)
        g_string_append_printf(steps, ",{'name':'s%d','subject':'a'}", i);
    struct sc_error error;
    struct definition *largest = parse(steps->str, &error);
    ck_assert_ptr_nonnull(largest);
    definition_free(largest);
    ck_assert_ptr_null(parse(textf("%s," STEP("more"), steps->str), &error));
    ck_assert_int_eq(error.code, SC_CODE_TOO_LARGE);
}

static const char *const chains[][2] = {
    {"{'k':'x'}", "a c z "},
    {"{'k':7,'j':true}", "b a z "},
    {"{'k':7}", "a z "},
    {"{'k':'y'}", "request: $/request/k is \"y\", and must be x or 7"},
    {"{}", "request: $/request/k is missing, and must be x or 7"},
    {"{'k':7,'j':[]}", "request: $?/request/j is [], and must be true or null"},
};

TEST_ROUNDS(the_request_selects_the_chain, G_N_ELEMENTS(chains))
{
    struct sc_error error;
    struct definition *definition = parse(
        SELECT(
            "$/request/k",
            "'x':[" STEP("a") "],'7':[" SELECT(
                "$?/request/j",
                "'true':[" STEP(
                    "b") "],'null':[]") "]") "," SELECT("$/request/k",
                                                        "'x':[" STEP("c") "],'7':[" STEP(
                                                            "a") "]") "," STEP_WITH("z",
                                                                                    ",'input':'$/"
                                                                                    "results/a'"),
        &error);
    ck_assert_msg(definition, "%s", error.message);

    struct chain chain = {0};
    bool built = chain_build(&chain, definition, sc_span_of(json("%s", chains[_i][0])), &error);
    const char *names = "";
    for (int i = 0; i < chain.length; i++)
        names = textf("%s%s ", names, chain.steps[i]->name);
    ck_assert_str_eq(built ? names : error.message, chains[_i][1]);
    g_free(chain.steps);
    definition_free(definition);
}
