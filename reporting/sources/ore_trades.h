/* ore_trades.h: the elements of an ORE portfolio, one at a time and in bounded memory. Nothing but
 * the file is ever read: a document type, which could name more, is refused. */
#pragma once

#include <libxml/tree.h>

#include "reporting/artifacts/file.h"

enum { TRADE_BYTES_MAX = 8 << 20 };

typedef struct ore_trades ore_trades_t;

/* Borrows the file, and reads it from its start. `is_utf8` overrules its declaration. */
struct ore_trades *ore_trades_new(file_t file, bool is_utf8, struct wanted wanted);
void ore_trades_free(struct ore_trades *trades);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ore_trades_t, ore_trades_free)

/* The next child of <Portfolio>, whatever its name, which lasts until the next call. NULL at a
 * fault, and at the end, where the error's code is SC_CODE_NONE. */
xmlNode *ore_trades_next(struct ore_trades *trades, struct sc_error *error);

/* The line on which that element begins. */
int64_t ore_trades_line(const struct ore_trades *trades);

/* That element as XML in UTF-8, which lasts as long. */
struct sc_span ore_trades_xml(struct ore_trades *trades);
