#include "reporting/sources/ore_portfolio.h"

#include <cjson/cJSON.h>
#include <inttypes.h>

#include "proto/answer.h"
#include "reporting/sources/filling.h"
#include "reporting/sources/folder.h"
#include "reporting/sources/ore_trades.h"

#define XML_COLUMN "xml"

enum { TRADE_ID, TRADE_TYPE, COUNTERPARTY, NETTING_SET, PORTFOLIO_IDS, ENVELOPE_COLUMNS };

static const char *const own_names[] = {
    "trade_id", "trade_type", "counterparty", "netting_set", "portfolio_ids", XML_COLUMN, NULL,
};

struct portfolio {
    file_t file;
    struct wanted wanted;
    struct source source; /* with every column */
    GHashTable *fields;   /* the column of each additional field, by its key */
    struct sc_arena arena;

    /* Of the trade at hand. */
    GString **texts; /* by column */
    struct sc_span *cells;
};

static bool is_named(const xmlNode *node, const char *name)
{
    return strcmp((const char *)node->name, name) == 0;
}

/* Both accept NULL, as any part of an envelope may be absent. */
static xmlNode *child_of(xmlNode *parent, const char *name)
{
    xmlNode *child = xmlFirstElementChild(parent);
    while (child && !is_named(child, name))
        child = xmlNextElementSibling(child);
    return child;
}

static char *text_of(const xmlNode *node)
{
    xmlChar *content = xmlNodeGetContent(node);
    char *text = g_strstrip(g_strdup(content ? (const char *)content : ""));
    xmlFree(content);
    return text;
}

/* ---- Additional fields ---- */

/* A field is known by the SQL name of its path, which gives way to the table's own columns. */
static char *key_of(const char *path)
{
    g_autofree char *name = source_sql_name(path);
    return g_strconcat(name[0] && !g_strv_contains(own_names, name) ? "" : "field_", name, NULL);
}

typedef bool field_visitor(struct portfolio *portfolio, const char *key, const xmlNode *field,
                           struct sc_error *error);

/* libxml2 limits the depth to 256. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool visit_below(struct portfolio *portfolio, xmlNode *parent, const char *above,
                        field_visitor *visit, struct sc_error *error)
{
    for (xmlNode *field = xmlFirstElementChild(parent); field;
         field = xmlNextElementSibling(field)) {
        g_autofree char *path = g_strconcat(above, "/", (const char *)field->name, NULL);
        g_autofree char *key = xmlFirstElementChild(field) ? NULL : key_of(path);
        if (key ? !visit(portfolio, key, field, error)
                : !visit_below(portfolio, field, path, visit, error))
            return false;
    }
    return true;
}

static bool visit_fields(struct portfolio *portfolio, xmlNode *trade, field_visitor *visit,
                         struct sc_error *error)
{
    return visit_below(portfolio, child_of(child_of(trade, "Envelope"), "AdditionalFields"), "",
                       visit, error);
}

/* ---- The columns, which take a pass of their own ---- */

static bool add_column(struct portfolio *portfolio, struct source_column column,
                       struct sc_error *error)
{
    struct source *source = &portfolio->source;
    if (source->column_count == SOURCE_COLUMNS_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "its additional fields make more than the limit of %d columns",
                       SOURCE_COLUMNS_MAX);
    for (size_t i = 0; i < source->column_count; i++) {
        if (g_str_equal(source->columns[i].sql_name, column.sql_name))
            return sc_fail(error, SC_CODE_INVALID,
                           "two of its columns would be %.80s; declare the additional field with "
                           "another name in \"as\"",
                           column.sql_name);
    }
    source->columns[source->column_count++] = column;
    return true;
}

static bool add_own_column(struct portfolio *portfolio, const char *name, struct sc_error *error)
{
    return add_column(portfolio, (struct source_column){name, name, COLUMN_TEXT, true}, error);
}

static bool add_field(struct portfolio *portfolio, const char *key, struct source_column column,
                      struct sc_error *error)
{
    struct source *source = &portfolio->source;
    if (!g_hash_table_insert(portfolio->fields, g_strdup(key),
                             &source->columns[source->column_count]))
        return sc_fail(error, SC_CODE_INVALID, "the additional field %.80s is declared twice", key);
    return add_column(portfolio, column, error);
}

static bool discover_field(struct portfolio *portfolio, const char *key,
                           const xmlNode *field G_GNUC_UNUSED, struct sc_error *error)
{
    if (g_hash_table_contains(portfolio->fields, key))
        return true;
    const char *name = copy_or_abort(&portfolio->arena, key);
    return add_field(portfolio, key, (struct source_column){name, name, .type = COLUMN_TEXT},
                     error);
}

static struct ore_trades *trades_of(const struct portfolio *portfolio)
{
    return ore_trades_new(portfolio->file, portfolio->source.encoding != NULL, portfolio->wanted);
}

static bool find_columns(struct portfolio *portfolio, const struct source *declared,
                         struct sc_error *error)
{
    for (size_t i = 0; i < ENVELOPE_COLUMNS; i++)
        add_own_column(portfolio, own_names[i], error);
    for (size_t i = 0; i < declared->column_count; i++) {
        g_autofree char *key = key_of(declared->columns[i].name);
        if (!add_field(portfolio, key, declared->columns[i], error))
            return false;
    }
    g_autoptr(ore_trades_t) trades = trades_of(portfolio);
    for (xmlNode *trade; (trade = ore_trades_next(trades, error));) {
        if (!visit_fields(portfolio, trade, discover_field, error))
            return false;
    }
    return error->code == SC_CODE_NONE && add_own_column(portfolio, XML_COLUMN, error);
}

/* ---- The rows ---- */

/* A field that is repeated has all its values, which no number or date can be mistaken for. */
static bool take_field(struct portfolio *portfolio, const char *key, const xmlNode *field,
                       struct sc_error *error)
{
    const struct source_column *column = g_hash_table_lookup(portfolio->fields, key);
    if (!column)
        return folder_refuse_change(error);
    GString **text = &portfolio->texts[column - portfolio->source.columns];
    g_autofree char *value = text_of(field);
    g_string_append_printf(*text, "%s%s", (*text)->len && *value ? "; " : "", value);
    return true;
}

static char *portfolio_ids_of(xmlNode *envelope)
{
    cJSON *ids = cJSON_CreateArray();
    for (xmlNode *node = xmlFirstElementChild(child_of(envelope, "PortfolioIds")); node;
         node = xmlNextElementSibling(node)) {
        g_autofree char *id = text_of(node);
        if (is_named(node, "PortfolioId") && *id)
            cJSON_AddItemToArray(ids, cJSON_CreateString(id));
    }
    return sc_json_finish(ids);
}

static bool take_cells(struct portfolio *portfolio, xmlNode *trade, struct sc_span xml,
                       struct sc_error *error)
{
    xmlNode *envelope = child_of(trade, "Envelope");
    xmlNode *details = child_of(envelope, "NettingSetDetails");
    char *const own[ENVELOPE_COLUMNS] = {
        [TRADE_ID] = text_of((xmlNode *)xmlHasProp(trade, (const xmlChar *)"id")),
        [TRADE_TYPE] = text_of(child_of(trade, "TradeType")),
        [COUNTERPARTY] = text_of(child_of(envelope, "CounterParty")),
        [NETTING_SET] = text_of(child_of(details ? details : envelope, "NettingSetId")),
        [PORTFOLIO_IDS] = portfolio_ids_of(envelope),
    };
    size_t last = portfolio->source.column_count - 1;
    for (size_t i = 0; i < last; i++) {
        g_autofree char *text = i < ENVELOPE_COLUMNS ? own[i] : NULL;
        g_string_assign(portfolio->texts[i], text ? text : "");
    }
    if (!visit_fields(portfolio, trade, take_field, error))
        return false;
    for (size_t i = 0; i < last; i++)
        portfolio->cells[i] = (struct sc_span){portfolio->texts[i]->str, portfolio->texts[i]->len};
    portfolio->cells[last] = xml;
    return true;
}

/* What ORE would pass over, or refuse the whole portfolio for. */
static bool check_trade(const xmlNode *trade, const struct record *record, GHashTable *ids,
                        struct sc_error *error)
{
    const char *id = record->cells[TRADE_ID].text;
    if (!is_named(trade, "Trade"))
        return sc_fail(error, SC_CODE_INVALID, "<%.60s> is not a <Trade>", trade->name);
    if (!*id)
        return sc_fail(error, SC_CODE_INVALID, "the trade has no id");
    if (record->cells[TRADE_TYPE].length == 0)
        return sc_fail(error, SC_CODE_INVALID, "the trade %.60s has no <TradeType>", id);
    return g_hash_table_add(ids, g_strdup(id)) ||
           sc_fail(error, SC_CODE_INVALID, "an earlier trade has the id %.60s too", id);
}

static bool take_rows(struct filling *filling, void *context, struct sc_error *error)
{
    struct portfolio *portfolio = context;
    g_autoptr(ore_trades_t) trades = trades_of(portfolio);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct record record = {.cells = portfolio->cells, .count = portfolio->source.column_count};
    for (xmlNode *trade; (trade = ore_trades_next(trades, error));) {
        record.place.line = ore_trades_line(trades);
        if (!take_cells(portfolio, trade, ore_trades_xml(trades), error))
            return false;
        filling_look(filling, &record);
        bool is_good = check_trade(trade, &record, ids, error) ||
                       sc_fail_within(error, "line %" PRId64, record.place.line);
        if (!(is_good ? filling_add : filling_leave_out)(filling, &record, error))
            return false;
    }
    return error->code == SC_CODE_NONE;
}

static bool fill(struct portfolio *portfolio, sqlite3 *db, struct gathered *gathered,
                 struct sc_error *error)
{
    size_t count = portfolio->source.column_count;
    portfolio->cells = allocate_or_abort(&portfolio->arena, count * sizeof *portfolio->cells);
    portfolio->texts = allocate_or_abort(&portfolio->arena, count * sizeof *portfolio->texts);
    for (size_t i = 0; i < count; i++)
        portfolio->texts[i] = g_string_new("");
    struct filling filling = {&portfolio->source, .db = db, .gathered = gathered};
    bool filled = filling_run(&filling, take_rows, portfolio, error);
    for (size_t i = 0; i < count; i++)
        g_string_free(portfolio->texts[i], true);
    return filled;
}

bool ore_portfolio_read(const struct source *source, file_t file, sqlite3 *db, struct wanted wanted,
                        struct gathered *gathered, struct sc_error *error)
{
    g_autoptr(GHashTable) fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree struct source_column *columns = g_new(struct source_column, SOURCE_COLUMNS_MAX);
    struct portfolio portfolio = {file, wanted, *source, .fields = fields};
    portfolio.source.columns = columns;
    portfolio.source.column_count = 0;
    bool read = find_columns(&portfolio, source, error) && fill(&portfolio, db, gathered, error);
    sc_arena_release(&portfolio.arena);
    return read;
}
