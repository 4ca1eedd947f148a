/* A diagram as a tree, for a terminal. */
#include "tools/ctl/workflows/diagram.h"

static void add_title(const struct box *box, GString *out)
{
    g_string_append(out, box->title);
    if (box->status)
        g_string_append_printf(out, " [%s]", box->status);
    g_string_append_c(out, '\n');
}

/* The title's line has been begun, and `margin` begins each after it. */
static void add_box(const struct box *box, const char *margin, GString *out)
{
    add_title(box, out);
    const char *gutter = box->children->len > 0 ? "│ " : "  ";
    for (unsigned i = 0; i < box->notes->len; i++)
        g_string_append_printf(out, "%s%s%s\n", margin, gutter, (char *)box->notes->pdata[i]);
    if (box->undo) {
        g_string_append_printf(out, "%s%s", margin, gutter);
        add_title(box->undo, out);
    }
    for (unsigned i = 0; i < box->children->len; i++) {
        bool last = i + 1 == box->children->len;
        g_autofree char *deeper = g_strconcat(margin, last ? "   " : "│  ", NULL);
        g_string_append_printf(out, "%s%s ", margin, last ? "└─" : "├─");
        add_box(box->children->pdata[i], deeper, out);
    }
}

void diagram_as_text(const struct box *start, GString *out)
{
    add_box(start, "", out);
}
