#include "reporting/sources/header.h"

#include <inttypes.h>

#include "reporting/sources/label.h"

enum { LINES_MAX = 1000, NAMES_SHOWN_MAX = 8, NAME_BYTES_MAX = 1024 };
#define ABSENT SIZE_MAX

/* Two ways to match a name, the closer first: a file may have both "Weight" and "Weight (%)". */
enum { BY_SPELLING, BY_SQL_NAME, MATCH_KINDS };

struct search {
    const struct source *source;
    const char **names; /* that a header must have */
    size_t count;
    GHashTable *places[MATCH_KINDS]; /* in `names`, by key */
    bool saw_other_encoding;
};

struct candidate {
    struct header header;
    size_t found;
    const char *doubled;
    bool has_other_encoding;
};

void header_clear(struct header *header)
{
    g_strfreev(header->cells);
    g_free(header->positions);
    *header = (struct header){0};
}

static char *key_of(const char *name, int kind)
{
    g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    if (kind == BY_SQL_NAME)
        return source_sql_name(folded);
    GString *key = g_string_new("");
    for (const char *at = folded; *at; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(key, *at);
    }
    return g_string_free(key, false);
}

static void match_cells(const struct search *search, int kind, struct candidate *candidate)
{
    struct header *header = &candidate->header;
    g_autofree bool *matched_now = g_new0(bool, search->count);
    for (size_t i = 0; i < header->width; i++) {
        if (header->cells[i][0] == '\0')
            continue;
        g_autofree char *key = key_of(header->cells[i], kind);
        const char **name = g_hash_table_lookup(search->places[kind], key);
        if (!name)
            continue;
        ptrdiff_t index = name - search->names;
        if (matched_now[index]) {
            candidate->doubled = *name;
        } else if (header->positions[index] == ABSENT) {
            header->positions[index] = i;
            matched_now[index] = true;
            candidate->found++;
        }
    }
}

static struct candidate weigh(struct search *search, const struct record *record, char separator)
{
    struct candidate candidate = {.header = {record->place, separator, .count = record->count}};
    struct header *header = &candidate.header;
    header->cells = g_new0(char *, record->count + 1);
    for (size_t i = 0; i < record->count; i++) {
        struct sc_span cell = record->cells[i];
        candidate.has_other_encoding |= !g_utf8_validate_len(cell.text, cell.length, NULL);
        header->cells[i] = g_utf8_make_valid(cell.text, (gssize)MIN(cell.length, NAME_BYTES_MAX));
        if (cell.length > 0)
            header->width = i + 1;
    }
    search->saw_other_encoding |= candidate.has_other_encoding;
    header->positions = g_new(size_t, search->count);
    header->position_count = search->count;
    for (size_t i = 0; i < search->count; i++)
        header->positions[i] = ABSENT;
    for (int kind = 0; kind < MATCH_KINDS; kind++)
        match_cells(search, kind, &candidate);
    return candidate;
}

static void keep_nearer(struct candidate *best, struct candidate other)
{
    bool nearer = !best->header.cells || other.found > best->found ||
                  (other.found == best->found && other.header.width > best->header.width);
    header_clear(nearer ? &best->header : &other.header);
    if (nearer)
        *best = other;
}

static void list_name(GString *list, size_t index, const char *name)
{
    if (index < NAMES_SHOWN_MAX)
        g_string_append_printf(list, "%s\"%.40s\"", index ? ", " : "", name);
    else if (index == NAMES_SHOWN_MAX)
        g_string_append(list, ", …");
}

static bool refuse_missing(const struct search *search, const struct header *nearest,
                           struct sc_error *error)
{
    if (!nearest->cells)
        return sc_fail(error, SC_CODE_INVALID, "the file is empty, or has no row that is CSV");
    g_autoptr(GString) missing = g_string_new("");
    for (size_t i = 0, listed = 0; i < search->count; i++) {
        if (nearest->positions[i] == ABSENT)
            list_name(missing, listed++, search->names[i]);
    }
    g_autofree char *row = g_strjoinv(", ", nearest->cells);
    if (!nearest->separator)
        return sc_fail(error, SC_CODE_INVALID, "its columns lack %s, and are: %.400s", missing->str,
                       row);
    return sc_fail(error, SC_CODE_INVALID,
                   "no row holds all the declared columns; the nearest is line %" PRId64
                   ", which lacks %s and has: %.400s%s",
                   nearest->place.line, missing->str, row,
                   search->saw_other_encoding
                       ? ". The file is not UTF-8: save it as CSV in UTF-8, or give the source an "
                         "\"encoding\" such as windows-1252 or utf-16"
                       : "");
}

/* Each line is tried afresh with each separator, so a title need not be well-formed CSV. */
static bool search_lines(struct search *search, struct records *records, struct candidate *best,
                         struct sc_error *error)
{
    for (struct place place = FILE_START;
         place.line <= LINES_MAX && place.offset <= RECORD_BYTES_MAX && best->found < search->count;
         place = records_following_line(records)) {
        for (const char *separator = SEPARATORS; *separator; separator++) {
            records_seek(records, place, *separator);
            const struct record *record = records_next(records, error);
            if (record && record->filled > 0)
                keep_nearer(best, weigh(search, record, *separator));
            else if (!record && error->code != SC_CODE_INVALID)
                return error->code == SC_CODE_NONE;
        }
    }
    return true;
}

static struct search search_for(const struct source *source)
{
    const char *const *headings = source->unpivot ? source->unpivot->headings : NULL;
    struct search search = {source, .count = source->column_count +
                                             (headings ? g_strv_length((char **)headings) : 0)};
    search.names = g_new(const char *, search.count);
    for (size_t i = 0; i < search.count; i++)
        search.names[i] = headings && i >= source->column_count ? headings[i - source->column_count]
                                                                : source->columns[i].name;
    for (int kind = 0; kind < MATCH_KINDS; kind++) {
        search.places[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t i = 0; i < search.count; i++)
            g_hash_table_insert(search.places[kind], key_of(search.names[i], kind),
                                &search.names[i]);
    }
    return search;
}

static void search_clear(struct search *search)
{
    for (int kind = 0; kind < MATCH_KINDS; kind++)
        g_hash_table_unref(search->places[kind]);
    g_free(search->names);
}

static bool refuse_doubled(const struct header *header, const char *name, struct sc_error *error)
{
    sc_error_set(error, SC_CODE_INVALID, "the header has \"%.80s\" twice; rename one of the two",
                 name);
    return header->separator && sc_fail_within(error, "line %" PRId64, header->place.line);
}

/* Adds the position of every named cell that is not declared. */
static bool unpivot_the_rest(struct header *header, struct sc_error *error)
{
    size_t declared = header->position_count;
    g_autofree bool *taken = g_new0(bool, header->width);
    for (size_t i = 0; i < declared; i++)
        taken[header->positions[i]] = true;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    header->positions = g_renew(size_t, header->positions, header->width);
    for (size_t i = 0; i < header->width; i++) {
        if (taken[i] || header->cells[i][0] == '\0')
            continue;
        if (!g_hash_table_add(seen, header->cells[i]))
            return refuse_doubled(header, header->cells[i], error);
        if (label_of(sc_span_of(header->cells[i])) >= SAYS_TOTAL)
            return sc_fail(error, SC_CODE_INVALID,
                           "the column \"%.80s\" may be the total of the others, which would count "
                           "twice; declare it, or list the headings in \"columns\" of \"unpivot\"",
                           header->cells[i]);
        header->positions[header->position_count++] = i;
    }
    return header->position_count > declared ||
           sc_fail(error, SC_CODE_INVALID, "every column is declared, so none is left to unpivot");
}

static bool adopt(const struct search *search, struct candidate *best, struct sc_error *error)
{
    struct header *header = &best->header;
    const struct unpivot *unpivot = search->source->unpivot;
    if (best->found < search->count)
        return refuse_missing(search, header, error);
    if (best->doubled)
        return refuse_doubled(header, best->doubled, error);
    if (!unpivot || unpivot->headings)
        return true;
    if (best->has_other_encoding)
        return sc_fail(error, SC_CODE_INVALID,
                       "the header is not UTF-8; give the source an \"encoding\"");
    return unpivot_the_rest(header, error);
}

bool header_of_names(const struct record *names, const struct source *source, struct header *header,
                     struct sc_error *error)
{
    struct search search = search_for(source);
    struct candidate only = weigh(&search, names, '\0');
    bool accepted = adopt(&search, &only, error);
    search_clear(&search);
    *header = only.header;
    return accepted;
}

bool header_find(struct records *records, const struct source *source, struct header *header,
                 struct sc_error *error)
{
    struct search search = search_for(source);
    struct candidate best = {0};
    bool accepted = search_lines(&search, records, &best, error) && adopt(&search, &best, error);
    search_clear(&search);
    *header = best.header;
    if (!accepted)
        return false;
    /* Alone on its line, 1,5 is one number. */
    if (header->count == 1 && source->columns[0].type != COLUMN_TEXT)
        header->separator = '\t';
    return true;
}

bool header_pass(const struct header *header, struct records *records, struct sc_error *error)
{
    records_seek(records, header->place, header->separator);
    return records_next(records, error) || error->code == SC_CODE_NONE;
}

bool header_repeats(const struct header *header, const struct record *record)
{
    if (record->count < header->width || header->width < 2)
        return false;
    for (size_t i = 0; i < header->width; i++) {
        if (!sc_span_equal(record->cells[i], sc_span_of(header->cells[i])))
            return false;
    }
    return true;
}
