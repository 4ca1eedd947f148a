#include "engine/core/template.h"

#include <glib.h>

#include "engine/core/memory.h"

static const char *const root_words[] = {
    [POINTER_REQUEST] = "request",
    [POINTER_ALL_RESULTS] = "results",
    [POINTER_ITEM] = "item",
    [POINTER_INDEX] = "index",
};
static const struct sc_vocabulary roots = SC_VOCABULARY(root_words);

static bool looks_like_pointer(const char *text)
{
    return g_str_has_prefix(text, "$/") || g_str_has_prefix(text, "$?/");
}

/* Takes the first token of pointer->rest. */
static const char *take_token(struct pointer *pointer, struct sc_arena *arena)
{
    struct sc_span token = {pointer->rest + 1, strcspn(pointer->rest + 1, "/")};
    pointer->rest = token.text + token.length;
    return sc_arena_copy(arena, token);
}

struct pointer *pointer_parse(const char *text, const struct sc_reader *reader, const char *member)
{
    if (!looks_like_pointer(text) || !sc_json_pointer_valid(strchr(text, '/'))) {
        sc_reader_refuse(reader, member, SC_CODE_INVALID,
                         "\"%.200s\" is not a pointer such as $/request/items (within a name, "
                         "write ~0 for ~ and ~1 for /)",
                         text);
        return NULL;
    }
    struct pointer *pointer = arena_new(reader->arena, sizeof *pointer);
    *pointer =
        (struct pointer){.text = text, .optional = text[1] == '?', .rest = strchr(text, '/')};
    int root = sc_word_value(&roots, take_token(pointer, reader->arena));
    if (root < 0 || (root == POINTER_INDEX && *pointer->rest)) {
        sc_reader_refuse(reader, member, SC_CODE_INVALID,
                         "\"%.200s\" must begin with $/request or $/results, or under for_each "
                         "with $/item, or be $/index (write $$ for a literal $)",
                         text);
        return NULL;
    }
    pointer->root = (enum pointer_root)root;
    if (pointer->root == POINTER_ALL_RESULTS && *pointer->rest) {
        pointer->root = POINTER_RESULT;
        pointer->result = take_token(pointer, reader->arena);
    }
    return pointer;
}

struct cutter {
    const struct sc_reader *reader;
    const char *member;
    const char *uncut; /* where the text that is in no piece yet begins */
    GArray *pieces;
};

static void cut(struct cutter *cutter, struct sc_span out, const struct pointer *pointer)
{
    struct piece piece = {{cutter->uncut, (size_t)(out.text - cutter->uncut)}, pointer};
    g_array_append_val(cutter->pieces, piece);
    cutter->uncut = out.text + out.length;
}

/* How many bytes spell a $ there, or 0: some encoders escape it. */
static size_t dollar_length(const char *text)
{
    if (text[0] == '$')
        return 1;
    return strncmp(text, "\\u0024", 6) == 0 ? 6 : 0;
}

static void cut_string(struct cutter *cutter, struct sc_span string)
{
    struct sc_span dollar = {string.text + 1, dollar_length(string.text + 1)};
    if (dollar.length == 0)
        return;
    if (dollar_length(dollar.text + dollar.length) > 0) {
        cut(cutter, dollar, NULL);
        return;
    }
    const char *text = sc_reader_text_of(cutter->reader, cutter->member, string, NULL);
    if (text && looks_like_pointer(text))
        cut(cutter, string, pointer_parse(text, cutter->reader, cutter->member));
}

static void cut_value(struct cutter *cutter, struct sc_span value)
{
    enum sc_json_kind kind = sc_json_kind(value);
    if (kind == SC_JSON_STRING)
        cut_string(cutter, value);
    if (kind != SC_JSON_ARRAY && kind != SC_JSON_OBJECT)
        return;
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk);)
        cut_value(cutter, walk.value);
}

struct input_template *template_parse(struct sc_span json, const struct sc_reader *reader,
                                      const char *member)
{
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct piece));
    struct cutter cutter = {reader, member, json.text, pieces};
    cut_value(&cutter, json);
    cut(&cutter, (struct sc_span){json.text + json.length, 0}, NULL);

    size_t bytes = pieces->len * sizeof(struct piece);
    struct input_template *input = arena_new(reader->arena, sizeof *input + bytes);
    input->count = pieces->len;
    memcpy(input->pieces, pieces->data, bytes);
    return input;
}
