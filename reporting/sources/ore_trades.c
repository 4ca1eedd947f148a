#include "reporting/sources/ore_trades.h"

#include <libxml/xmlreader.h>

struct ore_trades {
    file_t file;
    struct wanted wanted;
    off_t offset, offset_of_last;
    xmlTextReader *reader;
    bool at_trade;
    int64_t line;
    xmlChar *xml;
    struct sc_error fault; /* the first */
};

static int read_bytes(void *context, char *buffer, int room)
{
    struct ore_trades *trades = context;
    struct sc_error *fault = &trades->fault;
    if (fault->code != SC_CODE_NONE || !still_wanted(trades->wanted, fault))
        return 0;
    if (trades->offset - trades->offset_of_last > TRADE_BYTES_MAX) {
        sc_error_set(fault, SC_CODE_TOO_LARGE,
                     "line %d: a trade is longer than the limit of %d MiB",
                     xmlTextReaderGetParserLineNumber(trades->reader), TRADE_BYTES_MAX >> 20);
        return 0;
    }
    ssize_t length = TEMP_FAILURE_RETRY(pread(trades->file, buffer, (size_t)room, trades->offset));
    if (length < 0)
        return fail_errno(fault, "read", "it");
    trades->offset += length;
    return (int)length;
}

static void note_fault(void *context, xmlError *fault)
{
    struct ore_trades *trades = context;
    if (fault->level < XML_ERR_FATAL || trades->fault.code != SC_CODE_NONE)
        return;
    if (trades->offset == 0) {
        sc_error_set(&trades->fault, SC_CODE_INVALID, "the file is empty");
        return;
    }
    /* The streaming parser calls a file that ends too soon one with extra content. */
    const char *message = fault->code == XML_ERR_DOCUMENT_END || !fault->message
                              ? "the file must be one whole <Portfolio> element; was it cut short?"
                              : fault->message;
    sc_error_set(&trades->fault, SC_CODE_INVALID, "line %d, column %d: not well-formed XML: %.*s",
                 fault->line, fault->int2, (int)strcspn(message, "\n"), message);
}

struct ore_trades *ore_trades_new(file_t file, bool is_utf8, struct wanted wanted)
{
    xmlInitParser();
    struct ore_trades *trades = g_new0(struct ore_trades, 1);
    trades->file = file;
    trades->wanted = wanted;
    trades->reader = xmlReaderForIO(read_bytes, NULL, trades, NULL, NULL,
                                    XML_PARSE_NONET | XML_PARSE_BIG_LINES |
                                        (is_utf8 ? XML_PARSE_IGNORE_ENC : 0));
    if (!trades->reader)
        g_error("out of memory");
    xmlTextReaderSetStructuredErrorHandler(trades->reader, note_fault, trades);
    return trades;
}

void ore_trades_free(struct ore_trades *trades)
{
    xmlFree(trades->xml);
    xmlFreeTextReader(trades->reader);
    g_free(trades);
}

/* For a node that is no trade. */
static void check_frame(struct ore_trades *trades, int type)
{
    const char *name = (const char *)xmlTextReaderConstName(trades->reader);
    if (type == XML_READER_TYPE_DOCUMENT_TYPE)
        sc_error_set(&trades->fault, SC_CODE_INVALID,
                     "it has a <!DOCTYPE>, which ORE does not read; remove it");
    else if (type == XML_READER_TYPE_ELEMENT && strcmp(name, "Portfolio") != 0)
        sc_error_set(&trades->fault, SC_CODE_INVALID,
                     "it is no ORE portfolio: its root is <%.60s>, not <Portfolio>", name);
}

/* An element has 16 bits for its line, and only text has more. Further down, the white space before
 * a trade tells where it is. */
static void note_line(struct ore_trades *trades, const xmlNode *node)
{
    if (node->type == XML_TEXT_NODE)
        trades->line = xmlGetLineNo(node);
    else if (node->type == XML_ELEMENT_NODE)
        trades->line = MAX(trades->line, node->line);
}

xmlNode *ore_trades_next(struct ore_trades *trades, struct sc_error *error)
{
    xmlTextReader *reader = trades->reader;
    xmlNode *trade = NULL;
    int status = 1;
    while (!trade && status == 1 && trades->fault.code == SC_CODE_NONE) {
        trades->offset_of_last = trades->offset;
        status = trades->at_trade ? xmlTextReaderNext(reader) : xmlTextReaderRead(reader);
        int type = status == 1 ? xmlTextReaderNodeType(reader) : XML_READER_TYPE_NONE;
        trades->at_trade = type == XML_READER_TYPE_ELEMENT && xmlTextReaderDepth(reader) == 1;
        if (status == 1)
            note_line(trades, xmlTextReaderCurrentNode(reader));
        if (!trades->at_trade)
            check_frame(trades, type);
        else if (!(trade = xmlTextReaderExpand(reader)))
            status = -1;
    }
    if (status < 0 && trades->fault.code == SC_CODE_NONE)
        sc_error_set(&trades->fault, SC_CODE_INVALID, "line %d: it cannot be read as XML",
                     xmlTextReaderGetParserLineNumber(reader));
    error->code = trades->fault.code;
    if (error->code == SC_CODE_NONE)
        return trade;
    *error = trades->fault;
    return NULL;
}

int64_t ore_trades_line(const struct ore_trades *trades)
{
    return trades->line;
}

struct sc_span ore_trades_xml(struct ore_trades *trades)
{
    xmlFree(trades->xml);
    trades->xml = xmlTextReaderReadOuterXml(trades->reader);
    if (!trades->xml)
        g_error("out of memory");
    return sc_span_of((const char *)trades->xml);
}
