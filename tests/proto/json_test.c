#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/buffer.h"
#include "tests/support/json.h"

static bool is_valid(struct sc_span text, struct sc_error *error)
{
    /* An exact copy, so that the sanitizer sees a read past the end. */
    g_autofree char *copy = g_memdup2(text.text, text.length);
    return sc_payload_validate(&(struct sc_span){copy, text.length}, error);
}

TEST(the_grammar_is_taken_whole)
{
    const char *const good[] = {"0",
                                "-0",
                                "1e999",
                                "0.10",
                                "-1.5E+10",
                                "\"\"",
                                "[]",
                                "{}",
                                "null",
                                " \t\r\n[1 , {\"a\" : false}] ",
                                "\"a\\u0000b\"",
                                "\"\\ud800\"",
                                "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"",
                                "\"é€😀\x7f\"",
                                "{\"\":1,\"\":2}"};
    struct sc_error error;
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++)
        ck_assert_msg(is_valid(sc_span_of(good[i]), &error), "%s: %s", good[i], error.message);
}

TEST(what_lenient_parsers_take_is_refused)
{
    const char *const bad[] = {"",
                               " ",
                               "01",
                               "1.",
                               ".5",
                               "+1",
                               "-",
                               "1e",
                               "NaN",
                               "tru",
                               "nulll",
                               "[1,]",
                               "[,]",
                               "{\"a\"}",
                               "{\"a\":1,}",
                               "{a:1}",
                               "'a'",
                               "\"a",
                               "\"\\",
                               "\"\\x\"",
                               "\"\\uZZZZ\"",
                               "\"\\u12\"",
                               "\"\t\"",
                               "1 2",
                               "[1]]",
                               "[1",
                               "\xef\xbb\xbf{}",
                               "\"\xc0\x80\"",
                               "\"\xed\xa0\x80\"",
                               "\"\xe2\x82\"",
                               "\"\xf4\x90\x80\x80\"",
                               "\"\xff\"",
                               "\"\x80\""};
    struct sc_error error;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        ck_assert_msg(!is_valid(sc_span_of(bad[i]), &error), "took %s", bad[i]);
        ck_assert_int_eq(error.code, SC_CODE_INVALID);
    }
    ck_assert(!is_valid(SC_LITERAL("1\0"), &error));
}

TEST(a_fault_is_placed_by_line_and_column)
{
    struct sc_error error;
    ck_assert(!is_valid(SC_LITERAL("{\n  \"a\": 1\n  \"b\": 2\n}"), &error));
    ck_assert_str_eq(error.message, "not JSON: expected ',' or '}' at line 3, column 3");
}

static struct sc_span nested(size_t levels)
{
    return sc_span_of(textf("%s%s", keep(g_strnfill(levels, '[')), keep(g_strnfill(levels, ']'))));
}

static struct sc_span string_of(size_t bytes)
{
    return sc_span_of(textf("\"%s\"", keep(g_strnfill(bytes - 2, 'x'))));
}

TEST(a_payload_may_reach_its_limits_and_no_further)
{
    struct sc_error error;
    ck_assert(is_valid(nested(SC_PAYLOAD_DEPTH_MAX), &error));
    ck_assert(is_valid(string_of(SC_PAYLOAD_BYTES_MAX), &error));
    const struct sc_span past[] = {nested(SC_PAYLOAD_DEPTH_MAX + 1), nested(500000),
                                   string_of(SC_PAYLOAD_BYTES_MAX + 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(past); i++) {
        ck_assert(!is_valid(past[i], &error));
        ck_assert_int_eq(error.code, SC_CODE_TOO_LARGE);
    }
}

static const char *const followed[][2] = {
    {"/n", "9007199254740993"},
    {"/list/0", "0.10"},
    {"/list/1/]", "\"}\\\\\""},
    {"/a~1b~0", "1"},
    {"/é😀", "2"},
    {"/", "3"},
    {"/7", "4"},
    {"/list/2", NULL},
    {"/list/01", NULL},
    {"/list/-", NULL},
    {"/list/", NULL},
    {"/n/0", NULL},
    {"/nul", NULL},
    {"/N", NULL},
};

TEST_ROUNDS(a_pointer_finds_the_text_as_written, G_N_ELEMENTS(followed))
{
    const char *text = json("{ 'n':9007199254740993 ,'list':[0.10,{']':'}\\\\'}], 'a/b~':1,"
                            "'\\u00e9\\ud83d\\ude00':2,'':3,'7':4,'nul\\u0000':5}");
    ck_assert_pstr_eq(json_at(text, followed[_i][0]), followed[_i][1]);
}

static bool equal(const char *a, const char *b)
{
    return sc_json_equal(sc_span_of(json("%s", a)), sc_span_of(json("%s", b)));
}

TEST(space_order_and_escapes_are_no_difference)
{
    ck_assert(
        equal("{'a':[1, 2],'b':{'x':'A','y':null}}", "{ 'b':{'y':null,'x':'\\u0041'},'a':[1,2]}"));
    ck_assert(equal("{ }", "{}"));
    ck_assert(!equal("[1,2]", "[2,1]"));
    ck_assert(!equal("[1]", "[1,1]"));
    ck_assert(!equal("9007199254740993", "9007199254740992"));
    ck_assert(!equal("'a\\u0000b'", "'a\\u0000c'"));
    ck_assert(!equal("{'a':1,'a':2}", "{'a':2,'a':1}"));
    ck_assert(!equal("{'a':1}", "{'a':1,'b':1}"));
}

TEST(text_that_c_cannot_hold_is_not_cut_short)
{
    SC_ARENA(arena);
    ck_assert_str_eq(sc_json_text(SC_LITERAL("\"a\\n\\u20AC\\ud83d\\ude00\""), &arena), "a\n€😀");
    ck_assert_ptr_null(sc_json_text(SC_LITERAL("\"a\\u0000b\""), &arena));
    ck_assert_ptr_null(sc_json_text(SC_LITERAL("\"\\ud83dx\""), &arena));
}

TEST(an_integer_is_exact_or_refused)
{
    int64_t value = 0;
    ck_assert(sc_json_integer(SC_LITERAL("-9223372036854775808"), &value) && value == INT64_MIN);
    ck_assert(!sc_json_integer(SC_LITERAL("9223372036854775808"), &value));
    ck_assert(!sc_json_integer(SC_LITERAL("1.0"), &value));
    ck_assert(!sc_json_integer(SC_LITERAL("1e3"), &value));
}

TEST(any_bytes_become_a_valid_string)
{
    SC_BUFFER(buffer);
    sc_buffer_add_string(&buffer, "\"\\\n\xffé");
    ck_assert_str_eq(buffer.text, "\"\\\"\\\\\\u000a\\ufffdé\"");
}

/* Everything that the scanner takes, cJSON takes too, and they see the same shape. */
static void assert_same_shape(struct sc_span value, const cJSON *parsed)
{
    enum sc_json_kind kind = sc_json_kind(value);
    ck_assert_int_eq(kind == SC_JSON_ARRAY, cJSON_IsArray(parsed));
    ck_assert_int_eq(kind == SC_JSON_OBJECT, cJSON_IsObject(parsed));
    ck_assert_int_eq(kind == SC_JSON_NUMBER, cJSON_IsNumber(parsed));
    if (kind == SC_JSON_STRING)
        ck_assert(sc_json_string_is(value, parsed->valuestring));
    if (kind != SC_JSON_ARRAY && kind != SC_JSON_OBJECT)
        return;
    const cJSON *child = parsed->child;
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk); child = child->next) {
        ck_assert_ptr_nonnull(child);
        assert_same_shape(walk.value, child);
    }
    ck_assert_ptr_null(child);
}

TEST(damaged_text_is_refused_or_read_as_cjson_reads_it)
{
    static const char alphabet[] = "{}[]\",:\\ 019-.etn\xc3\xa9";
    const char *seed = json("{'a':[1,-2.5e3,true,null,{'b':'x\\\\\\'é'}],'c':{},'d':[[],'\\n']}");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int taken = 0;
    for (int round = 0; round < 8000; round++) {
        size_t length = strlen(seed);
        g_autofree char *text = g_memdup2(seed, length);
        for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--)
            text[g_rand_int(random) % length] =
                alphabet[g_rand_int(random) % (sizeof alphabet - 1)];
        struct sc_span value = {text, length};
        struct sc_error error;
        if (!sc_payload_validate(&value, &error))
            continue;
        taken++;
        cJSON *parsed = cJSON_ParseWithLength(text, length);
        ck_assert_msg(parsed, "took %.*s", (int)length, text);
        assert_same_shape(value, parsed);
        cJSON_Delete(parsed);
    }
    ck_assert_int_gt(taken, 300);
}

static const struct {
    const char *a, *b;
    bool same;
} values[] = {
    {"1", "1.0", true},        {"100", "1e2", true},
    {"0.010", "1E-2", true},   {"-0", "0.0e9", true},
    {"10.5", "1.05e+1", true}, {"[1.0]", "[1]", true},
    {"1", "-1", false},        {"1", "10", false},
    {"1.5", "1.55", false},    {"9007199254740993", "9007199254740992", false},
    {"1e400", "2e400", false},
};

TEST_ROUNDS(numbers_are_equivalent_by_their_exact_value, G_N_ELEMENTS(values))
{
    struct sc_span a = sc_span_of(values[_i].a), b = sc_span_of(values[_i].b);
    ck_assert(sc_json_equivalent(a, b) == values[_i].same);
    ck_assert(sc_json_equivalent(b, a) == values[_i].same);
}

/* Strings are scanned eight bytes at a time. */
TEST(a_byte_is_judged_alike_wherever_it_stands_in_a_string)
{
    struct sc_error error;
    for (int byte = 1; byte < 256; byte++) {
        bool plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
        for (size_t at = 1; at < 20; at++) {
            char string[] = "\"xxxxxxxxxxxxxxxxxxxx\"";
            string[at] = (char)byte;
            ck_assert(is_valid(sc_span_of(string), &error) == plain);

            SC_BUFFER(written);
            sc_buffer_add_string(&written, string + 1);
            ck_assert(is_valid(sc_buffer_span(&written), &error));
            ck_assert((written.text[at] == '\\') == (!plain || byte == 0x7f));
        }
    }
}

TEST(printed_text_is_whole_wherever_the_buffer_has_to_grow)
{
    for (int width = 1; width < 600; width++) {
        SC_BUFFER(buffer);
        sc_buffer_printf(&buffer, "%*d", width, 1);
        sc_buffer_printf(&buffer, "%*d", width, 2);
        ck_assert_str_eq(buffer.text, textf("%*d%*d", width, 1, width, 2));
        ck_assert_uint_eq(buffer.length, 2 * (size_t)width);
    }
}
