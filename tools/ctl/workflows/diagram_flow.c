/* A diagram as a flow chart, in the languages of Graphviz and of Mermaid. */
#include "tools/ctl/workflows/diagram.h"

enum arrow { ARROW_NEXT, ARROW_OTHERWISE, ARROW_UNDO };

struct language {
    const char *line_break;
    void (*escape)(const char *text, GString *out);
    void (*box)(const struct box *box, const char *label, GString *out);
    void (*arrow)(int from, int to, enum arrow arrow, GString *out);
};

static const char *const fills[TONE_COUNT] = {
    [TONE_PLAIN] = "#ffffff",  [TONE_GOOD] = "#d3f0d3",   [TONE_WARNED] = "#fdeeb8",
    [TONE_BAD] = "#f8cfcf",    [TONE_UNDONE] = "#e3d7f7", [TONE_OPEN] = "#cfe3fa",
    [TONE_UNUSED] = "#e6e6e6",
};

static const struct {
    const char *dot, *mermaid_open, *mermaid_close;
} shapes[] = {
    [BOX_COMMAND] = {"box", "[", "]"},      [BOX_SLEEP] = {"ellipse", "(", ")"},
    [BOX_WAIT] = {"note", "[/", "/]"},      [BOX_WORKFLOW] = {"box3d", "[[", "]]"},
    [BOX_FAIL] = {"octagon", ">", "]"},     [BOX_START] = {"tab", "([", "])"},
    [BOX_SELECT] = {"hexagon", "{{", "}}"}, [BOX_CASE] = {"plaintext", "([", "])"},
    [BOX_UNDO] = {"box", "(", ")"},
};

/* ---- The flow ---- */

static void add_box(const struct language *language, const struct box *box, GString *out)
{
    g_autoptr(GString) label = g_string_new(NULL);
    language->escape(box->title, label);
    for (unsigned i = 0; i < box->notes->len; i++)
        language->escape(box->notes->pdata[i], g_string_append(label, language->line_break));
    if (box->status)
        language->escape(box->status, g_string_append(label, language->line_break));
    language->box(box, label->str, out);
    if (box->undo) {
        add_box(language, box->undo, out);
        language->arrow(box->id, box->undo->id, ARROW_UNDO, out);
    }
}

/* `ends` are the boxes that lead to this one, and become those that lead on from it. */
static void add_flow(const struct language *language, const struct box *box, GPtrArray *ends,
                     GString *out)
{
    add_box(language, box, out);
    for (unsigned i = 0; i < ends->len; i++) {
        const struct box *end = ends->pdata[i];
        language->arrow(end->id, box->id, end->kind == BOX_FAIL ? ARROW_OTHERWISE : ARROW_NEXT,
                        out);
    }
    g_ptr_array_set_size(ends, 0);
    if (box->kind != BOX_SELECT && (box->kind != BOX_FAIL || box->conditional))
        g_ptr_array_add(ends, (void *)box);
    for (unsigned i = 0; i < box->children->len; i++) {
        if (box->kind != BOX_SELECT) {
            add_flow(language, box->children->pdata[i], ends, out);
            continue;
        }
        GPtrArray *ends_of_case = g_ptr_array_new();
        g_ptr_array_add(ends_of_case, (void *)box);
        add_flow(language, box->children->pdata[i], ends_of_case, out);
        g_ptr_array_extend_and_steal(ends, ends_of_case);
    }
}

static void add_chart(const struct language *language, const struct box *start, GString *out)
{
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    add_flow(language, start, ends, out);
}

/* ---- Graphviz ---- */

/* It reads entities even in a plain label. */
static void dot_escape(const char *text, GString *out)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
        if (*text == '&')
            g_string_append(out, "amp;");
    }
}

static void dot_box(const struct box *box, const char *label, GString *out)
{
    g_string_append_printf(
        out, "  n%d [label=\"%s\", shape=%s, style=\"filled%s%s\", fillcolor=\"%s\"];\n", box->id,
        label, shapes[box->kind].dot, box->conditional ? ",dashed" : "",
        box->kind == BOX_UNDO ? ",rounded" : "", fills[box->tone]);
}

static void dot_arrow(int from, int to, enum arrow arrow, GString *out)
{
    if (arrow == ARROW_UNDO)
        g_string_append_printf(out, "  {rank=same; n%d -> n%d [style=dotted];}\n", from, to);
    else
        g_string_append_printf(out, "  n%d -> n%d%s;\n", from, to,
                               arrow == ARROW_OTHERWISE ? " [label=\" otherwise\"]" : "");
}

void diagram_as_dot(const struct box *start, GString *out)
{
    g_string_append(out, "digraph workflow {\n"
                         "  ranksep=0.3;\n"
                         "  node [fontname=Helvetica, fontsize=11, margin=\"0.15,0.08\"];\n"
                         "  edge [fontname=Helvetica, fontsize=10];\n");
    add_chart(&(struct language){"\\n", dot_escape, dot_box, dot_arrow}, start, out);
    g_string_append(out, "}\n");
}

/* ---- Mermaid ---- */

/* A label can be HTML, Markdown, TeX or an icon's name, so all punctuation becomes an entity, but
 * for what joins the parts of a word. A line with "direction TB" anywhere in it is read as that. */
static void mermaid_escape(const char *text, GString *out)
{
    for (const char *at = text; *at; at++) {
        bool joins =
            strchr("._-", *at) && at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if ((g_ascii_ispunct(*at) && !joins && !strchr("/,", *at)) ||
            g_str_has_prefix(at, "direction"))
            g_string_append_printf(out, "#%d;", *at);
        else
            g_string_append_c(out, *at);
    }
}

static void mermaid_box(const struct box *box, const char *label, GString *out)
{
    g_string_append_printf(out, "  n%d%s\"%s\"%s\n", box->id, shapes[box->kind].mermaid_open, label,
                           shapes[box->kind].mermaid_close);
    if (box->tone != TONE_PLAIN)
        g_string_append_printf(out, "  style n%d fill:%s,color:#000000\n", box->id,
                               fills[box->tone]);
    if (box->conditional)
        g_string_append_printf(out, "  style n%d stroke-dasharray:4\n", box->id);
}

static void mermaid_arrow(int from, int to, enum arrow arrow, GString *out)
{
    static const char *const arrows[] = {
        [ARROW_NEXT] = "-->", [ARROW_OTHERWISE] = "-->|otherwise|", [ARROW_UNDO] = "-.->"};
    g_string_append_printf(out, "  n%d %s n%d\n", from, arrows[arrow], to);
}

void diagram_as_mermaid(const struct box *start, GString *out)
{
    g_string_append(out, "flowchart TD\n");
    add_chart(&(struct language){"<br>", mermaid_escape, mermaid_box, mermaid_arrow}, start, out);
}
