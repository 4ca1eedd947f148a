#include "tools/ctl/reports/diff_view.h"

#include <glib.h>
#include <inttypes.h>

#include "tools/ctl/ctl.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/report_view.h"

static void print_side(const char *label, struct sc_span side, struct sc_arena *arena)
{
    const char *values = as_list(sc_json_member(side, "parameters"), arena);
    say("%s %s as of %s, version %s (%s)", label, text_in(side, "/definition", arena),
        text_in(side, "/as_of", arena),
        joined(text_in(side, "/version", arena), ", ", values, arena),
        text_in(side, "/report_instance_id", arena));
}

static void print_inputs(const char *title, struct sc_span inputs)
{
    if (sc_json_count(inputs) == 0)
        return;
    say_nothing();
    say("%s", title);
    print_table(report_input_columns, inputs);
}

/* ---- A table ---- */

static const char *verdict_of(struct sc_span table, struct sc_arena *arena)
{
    if (!is_given(sc_json_member(table, "rows_from")))
        return joined("added, with", " ",
                      count_text(sc_json_integer_at(table, "/rows_to"), "row", arena), arena);
    if (!is_given(sc_json_member(table, "rows_to")))
        return joined("removed, with", " ",
                      count_text(sc_json_integer_at(table, "/rows_from"), "row", arena), arena);
    const char *verdict = "";
    for (const char *const *kind = LINES("/added", "/removed", "/changed", "/unchanged"); *kind;
         kind++) {
        int64_t count = sc_json_integer_at(table, *kind);
        if (count > 0)
            verdict = joined(verdict, ", ",
                             joined(count_text(count, "row", arena), " ", *kind + 1, arena), arena);
    }
    return *verdict ? verdict : "no rows";
}

static void append_json(GString *out, struct sc_span value)
{
    g_string_append_c(out, ',');
    g_string_append_len(out, value.text ? value.text : "null",
                        value.text ? (gssize)value.length : -1);
}

/* A line of the grid. `cell` may be absent. */
static void append_line(GString *lines, struct sc_span change, struct sc_span cell)
{
    struct sc_span word = sc_json_member(change, "change");
    g_string_append_printf(lines, "%s[%.*s", lines->len > 1 ? "," : "", SC_SPAN_ARGS(word));
    for (struct sc_json_walk part = sc_json_walk(sc_json_member(change, "key"));
         sc_json_next(&part);)
        append_json(lines, part.value);
    append_json(lines, sc_json_member(cell, "column"));
    append_json(lines, sc_json_member(cell, "from"));
    append_json(lines, sc_json_member(cell, "to"));
    append_json(lines, sc_json_member(cell, "difference"));
    g_string_append_c(lines, ']');
}

/* Takes the table's changes from the walk. */
static void print_changes(struct sc_span table, struct sc_json_walk *changes)
{
    g_autoptr(GString) names = g_string_new("[\"CHANGE\"");
    for (struct sc_json_walk name = sc_json_walk(array_in(table, "/key")); sc_json_next(&name);)
        append_json(names, name.value);
    g_string_append(names, ",\"COLUMN\",\"FROM\",\"TO\",\"DIFFERENCE\"]");
    g_autoptr(GString) lines = g_string_new("[");
    for (int64_t left = sc_json_integer_at(table, "/listed"); left > 0 && sc_json_next(changes);
         left--) {
        struct sc_span cells = array_in(changes->value, "/cells");
        if (sc_json_count(cells) == 0)
            append_line(lines, changes->value, SC_NO_SPAN);
        for (struct sc_json_walk cell = sc_json_walk(cells); sc_json_next(&cell);)
            append_line(lines, changes->value, cell.value);
    }
    g_string_append_c(lines, ']');
    print_grid(sc_span_of(names->str), sc_span_of(lines->str));
}

static void print_columns(const char *title, struct sc_span names, struct sc_arena *arena)
{
    if (sc_json_count(names) > 0)
        say("%s: %s", title, as_list(names, arena));
}

static void print_table_diff(struct sc_span table, struct sc_json_walk *changes,
                             struct sc_arena *arena)
{
    say_nothing();
    say("%s: %s", text_in(table, "/name", arena), verdict_of(table, arena));
    print_columns("Columns added", array_in(table, "/columns_added"), arena);
    print_columns("Columns removed", array_in(table, "/columns_removed"), arena);
    int64_t listed = sc_json_integer_at(table, "/listed");
    int64_t moved = sc_json_integer_at(table, "/added") + sc_json_integer_at(table, "/removed") +
                    sc_json_integer_at(table, "/changed");
    if (listed > 0)
        print_changes(table, changes);
    if (moved > listed)
        say("And %" PRId64 " more; --limit %" PRId64 " lists all.", moved - listed, moved);
}

void print_diff(struct sc_span diff)
{
    SC_ARENA(arena);
    print_side("From", sc_json_member(diff, "from"), &arena);
    print_side("To  ", sc_json_member(diff, "to"), &arena);
    struct sc_span removed = array_in(diff, "/inputs_removed");
    struct sc_span added = array_in(diff, "/inputs_added");
    if (sc_json_count(removed) + sc_json_count(added) == 0)
        say("Both read the same inputs.");
    print_inputs("Read only by the first:", removed);
    print_inputs("Read only by the second:", added);
    struct sc_json_walk changes = sc_json_walk(array_in(diff, "/changes"));
    for (struct sc_json_walk table = sc_json_walk(array_in(diff, "/tables")); sc_json_next(&table);)
        print_table_diff(table.value, &changes, &arena);
}
