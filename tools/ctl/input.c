#include "tools/ctl/input.h"

#include <errno.h>
#include <stdio.h>

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/json.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { FILE_MIB_MAX = 8, COUNT_MAX = 100000 };

static bool read_stream(FILE *stream, GString *content, struct sc_error *error)
{
    char block[BUFSIZ];
    for (size_t length; (length = fread(block, 1, sizeof block, stream)) > 0;) {
        g_string_append_len(content, block, (gssize)length);
        if (content->len > FILE_MIB_MAX * 1024 * 1024)
            return sc_fail(error, SC_CODE_TOO_LARGE,
                           "larger than %d MiB, so neither a definition nor a request",
                           FILE_MIB_MAX);
    }
    return !ferror(stream) || sc_fail(error, SC_CODE_INVALID, "%s", strerror(errno));
}

static bool read_content(const char *path, GString *content, struct sc_error *error)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, content, error) || sc_fail_within(error, "standard input");
    FILE *file = fopen(path, "re");
    if (!file)
        return sc_fail(error, SC_CODE_INVALID, "cannot read %s: %s", path, strerror(errno));
    bool read = read_stream(file, content, error);
    fclose(file);
    return read || sc_fail_within(error, "%s", path);
}

bool check_json(struct sc_span *text, struct sc_error *error)
{
    bool is_utf8 = g_utf8_validate_len(text->text, text->length, NULL);
    return sc_json_validate(text, SC_MESSAGE_DEPTH_MAX, error) ||
           sc_fail(error, error->code, "%s%s", error->message, is_utf8 ? "" : "; save it as UTF-8");
}

struct sc_span read_text_file(const char *path, struct sc_arena *arena, struct sc_error *error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    if (!read_content(path, content, error))
        return SC_NO_SPAN;
    size_t skipped = g_str_has_prefix(content->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    struct sc_span text = {content->str + skipped, content->len - skipped};
    return (struct sc_span){sc_arena_copy(arena, text), text.length};
}

struct sc_span read_json_file(const char *path, struct sc_arena *arena, struct sc_error *error)
{
    struct sc_span text = read_text_file(path, arena, error);
    if (!text.text)
        return SC_NO_SPAN;
    if (check_json(&text, error))
        return sc_span_of(sc_arena_copy(arena, text));
    sc_error_prefix(error, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
    return SC_NO_SPAN;
}

bool names_a_file(const char *operand)
{
    return strcmp(operand, "-") == 0 ||
           (g_file_test(operand, G_FILE_TEST_EXISTS) && !g_file_test(operand, G_FILE_TEST_IS_DIR));
}

const char *range_fault(const char *text, int least, int most)
{
    static char fault[64];
    g_snprintf(fault, sizeof fault, "must be a whole number from %d to %d", least, most);
    return g_ascii_string_to_signed(text, 10, least, most, NULL, NULL) ? NULL : fault;
}

const char *count_fault(const char *text)
{
    return range_fault(text, 1, COUNT_MAX);
}

int64_t flag_count(const struct ctl *ctl, const char *name, int64_t fallback)
{
    const char *text = ctl_flag(ctl, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : fallback;
}

const char *duration_fault(const char *text)
{
    int64_t duration_ns;
    return sc_duration_parse(text, &duration_ns) && duration_ns > 0
               ? NULL
               : "must be a duration such as 250ms, 30s, 5m, 2h or 7d";
}

int64_t flag_duration(const struct ctl *ctl, const char *name, int64_t fallback_ns)
{
    const char *text = ctl_flag(ctl, name);
    int64_t duration_ns;
    return text && sc_duration_parse(text, &duration_ns) ? duration_ns : fallback_ns;
}

const char *word_fault(const struct sc_vocabulary *vocabulary, const char *text)
{
    static char rule[sizeof "must be " + sizeof(struct sc_word_list)];
    snprintf(rule, sizeof rule, "must be %s", sc_word_list(vocabulary).text);
    return sc_word_value(vocabulary, text) >= 0 ? NULL : rule;
}

const char *label_fault(const char *text)
{
    return *text != '=' && strchr(text, '=') ? NULL : "must be KEY=VALUE";
}

const char *parameter_fault(const char *text)
{
    return label_fault(text) ? "must be NAME=VALUE" : NULL;
}

void add_labels(const struct ctl *ctl, cJSON *body)
{
    add_pairs(ctl, "label", body, "labels");
}

void add_pairs(const struct ctl *ctl, const char *flag, cJSON *body, const char *member)
{
    const GPtrArray *given = ctl_flag_values(ctl, flag);
    cJSON *pairs = given ? cJSON_AddObjectToObject(body, member) : NULL;
    for (unsigned i = 0; given && i < given->len; i++) {
        g_auto(GStrv) parts = g_strsplit(given->pdata[i], "=", 2);
        sc_add_text(pairs, parts[0], parts[1]);
    }
}
