/* Reading rules, and the manual's account of them. */
#include "tests/support/doc.h"
#include "tests/support/json.h"
#include "tools/alerts/wording.h"

#define PAGE "doc/alerts.org"
#define N "'notify':[],"
#define FAILED N "'metric':'failed','above':1"
#define LATE N "'signal':'report_late','report':'r'"

static const struct {
    const char *members, *words;
} faults[] = {
    {"'metric':'failed','above':1", "notify"},
    {N "'metric':'failed'", "either `above` or `below`"},
    {N "'metric':'failed','abvoe':1", "abvoe"},
    {N "'metric':'duration_histogram','above':1", "metric"},
    {N "'metric':'failure_rate','above':5", "above: must be a share"},
    {N "'metric':'failure_rate','above':'100%'", "could never fire"},
    {N "'metric':'count','below':0", "could never fire"},
    {N "'metric':'p99_ns','above':30", "above: must be a duration"},
    {N "'metric':'count','below':1,'query':{'group_by':'type'}", "is not seen"},
    {N "'metric':'failure_rate','above':0.1,'query':{'group_by':'failure_reason'}", "always 100%"},
    {FAILED ",'query':{'failure_reason':'timeout'}", "query.failure_reason: takes step_failed"},
    {FAILED ",'query':{'type':[]}", "would match nothing"},
    {FAILED ",'query':{'since':'2030-01-01T00:00:00Z'}", "query.since: has no place"},
    {FAILED ",'query':{'subject':'a'}", "subject"},
    {FAILED ",'over':'90s'", "over: must be whole minutes"},
    {FAILED ",'over':'49h'", "at most 2d"},
    {FAILED ",'for':'30s'", "for: must be whole minutes"},
    {FAILED ",'min_count':3", "only for rates and durations"},
    {N "'signal':'backlog','of':'open_runs','subject':'a','above':1", "only for a backlog of comm"},
    {N "'signal':'no_worker','above':1", "above"},
    {LATE ",'by':'7am'", "by: must be a time of day"},
    {LATE ",'by':'07:00','days':'weekdays'", "days: must be days of the week"},
    {LATE ",'by':'07:00','time_zone':'Mars'", "time_zone"},
    {"'signal':'no_worker','notify':[{'webhook':'https://example.invalid/x'}]", "only place for"},
    {"'signal':'no_worker','notify':[{'subject':'https://example.invalid/x'}]", "not a URL"},
    {"'signal':'no_worker','notify':[{'url':'x'}]", "url"},
    {"'signal':'no_worker','notify':[{}]", "either `subject` or `webhook`"},
    {"'signal':'no_worker','notify':[{'subject':'a b'}]", "literal subject"},
    {"'signal':'no_worker','notify':[{'subject':'workflow.v1.start'}]", "must not be under"},
    {"'signal':'no_worker','notify':[{'subject':'alerts.v1.rules.put'}]", "server's own"},
    {"'signal':'no_worker','notify':[{'subject':'a'},{'subject':'a'}]", "twice"},
};

TEST_ROUNDS(a_faulty_rule_is_refused_with_its_cause, G_N_ELEMENTS(faults))
{
    SC_ARENA(arena);
    struct rule rule;
    struct sc_error error;
    ck_assert(!rule_parse(sc_span_of(json("{'name':'r',%s}", faults[_i].members)), &arena, &rule,
                          &error));
    assert_contains(error.message, faults[_i].words);
}

static const char *condition_of(const char *text)
{
    SC_ARENA(arena);
    struct rule rule;
    struct sc_error error;
    ck_assert_msg(rule_parse(sc_span_of(text), &arena, &rule, &error), "%s", error.message);
    return textf("%s", condition_in_words(&rule, &arena));
}

TEST(the_manuals_rules_mean_what_it_says)
{
    static const char *const examples[][2] = {
        {"stats", "failure_rate of runs (type=order, exclude_failure_reason=cancelled) over 15m is "
                  "above 5%"},
        {"slow", "p99 duration of steps over 15m is above 30s in any subject, for 5m"},
        {"backlog", "the backlog of commands on any subject is above 500"},
        {"no-worker", "commands on any subject find no worker, for 2m"},
        {"late", "the report risk for the previous working day has not completed by 07:00 "
                 "Europe/London on mon-fri, but for holidays of uk"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)
        ck_assert_str_eq(condition_of(doc_block(PAGE, examples[i][0])), examples[i][1]);
}

TEST(the_manual_lists_every_word_and_subject)
{
    assert_table_lists_words(PAGE, "states", &sc_alert_states);
    assert_table_lists_words(PAGE, "events", &sc_notice_events);
    assert_table_lists_words(PAGE, "deliveries", &sc_notice_states);
    assert_table_lists(PAGE, "subjects", header_texts("proto/alerts.h", "SC_ALERT_SUBJECT_", ""));
}
