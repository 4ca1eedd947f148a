#include "engine/analytics/series.h"

int64_t family_of_label(struct db *db, const char *name)
{
    return db_scalar(db, "SELECT id FROM families WHERE label = ?", DB_TEXT(name));
}

bool family_knows_value(struct db *db, int64_t family, const char *value)
{
    return family != FAMILY_NONE &&
           db_scalar(db,
                     "SELECT EXISTS (SELECT 1 FROM series WHERE family = ?1 AND label = ?2)"
                     " OR NOT EXISTS (SELECT 1 FROM series WHERE family = ?1 AND label IS NULL)",
                     DB_INT(family), DB_TEXT(value));
}

db_rows series_in_family(struct db *db, int64_t family)
{
    return db_query(db,
                    "SELECT type, status, failure_reason, step, kind, subject, label, id, family"
                    " FROM series WHERE family = ?",
                    DB_INT(family));
}

int64_t series_of_row(const db_rows *row, struct traits *traits)
{
    for (int i = 0; i < SC_DIMENSION_COUNT; i++)
        traits->of[i] = db_text(row, i);
    if (db_int(row, SC_DIMENSION_COUNT + 1) > FAMILY_STEPS && !traits->of[SC_BY_LABEL])
        traits->of[SC_BY_LABEL] = LABEL_OTHER;
    return db_int(row, SC_DIMENSION_COUNT);
}

/* ---- Writing ---- */

struct series {
    struct traits traits; /* first, to be its key */
    int64_t number;
};

struct family {
    int64_t id;
    GHashTable *series; /* a set */
    GHashTable *values; /* a set, of its label's tracked values */
};

struct series_book {
    struct db *db;
    GStringChunk *texts;
    GPtrArray *families; /* by id */
    GHashTable *by_label;
};

static void family_free(void *memory)
{
    struct family *family = memory;
    g_hash_table_destroy(family->series);
    g_hash_table_destroy(family->values);
    g_free(family);
}

/* Ids count up from 0 with no gap. */
static struct family *add_family(struct series_book *book, const char *label)
{
    struct family *family = g_new(struct family, 1);
    *family = (struct family){book->families->len,
                              g_hash_table_new_full(traits_hash, traits_equal, g_free, NULL),
                              g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(book->families, family);
    if (label)
        g_hash_table_insert(book->by_label, g_string_chunk_insert(book->texts, label), family);
    return family;
}

static bool is_real_label(const char *value)
{
    return value && !g_str_equal(value, LABEL_OTHER);
}

static void add_series(struct series_book *book, struct family *family, struct series series)
{
    for (const char **text = series.traits.of; text < series.traits.of + SC_DIMENSION_COUNT; text++)
        *text = *text ? g_string_chunk_insert_const(book->texts, *text) : NULL;
    g_hash_table_add(family->series, g_memdup2(&series, sizeof series));
    if (is_real_label(series.traits.of[SC_BY_LABEL]))
        g_hash_table_add(family->values, (char *)series.traits.of[SC_BY_LABEL]);
}

static void load_series(struct series_book *book, struct family *family)
{
    g_auto(db_rows) rows = series_in_family(book->db, family->id);
    for (struct series series; db_next(&rows);) {
        series.number = series_of_row(&rows, &series.traits);
        add_series(book, family, series);
    }
}

struct series_book *series_book_load(struct db *db)
{
    struct series_book *book = g_new(struct series_book, 1);
    *book = (struct series_book){db, g_string_chunk_new(4096),
                                 g_ptr_array_new_with_free_func(family_free),
                                 g_hash_table_new(g_str_hash, g_str_equal)};
    for (int id = FAMILY_NONE; id <= FAMILY_STEPS; id++)
        load_series(book, add_family(book, NULL));
    g_auto(db_rows) labels = db_query(
        db, "SELECT label FROM families WHERE label IS NOT NULL ORDER BY id", DB_NO_VALUES);
    while (db_next(&labels))
        load_series(book, add_family(book, db_text(&labels, 0)));
    return book;
}

void series_book_free(struct series_book *book)
{
    g_hash_table_destroy(book->by_label);
    g_ptr_array_unref(book->families);
    g_string_chunk_free(book->texts);
    g_free(book);
}

int64_t series_number(struct series_book *book, int64_t family_id, const struct traits *traits)
{
    struct family *family = book->families->pdata[family_id];
    const struct series *known = g_hash_table_lookup(family->series, traits);
    if (known)
        return known->number;
    const char *const *of = traits->of;
    int64_t number = db_scalar(
        book->db,
        "INSERT INTO series (family, type, status, failure_reason, step, kind, subject, label)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        DB_INT(family_id), DB_TEXT(of[SC_BY_TYPE]), DB_TEXT(of[SC_BY_STATUS]),
        DB_TEXT(of[SC_BY_REASON]), DB_TEXT(of[SC_BY_STEP]), DB_TEXT(of[SC_BY_KIND]),
        DB_TEXT(of[SC_BY_SUBJECT]),
        DB_TEXT(is_real_label(of[SC_BY_LABEL]) ? of[SC_BY_LABEL] : NULL));
    add_series(book, family, (struct series){*traits, number});
    return number;
}

int64_t series_track_label(struct series_book *book, const char *name, const char **value)
{
    struct family *family = g_hash_table_lookup(book->by_label, name);
    if (!family && g_hash_table_size(book->by_label) == SC_TRACKED_LABELS_MAX)
        return FAMILY_NONE;
    if (!family) {
        family = add_family(book, name);
        db_run(book->db, "INSERT INTO families VALUES (?, ?)", DB_INT(family->id), DB_TEXT(name));
    }
    if (g_hash_table_size(family->values) == SC_TRACKED_LABELS_MAX &&
        !g_hash_table_contains(family->values, *value))
        *value = LABEL_OTHER;
    return family->id;
}
