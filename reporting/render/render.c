#include "reporting/render/render.h"

#include <errno.h>
#include <stdio.h>

#include "reporting/render/writers.h"

enum { PIECE_BYTES = 64 * 1024 };

static const char *const format_words[] = {"csv", "json", "xlsx", "html"};
const struct sc_vocabulary file_formats = SC_VOCABULARY(format_words);

static struct rendition rendition_of(struct document *document, const char *stem,
                                     enum file_format format, size_t table, int64_t rows)
{
    /* REPORT.json is what people call the definition, which this must not replace. */
    const char *name = sc_arena_printf(&document->arena, "%s.%s%s", stem,
                                       format == FILE_JSON ? "results." : "", format_words[format]);
    return (struct rendition){name, format, table, rows};
}

const struct rendition *document_renditions(struct document *document, unsigned formats)
{
    size_t most = document->table_count + G_N_ELEMENTS(format_words);
    struct rendition *all = sc_arena_alloc(&document->arena, most * sizeof *all), *next = all;
    int64_t rows = 0;
    for (size_t i = 0; i < document->table_count; i++) {
        const struct doc_table *table = &document->tables[i];
        rows += table->row_count;
        if (formats & FORMAT_BIT(FILE_CSV))
            *next++ = rendition_of(document, table->name, FILE_CSV, i, table->row_count);
    }
    for (enum file_format format = FILE_JSON; format <= FILE_HTML; format++) {
        if (formats & FORMAT_BIT(format))
            *next++ = rendition_of(document, document->name, format, 0, rows);
    }
    return all;
}

static bool sink_empty(struct sink *sink, struct sc_error *error)
{
    bool taken = sink->take(sink->taker, (struct sc_span){sink->text->str, sink->text->len}, error);
    g_string_truncate(sink->text, 0);
    return taken;
}

bool sink_pass(struct sink *sink, struct sc_error *error)
{
    return sink->text->len < PIECE_BYTES || sink_empty(sink, error);
}

bool render_in_pieces(struct document *document, const struct rendition *rendition,
                      piece_taker *take, void *taker, struct sc_error *error)
{
    g_assert(rendition->format != FILE_XLSX);
    g_autoptr(GString) text = g_string_new(NULL);
    struct sink sink = {text, take, taker};
    bool written;
    if (rendition->format == FILE_CSV)
        written = write_csv(document, &document->tables[rendition->table], &sink, error);
    else if (rendition->format == FILE_JSON)
        written = write_json(document, &sink, error);
    else
        written = write_html(document, &sink, error);
    return written && sink_empty(&sink, error);
}

struct open_file {
    FILE *stream;
    const char *name;
};

static bool fail_to_write(const char *name, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write %s: %s", name, g_strerror(errno));
}

static bool write_piece(void *context, struct sc_span piece, struct sc_error *error)
{
    const struct open_file *file = context;
    return fwrite(piece.text, 1, piece.length, file->stream) == piece.length ||
           fail_to_write(file->name, error);
}

bool render_to_file(struct document *document, const struct rendition *rendition, const char *path,
                    struct sc_error *error)
{
    if (rendition->format == FILE_XLSX)
        return write_xlsx(document, path, error);
    struct open_file file = {fopen(path, "we"), rendition->name};
    if (!file.stream)
        return fail_to_write(file.name, error);
    bool written = render_in_pieces(document, rendition, write_piece, &file, error);
    return fclose(file.stream) == 0 ? written : written && fail_to_write(file.name, error);
}
