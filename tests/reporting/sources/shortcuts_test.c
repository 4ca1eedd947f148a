/* The quick ways to read the usual row, number and date agree with the general ones. */
#include <fcntl.h>
#include <sys/stat.h>

#include "reporting/sources/records.h"
#include "reporting/sources/spelling.h"
#include "tests/reporting/sources/helpers.h"

static char *random_text(GRand *random, const char *alphabet, int length)
{
    char *text = g_malloc0((size_t)length + 1);
    for (int i = 0; i < length; i++)
        text[i] = alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))];
    return text;
}

static void assert_same(struct reading a, struct reading b, const char *text)
{
    bool same = a.ways == b.ways;
    for (int way = 0; way < WAY_COUNT; way++)
        same &= !(a.ways & 1U << way) || a.values[way] == b.values[way];
    if (!same)
        ck_abort_msg("%s is read in two ways", text);
}

TEST(a_plain_number_is_what_it_is_with_an_exponent_of_zero)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 60000; i++) {
        g_autofree char *digits = random_text(random, "00123456789.", 1 + i % 19);
        g_autofree char *plain = g_strconcat(i % 2 ? "-" : "", digits, NULL);
        g_autofree char *general = g_strconcat(plain, "e0", NULL);
        enum decimal_mark mark = (enum decimal_mark)(i % 3);
        assert_same(read_number(sc_span_of(plain), mark), read_number(sc_span_of(general), mark),
                    plain);
    }
}

TEST(an_iso_date_is_what_it_is_with_slashes)
{
    for (int i = 0; i < 14 * 33 * 4; i++) {
        static const char *const years[] = {"2024", "2026", "0999", "20x6"};
        g_autofree char *iso = g_strdup_printf("%s-%02d-%02d", years[i / 14 / 33], i % 14, i % 33);
        g_autofree char *slashed = g_strdelimit(g_strdup(iso), "-", '/');
        for (enum date_order order = DATE_ORDER_UNSTATED; order <= DATE_ORDER_YMD; order++)
            assert_same(read_date(sc_span_of(iso), order), read_date(sc_span_of(slashed), order),
                        iso);
    }
}

static char *next_as_text(struct records *records)
{
    const struct record *row = records_next(records, &error);
    GString *text = g_string_new(row || !error.code ? "" : error.message);
    for (size_t i = 0; row && i < row->count; i++)
        g_string_append_printf(text, "[%.*s]", SC_SPAN_ARGS(row->cells[i]));
    struct place after = records_following_line(records);
    if (row)
        g_string_append_printf(text, " %zu %zu %d %d", row->filled, row->first_filled,
                               (int)after.offset, (int)after.line);
    return g_string_free(text, false);
}

/* A new reader has nothing in its window, so it leaves its first row to libcsv. */
TEST(a_row_that_is_split_in_place_is_what_libcsv_makes_of_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *content = keep(random_text(random, "aaab,,,;;\t \"\"\n\n\r", 20000));
    g_auto(file_t) file = file_open(write_source("t.csv", content), &error);
    g_autoptr(records_t) quick = records_new(file, ALWAYS_WANTED);
    for (int offset = 0; content[offset]; offset += 5) {
        g_autoptr(records_t) general = records_new(file, ALWAYS_WANTED);
        records_seek(general, (struct place){offset, 1}, ",;\t"[offset % 3]);
        records_seek(quick, (struct place){offset, 1}, ",;\t"[offset % 3]);
        g_autofree char *expected = next_as_text(general);
        g_autofree char *found = next_as_text(quick);
        ck_assert_str_eq(found, expected);
    }
}

TEST(rows_that_fill_many_batches_keep_their_order_among_bad_ones)
{
    g_autoptr(GString) text = g_string_new("N,Name\n");
    for (int i = 1; i <= 60000; i++)
        g_string_append_printf(text, "%d,e\u0301%d\n%s", i, i, i % 7000 ? "" : "bad,row\n");
    write_source("t.csv", text->str);
    const char *members = "'columns':{'N':'number','Name':'text'},'tolerate':8,'totals':'data'";
    ck_assert_msg(gather_file("t.csv", members), "%s", error.message);
    ck_assert_str_eq(query("SELECT count(*) FROM trades WHERE n = rowid AND name = 'é' || rowid"),
                     "60000");
    ck_assert_int_eq(gathered.left_out, 8);
    struct artifact first = gathered.artifact;
    ck_assert(gather_file("t.csv", members));
    ck_assert_str_eq(gathered.artifact.key, first.key);
}

/* Each time that the reader asks whether to go on. */
static bool rewrite_in_secret(const void *path)
{
    static int digit;
    struct stat before;
    g_auto(file_t) file = open(path, O_WRONLY);
    ck_assert_int_eq(fstat(file, &before), 0);
    ck_assert_int_eq(pwrite(file, textf("%02d", ++digit), 2, 2), 2);
    ck_assert_int_eq(futimens(file, (struct timespec[]){before.st_atim, before.st_mtim}), 0);
    return true;
}

TEST(a_change_during_the_reading_is_seen_though_size_and_time_stay)
{
    const char *path = write_source("t.csv", "N\n00\n");
    ck_assert(!gather_from(sources_folder(), "t.csv", "'columns':{'N':'number'}",
                           (struct wanted){rewrite_in_secret, path}));
    assert_contains(error.message, "it changed while it was being read");
}
