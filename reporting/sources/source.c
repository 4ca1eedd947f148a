#include "reporting/sources/source.h"

#include "reporting/sources/encoding.h"

/* Longer than the pauses of a program that writes a file in pieces, and short enough to go
 * unnoticed by whoever has just saved one. */
static const int64_t default_settle_ns = 2 * SC_SECOND, longest_settle_ns = 10 * SC_MINUTE;

static const char *const format_words[] = {"csv", "sqlite", "ore_portfolio", "ore_market",
                                           "ore_fixings"};
const struct sc_vocabulary source_formats = SC_VOCABULARY(format_words);

static const char *const decimal_words[] = {NULL, "point", "comma"};
static const struct sc_vocabulary decimal_marks = SC_VOCABULARY(decimal_words);

static const char *const order_words[] = {NULL, "dmy", "mdy", "ymd"};
const struct sc_vocabulary date_orders = SC_VOCABULARY(order_words);

static const char *const totals_words[] = {NULL, "skip", "data"};
static const struct sc_vocabulary totals_rules = SC_VOCABULARY(totals_words);

/* Sets of formats. */
enum {
    CSV = 1 << SOURCE_CSV,
    SQLITE = 1 << SOURCE_SQLITE,
    PORTFOLIO = 1 << SOURCE_ORE_PORTFOLIO,
    QUOTES = 1 << SOURCE_ORE_MARKET | 1 << SOURCE_ORE_FIXINGS,
    REPORT = 1 << SOURCE_REPORT,
    FILES = CSV | SQLITE | PORTFOLIO | QUOTES,
    DECLARED = CSV | SQLITE | PORTFOLIO | REPORT,
};

/* The members that not every format has. */
static const struct {
    const char *name;
    int taken_by, needed_by;
} particulars[] = {
    {"file", FILES, FILES},
    {"format", FILES, 0},
    {"query", SQLITE, SQLITE},
    {"table", REPORT, REPORT},
    {"parameters", REPORT, 0},
    {"columns", DECLARED, CSV | SQLITE},
    {"unpivot", CSV | SQLITE | REPORT, 0},
    {"encoding", CSV | PORTFOLIO | QUOTES, 0},
    {"decimal", DECLARED, 0},
    {"date_order", DECLARED, 0},
    {"totals", CSV, 0},
    {"settle", FILES, 0},
};

void *allocate_or_abort(struct sc_arena *arena, size_t size)
{
    void *memory = sc_arena_alloc(arena, size);
    if (!memory)
        g_error("out of memory");
    return memory;
}

const char *copy_or_abort(struct sc_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocate_or_abort(arena, size), text, size);
}

static bool check_particulars(const struct sc_reader *reader, const struct source *source)
{
    const char *kind =
        source->report ? "a report's table" : sc_word(&source_formats, (int)source->format);
    /* What is out of place comes first: it is likely to be why something else is missing. */
    for (int needed = 0; needed <= 1; needed++) {
        for (size_t i = 0; i < G_N_ELEMENTS(particulars); i++) {
            const char *name = particulars[i].name;
            struct sc_span value = sc_json_member(source->json, name);
            bool present = value.text && sc_json_kind(value) != SC_JSON_NULL;
            if (present && !(particulars[i].taken_by & 1 << source->format))
                return sc_reader_refuse(reader, name, SC_CODE_INVALID,
                                        "has no meaning where the source's format is %s", kind);
            if (needed && !present && particulars[i].needed_by & 1 << source->format)
                return sc_reader_refuse(reader, name, SC_CODE_INVALID, "is required");
        }
    }
    return true;
}

static void read_origin(struct sc_reader *reader, struct source *source)
{
    source->file = sc_read_text(reader, "file", SC_OPTIONAL, source_file_fault);
    source->format = (enum source_format)sc_read_word(reader, "format", SC_OPTIONAL,
                                                      &source_formats, SOURCE_CSV);
    source->query = sc_read_text(reader, "query", SC_OPTIONAL, NULL);
    source->report = sc_read_text(reader, "report", SC_OPTIONAL, sc_name_fault);
    source->report_table = sc_read_text(reader, "table", SC_OPTIONAL, sc_name_fault);
    source->report_parameters = sc_read_value(reader, "parameters", SC_OPTIONAL, SC_JSON_OBJECT);
    if (source->report)
        source->format = SOURCE_REPORT;
}

static void read_spelling(struct sc_reader *reader, struct source *source)
{
    source->encoding = sc_read_text(reader, "encoding", SC_OPTIONAL, encoding_fault);
    source->decimal =
        (enum decimal_mark)sc_read_word(reader, "decimal", SC_OPTIONAL, &decimal_marks, 0);
    source->date_order =
        (enum date_order)sc_read_word(reader, "date_order", SC_OPTIONAL, &date_orders, 0);
    source->totals =
        (enum totals_rule)sc_read_word(reader, "totals", SC_OPTIONAL, &totals_rules, 0);
}

static int64_t read_duration(struct sc_reader *reader, const char *name, int64_t max_ns,
                             int64_t fallback_ns)
{
    int64_t duration_ns = sc_read_duration(reader, name, 0, fallback_ns);
    if (duration_ns > max_ns)
        sc_reader_refuse(reader, name, SC_CODE_INVALID, "must be at most %s",
                         sc_duration_text(max_ns).text);
    return duration_ns;
}

const struct source *source_of(const struct sc_reader *parent, const char *name,
                               struct sc_span object)
{
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "%s", name);
    struct source *source = allocate_or_abort(parent->arena, sizeof *source);
    source->table = name;
    source->json = object;
    read_origin(&reader, source);
    struct sc_span columns = sc_read_value(&reader, "columns", SC_OPTIONAL, SC_JSON_OBJECT);
    struct sc_span unpivot = sc_read_value(&reader, "unpivot", SC_OPTIONAL, SC_JSON_OBJECT);
    source->where = sc_read_text(&reader, "where", SC_OPTIONAL, NULL);
    read_spelling(&reader, source);
    source->tolerate = sc_read_integer(&reader, "tolerate", 0, SOURCE_TOLERATE_MAX, 0);
    source->allow_empty = sc_read_boolean(&reader, "allow_empty", false);
    source->wait_ns = read_duration(&reader, "wait", SOURCE_WAIT_MAX_NS, 0);
    source->settle_ns = read_duration(&reader, "settle", longest_settle_ns, default_settle_ns);
    return sc_reader_finish(&reader) && check_particulars(&reader, source) &&
                   source_declare(source, &reader, columns, unpivot)
               ? source
               : NULL;
}

const struct source *source_read(struct sc_reader *parent, const char *name, enum sc_need need)
{
    struct sc_span object = sc_read_value(parent, name, need, SC_JSON_OBJECT);
    return object.text ? source_of(parent, name, object) : NULL;
}
