#include "proto/reader.h"
#include "tests/support/json.h"

static const char *fault_in(const char *text)
{
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_reader reader, retry;
    sc_reader_open(&reader, sc_span_of(json("%s", text)), &arena, &error);
    sc_read_text(&reader, "type", SC_REQUIRED, sc_name_fault);
    sc_read_word(&reader, "outcome", SC_OPTIONAL, &sc_outcomes, 0);
    sc_reader_enter(&retry, &reader, sc_read_value(&reader, "retry", SC_OPTIONAL, SC_JSON_OBJECT),
                    "retry");
    sc_read_integer(&retry, "attempts", 1, 9, 1);
    sc_read_duration(&retry, "backoff", 0, 0);
    sc_reader_finish(&retry);
    return sc_reader_finish(&reader) ? "" : textf("%s", error.message);
}

static const char *const faults[][2] = {
    {"{'type':'t','outcome':null,'retry':{'attempts':9}}", ""},
    {"", "type: is required"},
    {"[]", "the body: must be an object, not []"},
    {"{'tpye':'t'}", "unknown member \"tpye\" (expected type, outcome or retry)"},
    {"{'type':'t','type':'u'}", "member \"type\" is given twice"},
    {"{'type':7}", "type: must be a string, not 7"},
    {"{'type':'a b'}", "type: must be 1 to 64 of A-Z a-z 0-9 _ -; it is \"a b\""},
    {"{'type':'t\\u0000x'}",
     "type: must be text with no NUL and no half of a surrogate pair, not \"t\\u0000x\""},
    {"{'type':'t','retry':{'attempts':1.5}}",
     "retry.attempts: must be a whole number from 1 to 9, not 1.5"},
    {"{'type':'t','retry':{'tries':1}}",
     "retry: unknown member \"tries\" (expected attempts or backoff)"},
    {"{'type':'t','outcome':'done'}",
     "outcome: must be completed, completed_with_warnings, failed, accepted or busy, not \"done\""},
};

TEST_ROUNDS(a_fault_names_its_member, G_N_ELEMENTS(faults))
{
    ck_assert_str_eq(fault_in(faults[_i][0]), faults[_i][1]);
}

TEST(an_unknown_member_is_found_in_an_object_of_any_size)
{
    g_autoptr(GString) text = g_string_new("{'type':'t'");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(text, ",'m%d':0", i);
    assert_contains(fault_in(textf("%s}", text->str)), "unknown member \"m0\"");
}
