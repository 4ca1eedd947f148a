#include "tools/bench/trades.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>
#include <utime.h>

#include "tools/bench/programs.h"
#include "tools/common/json.h"

static void write_trade(FILE *file, GRand *random, int number)
{
    static const char *const currencies[] = {"USD", "EUR", "GBP", "JPY",
                                             "CHF", "CAD", "AUD", "SEK"};
    int book = g_rand_int_range(random, 0, 40), party = g_rand_int_range(random, 0, 500);
    int currency = g_rand_int_range(random, 0, G_N_ELEMENTS(currencies));
    int day = g_rand_int_range(random, 0, 12 * 28);
    int quantity = g_rand_int_range(random, -10000, 10001);
    int cents = g_rand_int_range(random, 100, 50000), value = ABS(quantity) * cents;
    fprintf(file, "T%08d,BOOK-%02d,Counterparty %d,%s,2026-%02d-%02d,%d,%d.%02d,%s%d.%02d\n",
            number, book, party, currencies[currency], day / 28 + 1, day % 28 + 1, quantity,
            cents / 100, cents % 100, quantity < 0 ? "-" : "", value / 100, value % 100);
}

bool trades_write(const char *path, int count, guint32 seed, struct sc_error *error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return sc_fail(error, SC_CODE_INVALID, "cannot write %s: %s", path, g_strerror(errno));
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    fputs("trade_id,book,counterparty,currency,trade_date,quantity,price,market_value\n", file);
    for (int i = 0; i < count; i++)
        write_trade(file, random, i);
    bool written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    time_t then = time(NULL) - 60;
    return (fclose(file) == 0 && written && utime(path, &(struct utimbuf){then, then}) == 0) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write %s: %s", path, g_strerror(errno));
}

/* The shell reads a name in double quotes as C would. */
char *trades_ask_sqlite(const char *path, struct sc_error *error)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_autofree char *import = g_strdup_printf(".import --csv \"%s\" trades", escaped);
    const char *query = TRADES_QUERY;
    return output_of((const char *const[]){"sqlite3", "-init", "/dev/null", "-batch", "-csv",
                                           ":memory:", import, query, NULL},
                     error);
}

char *trades_ask_duckdb(const char *path, struct sc_error *error)
{
    g_autoptr(GString) sql = g_string_new(path);
    g_string_replace(sql, "'", "''", 0);
    g_string_prepend(sql, "with trades as (from read_csv('");
    g_string_append(sql, "')) " TRADES_QUERY);
    return output_of((const char *const[]){"duckdb", "-csv", "-noheader", "-c", sql->str, NULL},
                     error);
}

static bool is_same_row(struct sc_span row, const char *line)
{
    g_auto(GStrv) cells = g_strsplit(line, ",", -1);
    return g_strv_length(cells) == 4 && sc_json_string_is(sc_json_follow(row, "/0"), cells[0]) &&
           sc_json_string_is(sc_json_follow(row, "/1"), cells[1]) &&
           number_in(row, "/2") == g_ascii_strtod(cells[2], NULL) &&
           fabs(number_in(row, "/3") - g_ascii_strtod(cells[3], NULL)) < 0.005;
}

bool trades_compare(struct sc_span rows, const char *csv, struct sc_error *error)
{
    g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
    if (sc_json_count(rows) + 1 != g_strv_length(lines))
        return sc_fail(error, SC_CODE_INVALID, "the report has %zu rows, and its rival %d",
                       sc_json_count(rows), (int)g_strv_length(lines) - 1);
    char **line = lines;
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row); line++) {
        if (!is_same_row(row.value, *line))
            return sc_fail(error, SC_CODE_INVALID, "the report has %.*s, and its rival %s",
                           SC_SPAN_ARGS(row.value), *line);
    }
    return true;
}
