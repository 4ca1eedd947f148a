#include "reporting/sources/records.h"

#include <csv.h>
#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ENDS_QUOTED_CELL "\"\r\n" /* in a simple row, and so does a NUL */

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL };

struct records {
    file_t file;
    struct wanted wanted;
    struct csv_parser parser;
    char separator;
    bool ends_cell[UCHAR_MAX + 1]; /* for a simple row, by byte */

    char *window; /* a stretch of the file, followed by a NUL */
    int64_t window_offset;
    size_t window_length;
    struct place next, following_line;

    struct record record;
    bool complete;
    GString *text; /* the row's cells, end to end */
    struct sc_span *cells;
    size_t cell_capacity;
};

struct records *records_new(file_t file, struct wanted wanted)
{
    struct records *records = g_new0(struct records, 1);
    records->file = file;
    records->wanted = wanted;
    records->window = g_malloc0(FILE_CHUNK_BYTES + 1);
    records->text = g_string_new("");
    csv_init(&records->parser, STRICT);
    return records;
}

void records_free(struct records *records)
{
    csv_free(&records->parser);
    g_string_free(records->text, true);
    g_free(records->cells);
    g_free(records->window);
    g_free(records);
}

void records_seek(struct records *records, struct place place, char separator)
{
    csv_free(&records->parser);
    csv_init(&records->parser, STRICT);
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_blk_size(&records->parser, 16 * 1024);
    records->next = place;
    records->separator = separator;
    for (int byte = 0; byte <= UCHAR_MAX; byte++)
        records->ends_cell[byte] = byte == separator || strchr(ENDS_QUOTED_CELL, byte);
}

struct place records_following_line(const struct records *records)
{
    return records->following_line;
}

static size_t space_at(struct sc_span cell, bool at_end)
{
    static const struct sc_span wide[] = {
        {"\u00a0", 2}, {"\u2009", 3}, {"\u200b", 3},
        {"\u202f", 3}, {"\u3000", 3}, {BYTE_ORDER_MARK, 3},
    };
    if (cell.length == 0)
        return 0;
    unsigned char edge = (unsigned char)cell.text[at_end ? cell.length - 1 : 0];
    if (edge < 0x80)
        return edge == '\0' || g_ascii_isspace(edge);
    for (size_t i = 0; i < G_N_ELEMENTS(wide); i++) {
        size_t length = wide[i].length;
        if (cell.length >= length &&
            memcmp(cell.text + (at_end ? cell.length - length : 0), wide[i].text, length) == 0)
            return length;
    }
    return 0;
}

static bool is_ink(char byte)
{
    return (signed char)byte > ' ';
}

static struct sc_span trim_slowly(struct sc_span cell)
{
    for (size_t length; (length = space_at(cell, false));)
        cell = (struct sc_span){cell.text + length, cell.length - length};
    for (size_t length; (length = space_at(cell, true));)
        cell.length -= length;
    return cell;
}

struct sc_span cell_trim(struct sc_span cell)
{
    return cell.length > 0 && is_ink(cell.text[0]) && is_ink(cell.text[cell.length - 1])
               ? cell
               : trim_slowly(cell);
}

static inline struct sc_span add_cell(struct records *records, struct sc_span text)
{
    struct record *record = &records->record;
    if (record->count == records->cell_capacity) {
        records->cell_capacity = 2 * records->cell_capacity + 16;
        records->cells = g_renew(struct sc_span, records->cells, records->cell_capacity);
    }
    struct sc_span cell = cell_trim(text);
    if (cell.length > 0 && record->filled++ == 0)
        record->first_filled = record->count;
    record->cells = records->cells;
    return records->cells[record->count++] = cell;
}

static void end_cell(void *text, size_t length, void *context)
{
    struct records *records = context;
    struct sc_span cell = add_cell(records, (struct sc_span){text, length});
    g_string_append_len(records->text, cell.text, (gssize)cell.length);
}

static void end_row(int terminator G_GNUC_UNUSED, void *context)
{
    struct records *records = context;
    const char *text = records->text->str;
    for (size_t i = 0; i < records->record.count; i++) {
        records->cells[i].text = text;
        text += records->cells[i].length;
    }
    records->complete = true;
}

/* What lies ahead: a few bytes at least, unless the file ends sooner. */
static bool look_ahead(struct records *records, struct sc_span *ahead, struct sc_error *error)
{
    int64_t at = records->next.offset - records->window_offset;
    if (at < 0 || at + (int64_t)strlen(BYTE_ORDER_MARK) > (int64_t)records->window_length) {
        if (!still_wanted(records->wanted, error))
            return false;
        ssize_t length = TEMP_FAILURE_RETRY(
            pread(records->file, records->window, FILE_CHUNK_BYTES, records->next.offset));
        if (length < 0)
            return fail_errno(error, "read", "it");
        records->window[length] = '\0';
        records->window_offset = records->next.offset;
        records->window_length = (size_t)length;
        at = 0;
    }
    *ahead = (struct sc_span){records->window + at, records->window_length - (size_t)at};
    return true;
}

static bool refuse_quote(const struct records *records, const char *fault, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID,
                   "line %" PRId64 ", column %zu: a value begins with a quote %s; a quote inside "
                   "quotes is written twice",
                   records->record.place.line, records->record.count + 1, fault);
}

/* Strictly, or a stray quote would swallow the rows after it. But in a value that does not begin
 * with a quote, as in 12" pipe, one can do no harm. */
static bool parse(struct records *records, struct sc_span text, struct sc_error *error)
{
    struct csv_parser *parser = &records->parser;
    size_t done = 0;
    while ((done += csv_parse(parser, text.text + done, text.length - done, end_cell, end_row,
                              records)) < text.length) {
        if (csv_error(parser) != CSV_EPARSE)
            g_error("out of memory");
        if (parser->quoted)
            return refuse_quote(records, "and does not end with one", error);
        csv_set_opts(parser, CSV_REPALL_NL);
        done += csv_parse(parser, text.text + done, 1, end_cell, end_row, records);
        csv_set_opts(parser, STRICT);
    }
    return true;
}

/* Takes a line end, or else text up to one. */
static struct sc_span take(struct records *records, struct sc_span ahead)
{
    if (ahead.text[0] == '\r' || ahead.text[0] == '\n') {
        records->next.offset += ahead.text[0] == '\r' && ahead.text[1] == '\n' ? 2 : 1;
        if (records->next.line++ == records->record.place.line)
            records->following_line = records->next;
        return SC_LITERAL("\n");
    }
    /* A mark before an opening quote would hide it. Joined files have one at each join. */
    if (records->next.offset == records->record.place.offset &&
        strncmp(ahead.text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        records->next.offset += (int64_t)strlen(BYTE_ORDER_MARK);
        return SC_LITERAL("");
    }
    size_t length = 1 + strcspn(ahead.text + 1, "\r\n");
    records->next.offset += (int64_t)length;
    return (struct sc_span){ahead.text, length};
}

/* After a fault, reads on so that the following line is known. */
static void skip_line(struct records *records)
{
    struct sc_span ahead;
    struct sc_error ignored;
    while (records->next.line == records->record.place.line &&
           look_ahead(records, &ahead, &ignored) && ahead.length > 0)
        take(records, ahead);
}

/* Gives where the cells end, or NULL within quotes. */
static const char *split_simply(struct records *records, const char *at)
{
    for (;; at++) {
        bool quoted = *at == '"';
        const char *begin = at += quoted;
        if (quoted)
            at += strcspn(at, ENDS_QUOTED_CELL);
        while (!records->ends_cell[(unsigned char)*at])
            at++;
        add_cell(records, (struct sc_span){begin, (size_t)(at - begin)});
        if (quoted && *at++ != '"')
            return NULL;
        if (*at != records->separator || *at == '\0')
            return at;
    }
}

/* Nearly every row is simple: a line that lies in the window and is not blank, with no quotes but
 * those around whole cells. Its cells can stay where they are, which is several times as fast as to
 * have libcsv copy them. */
static bool read_simple_row(struct records *records)
{
    int64_t at = records->next.offset - records->window_offset;
    if (at < 0 || at >= (int64_t)records->window_length)
        return false;
    const char *begin = records->window + at, *end = split_simply(records, begin);
    if (!end || records->record.filled == 0 || !(*end == '\n' || (*end == '\r' && end[1]))) {
        records->record = (struct record){.place = records->next};
        return false;
    }
    records->next.offset += end - begin;
    take(records, (struct sc_span){end, 1});
    return true;
}

static bool read_row(struct records *records, struct sc_error *error)
{
    while (!records->complete) {
        struct sc_span ahead;
        if (!look_ahead(records, &ahead, error))
            return false;
        if (ahead.length == 0)
            return csv_fini(&records->parser, end_cell, end_row, records) == 0 ||
                   refuse_quote(records, "that is never closed", error);
        if (!parse(records, take(records, ahead), error)) {
            skip_line(records);
            return false;
        }
        if (records->next.offset - records->record.place.offset > RECORD_BYTES_MAX)
            return sc_fail(error, SC_CODE_TOO_LARGE,
                           "line %" PRId64 ": the row is longer than the limit of %d MiB%s",
                           records->record.place.line, RECORD_BYTES_MAX >> 20,
                           records->parser.quoted ? "; is a quote left open?" : "");
    }
    return true;
}

const struct record *records_next(struct records *records, struct sc_error *error)
{
    error->code = SC_CODE_NONE;
    records->record = (struct record){.place = records->next};
    records->following_line = (struct place){INT64_MAX / 2, records->next.line + 1};
    if (read_simple_row(records))
        return &records->record;
    records->complete = false;
    g_string_truncate(records->text, 0);
    return read_row(records, error) && records->complete ? &records->record : NULL;
}
