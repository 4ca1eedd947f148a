/* style.h: how a column's numbers read: as declared, and otherwise as its values suggest. */
#pragma once

#include "reporting/render/digits.h"
#include "reporting/render/presentation.h"

struct cell {
    enum sc_json_kind kind; /* null, a number or a string */
    const char *text;       /* "", the number's digits or the string's text */
};

/* In characters, of which a Chinese or Japanese one counts twice. */
long text_width(const char *text);

/* What a column holds. A zeroed one has seen nothing. */
struct profile {
    int64_t numbers, texts, dates; /* a date counts as a text too */
    double least, greatest;
    double finest; /* the smallest magnitude but zero, if there is one */
    int decimals;  /* the most that any number has */
    long double sum;
    long widest_text;
};

void profile_add(struct profile *profile, struct cell cell);

/* Whether it has some, and nothing else but nulls. */
bool profile_is_numbers(const struct profile *profile);
bool profile_is_dates(const struct profile *profile);

/* Null for no numbers, and words for a column with text in it, which has no honest sum. */
struct cell profile_sum(const struct profile *profile, struct sc_arena *arena);

struct style {
    enum notation notation;
    enum scale scale;
    struct digits_style digits;
    bool is_whole;

    /* Unless decimals are declared, magnitudes between these would show as zero, and must not. */
    double noise, faint;
    bool is_minute; /* all of them are too small for decimals */
};

/* `leads` is for a table's first column. */
struct style style_settle(const char *name, bool leads, const struct column_look *look,
                          const struct profile *profile);

/* The column's decimals, or a few more if the number would show as zero without them. */
int style_decimals(const struct style *style, const char *number);

/* A JSON number, as people read it. */
struct digits style_number(const struct style *style, const char *number);

/* The most characters that a value of the column, or its sum, takes. */
long style_width(const struct style *style, const struct profile *profile);

/* What goes with the label: "EUR", "millions", "EUR millions" or "". */
const char *style_unit(const struct column_look *look, struct sc_arena *arena);
