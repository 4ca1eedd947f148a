#include "reporting/deliver/targets.h"

#include "reporting/overrides.h"
#include "reporting/render/render.h"

enum { DIGEST_CHARACTERS = 12 };

static const char *folder_fault(const char *text)
{
    const char *fault = sc_id_fault(text);
    if (fault || strcmp(text, ".") == 0)
        return fault;
    if (g_regex_match_simple("^/|(^|/)\\.|//|\\\\", text, 0, 0))
        return "must be a path below the server's deliveries folder, such as \"risk/daily\", with "
               "no part that begins with a dot";
    if (g_regex_match_simple("[{}]|_\\d{4}-\\d\\d-\\d\\d", text, 0, 0))
        return "must have no {…} and no _YYYY-MM-DD, since each delivery gets its own folder "
               "REPORT_DATE in it";
    return NULL;
}

static unsigned read_formats(struct sc_reader *reader)
{
    struct sc_span words = sc_read_value(reader, "formats", SC_OPTIONAL, SC_JSON_ARRAY);
    if (!words.text)
        return FORMAT_BIT(FILE_CSV) | FORMAT_BIT(FILE_XLSX) | FORMAT_BIT(FILE_HTML);
    unsigned formats = 0;
    bool known = true;
    for (struct sc_json_walk word = sc_json_walk(words); known && sc_json_next(&word);) {
        int format = sc_word_value(&file_formats, sc_json_text(word.value, reader->arena));
        known = format >= 0;
        formats |= known ? FORMAT_BIT(format) : 0;
    }
    if (!known || !formats)
        sc_reader_refuse(reader, "formats", SC_CODE_INVALID, "must list one or more of %s",
                         sc_word_list(&file_formats).text);
    return formats;
}

static void read_target(struct sc_reader *reader, struct targets *targets)
{
    struct target target;
    target.folder = sc_read_text(reader, "folder", SC_OPTIONAL, folder_fault);
    target.subject = sc_read_text(reader, "subject", SC_OPTIONAL, sc_outbound_subject_fault);
    target.formats = read_formats(reader);
    if (!sc_reader_finish(reader))
        return;
    if (!target.folder && !target.subject)
        sc_reader_refuse(reader, NULL, SC_CODE_INVALID, "must have a folder, a subject or both");
    if (target.folder && g_str_has_suffix(target.folder, "/"))
        target.folder = sc_arena_copy(reader->arena,
                                      (struct sc_span){target.folder, strlen(target.folder) - 1});
    for (size_t i = 0; target.folder && i < targets->count; i++) {
        if (g_strcmp0(targets->each[i].folder, target.folder) == 0)
            sc_reader_refuse(reader, "folder", SC_CODE_INVALID,
                             "is given twice, and one delivery would replace the other; list the "
                             "formats of both in one");
    }
    targets->each[targets->count++] = target;
}

struct targets targets_read(struct sc_reader *definition)
{
    struct targets targets = {0};
    struct sc_span value = sc_read_any(definition, "deliver");
    struct sc_reader reader;
    if (!value.text || sc_json_kind(value) == SC_JSON_NULL)
        return targets;
    if (sc_json_kind(value) != SC_JSON_ARRAY) {
        sc_reader_enter(&reader, definition, value, "deliver");
        read_target(&reader, &targets);
    } else if (sc_json_count(value) > TARGETS_MAX) {
        sc_reader_refuse(definition, "deliver", SC_CODE_TOO_LARGE, "must list at most %d",
                         TARGETS_MAX);
    } else {
        for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk);) {
            sc_reader_enter(&reader, definition, walk.value, "deliver[%zu]", targets.count);
            read_target(&reader, &targets);
        }
    }
    return targets;
}

char *target_place(const char *folder, const char *report, const char *as_of, const char *overrides)
{
    bool at_top = strcmp(folder, ".") == 0, is_usual = strcmp(overrides, NO_OVERRIDES) == 0;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, overrides, -1);
    return g_strdup_printf("%s%s%s_%s%s%.*s", at_top ? "" : folder, at_top ? "" : "/", report,
                           as_of, is_usual ? "" : "_", is_usual ? 0 : DIGEST_CHARACTERS, digest);
}
