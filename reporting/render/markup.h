/* markup.h: the only way to add to a page. All markup is in the fragments of page.html, and
 * whatever fills their slots is escaped, so nobody's text can become markup. */
#pragma once

#include <glib.h>

#include "reporting/render/digits.h"

/* put(page, "cell", "number", "1,250") adds the fragment `cell`, with those for $1 and $2. */
#define put(page, ...) markup_put(page, (const char *const[]){__VA_ARGS__, NULL})
void markup_put(GString *page, const char *const *fragment_and_texts);

void put_style_sheet(GString *page);

/* A length or a position, for a slot. */
#define AT(value) (coordinate(value).text)
struct digits coordinate(double value);
