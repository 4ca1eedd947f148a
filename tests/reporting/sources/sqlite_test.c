#include "tests/reporting/sources/helpers.h"

#define COLUMNS "'columns':{'Id':'text','Day':'date','Marktwert':'number'}"
#define TABLE "create table t (id, day, marktwert);"
#define WAL "pragma journal_mode = wal; pragma wal_autocheckpoint = 0;"

static void run(sqlite3 *db, const char *sql)
{
    ck_assert_msg(sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
}

/* As the user's own program has it open. */
static sqlite3 *open_database(const char *sql)
{
    sqlite3 *db;
    g_autofree char *path = g_build_filename(sources_folder(), "t.db", NULL);
    ck_assert_int_eq(sqlite3_open(path, &db), SQLITE_OK);
    run(db, "pragma synchronous = off");
    run(db, sql);
    return db;
}

static bool gather_query(const char *sql, const char *members)
{
    return gather_file("t.db", textf("'format':'sqlite','query':'%s',%s", sql, members));
}

static bool gather_all(void)
{
    return gather_query("select * from t", COLUMNS);
}

static const char *const kept[][2] = {
    {"(7, '2026-03-31 18:00:00', 2), (1001.0, 20260330, 0.30000000000000004), (' x ', null, null)",
     "7|2026-03-31|2.0 1001|2026-03-30|0.3 x|NULL|NULL"},
    {"('a', '31.03.2026', '1.234'), ('b', 'N/A', '203.266.903,35'), ('c', '', '-')",
     "a|2026-03-31|1234.0 b|NULL|203266903.35 c|NULL|NULL"},
    {"('a', null, 1.5), ('b', null, '$1,234.50')", "a|NULL|1.5 b|NULL|1234.5"},
};

TEST_ROUNDS(each_value_is_read_as_its_declared_type, G_N_ELEMENTS(kept))
{
    sqlite3_close(open_database(textf(TABLE "insert into t values %s", kept[_i][0])));
    assert_went(gather_all());
    ck_assert_str_eq(query("select * from trades"), kept[_i][1]);
    assert_contains(shell(sources_folder(), "sha256sum t.db"), textf("%s ", gathered.file.key));
}

TEST(a_stored_number_keeps_every_bit)
{
    sqlite3_close(open_database(TABLE "insert into t values ('a', null, 0.1 + 0.2)"));
    assert_went(gather_all());
    ck_assert_str_eq(query("select marktwert = 0.1 + 0.2, marktwert = 0.3 from trades"), "1|0");
}

TEST(a_schema_may_use_json)
{
    sqlite3_close(open_database(
        "create table deals (body, id as (body ->> 'id'));"
        "insert into deals values (json_object('id', 'a', 'value', 2));"
        "create view t as select id, null day, body ->> 'value' marktwert from deals"));
    assert_went(gather_all());
    ck_assert_str_eq(query("select * from trades"), "a|NULL|2.0");
}

TEST(a_query_names_the_date_and_parameters_and_may_be_unpivoted)
{
    sqlite3_close(open_database("pragma encoding = 'utf-16'; create table t (book, day, usd, jpy);"
                                "insert into t values ('A', '2026-03-31', 1, 2),"
                                " ('B', '2026-03-31', 3, 4), ('A', '2026-03-30', 5, 6)"));
    assert_went(gather_query("select day, usd, jpy from t where day = :as_of and book = :book",
                             "'columns':{'Day':'date'},'unpivot':{}"));
    ck_assert_str_eq(query("select name, value from trades"), "usd|1.0 jpy|2.0");
}

#define GERMAN TABLE "insert into t values ('a', null, '1.234,50'), ('b', null, '2,5');"
#define SUM "'columns':{'s':'number'}"

static const char *const refused[][4] = {
    {TABLE "insert into t values ('a', null, 1), ('b', null, '12 apples')", "select * from t",
     COLUMNS, "t.db: row 2, column \"Marktwert\": \"12 apples\" is not a number"},
    {TABLE "insert into t values ('a', 1774958400, 1)", "select * from t", COLUMNS,
     "row 1, column \"Day\": \"1774958400\" is not a date"},
    {TABLE "insert into t values ('a', null, 1e999)", "select * from t", COLUMNS, "\"Inf\" is not"},
    {TABLE "insert into t values (x'ff41', null, 1)", "select * from t", COLUMNS, "is not UTF-8"},
    {TABLE "insert into t values ('a', null, '1,234')", "select * from t", COLUMNS, "two ways"},
    {"create table t (id, day, marktwert real);"
     "insert into t values ('a', null, '1.234'), ('b', null, '1.234,50')",
     "select * from t", COLUMNS, "1.234 is stored as a number, but row 2's \"1.234,50\" is text"},
    {GERMAN, "select sum(marktwert) s from t", SUM, "1.234,50"},
    {GERMAN "create view v as select total(marktwert) s from t", "select * from v", SUM,
     "1.234,50"},
    {GERMAN, "select marktwert * 2 s from t", SUM,
     "depend on t.marktwert, which holds text such as \"1.234,50\""},
    {GERMAN, "select cast(marktwert as real) s from t", SUM, "misreads"},
    {GERMAN, "select id, sum(coalesce(marktwert, 0) / 2) s from t group by id", SUM, "misreads"},
    {GERMAN, "select round(m) s, m from (select marktwert m from t)", SUM, "misreads"},
    {GERMAN "create view v as select -marktwert s from t", "select * from v", SUM,
     "cannot calculate with the text \"1.234,50\""},
    {GERMAN "create view v as select marktwert, marktwert * 2 s from t", "select * from v",
     "'columns':{'s':'number','marktwert':'text'}", "1.234,50"},
    {GERMAN "create view v as select replace(id, 'a', 'b') id, marktwert * 2 s from t",
     "select * from v", SUM, "1.234,50"},
    {GERMAN "create view u as select marktwert * 2 s from t; create view v as select * from u",
     "select s, replace(1, 2, 3) from v", SUM, "1.234,50"},
    {GERMAN "create view v as select rowid s from t where marktwert > 2", "select * from v", SUM,
     "1.234,50"},
    {TABLE "insert into t values ('a', null, 5), ('b', null, '$12')",
     "select marktwert + 1 s from t", SUM, "\"$12\""},
    {GERMAN, "select id, day from t", COLUMNS, "lack \"Marktwert\", and are: id, day"},
    {GERMAN, "select * from absent", COLUMNS, "query: no such table: absent (the tables are: t)"},
    {GERMAN, "delete from t returning *", COLUMNS, "not authorized"},
    {GERMAN, "attach `other.db` as other", COLUMNS, "not authorized"},
    {GERMAN, "vacuum into `other.db`", COLUMNS, "not authorized"},
    {"create view v as select load_extension('absent') s", "select * from v", SUM,
     "load_extension"},
    {TABLE, "select * from t", COLUMNS, "it has no rows"},
};

TEST_ROUNDS(a_bad_value_or_query_is_refused_and_changes_nothing, G_N_ELEMENTS(refused))
{
    sqlite3_close(open_database(refused[_i][0]));
    const char *before = shell(sources_folder(), "sha256sum *");
    assert_refused(gather_query(refused[_i][1], refused[_i][2]), SC_CODE_INVALID, refused[_i][3]);
    ck_assert_str_eq(shell(sources_folder(), "sha256sum *"), before);
}

static const char *const calculated[][3] = {
    {"select coalesce(marktwert, null) s from t", SUM, "1237.0"},
    {"select marktwert, rowid * 2 s from t", "'columns':{'s':'number','marktwert':'number'}",
     "6.0"},
    {"select n * 2 s from (select *, rowid n from t)", SUM, "6.0"},
    {"select marktwert, count(*) s from t where marktwert is not null group by 1",
     "'columns':{'s':'number','marktwert':'text'}", "2.0"},
    {"select 2 * replace(replace(marktwert, char(46), char()), char(44), char(46)) s from t", SUM,
     "2474.0"},
};

TEST_ROUNDS(a_query_may_calculate_beside_figures_that_are_text, G_N_ELEMENTS(calculated))
{
    sqlite3_close(open_database(GERMAN));
    assert_went(gather_query(calculated[_i][0], calculated[_i][1]));
    ck_assert_str_eq(query("select sum(s) from trades"), calculated[_i][2]);
}

TEST(what_is_no_whole_database_is_refused)
{
    sqlite3_close(open_database(TABLE "insert into t values (zeroblob(50000), null, 1)"));
    shell(sources_folder(), "truncate -s 20480 t.db");
    assert_refused(gather_all(), SC_CODE_INVALID, "malformed");
    write_source("t.db", "Id,Day,Marktwert\n");
    assert_refused(gather_all(), SC_CODE_INVALID, "t.db: it is not a SQLite database");
}

/* ---- Beside its writers ---- */

TEST(what_is_committed_to_the_log_is_read_and_no_more)
{
    sqlite3 *db = open_database(
        WAL TABLE "insert into t values ('old', null, 1); pragma wal_checkpoint(truncate);"
                  "insert into t values ('new', null, 2); pragma cache_size = 1;"
                  "begin; insert into t values (hex(zeroblob(100000)), null, 4)");
    assert_went(gather_all());
    ck_assert_str_eq(query("select id from trades"), "old new");
    assert_contains(shell(sources_folder(), "sha256sum t.db-wal"), textf("%s ", gathered.wal.key));
    ck_assert_int_gt(gathered.wal.bytes, 100000);
    sqlite3_close(db);
}

TEST(the_log_is_found_beside_a_links_target_and_only_inside_the_folder)
{
    sqlite3 *db = open_database(WAL TABLE "insert into t values ('new', null, 2)");
    const char *members = "'format':'sqlite','query':'select * from t'," COLUMNS;
    shell(sources_folder(), "ln -s t.db latest.db");
    assert_went(gather_file("latest.db", members));
    ck_assert_str_eq(query("select id from trades"), "new");
    shell(sources_folder(), textf("cp t.db u.db; cp t.db-wal %s/log; ln -s %s/log u.db-wal",
                                  data_folder(), data_folder()));
    assert_refused(gather_file("u.db", members), SC_CODE_INVALID, "its -wal file: it leads out");
    sqlite3_close(db);
}

TEST(reading_leaves_no_file_beside_a_database)
{
    sqlite3_close(open_database(WAL TABLE "insert into t values ('a', null, 1)"));
    assert_went(gather_all());
    ck_assert_str_eq(shell(sources_folder(), "ls"), "t.db\n");
}

TEST(half_a_transaction_is_never_read)
{
    g_autoptr(sqlite3) db =
        open_database(TABLE "insert into t values ('a', null, 1); pragma cache_size = 1;"
                            "begin; insert into t values (hex(zeroblob(100000)), null, 4)");
    assert_refused(gather_all(), SC_CODE_CONFLICT, "still being written");
    /* As a crash would leave them. */
    shell(sources_folder(), "cp t.db u.db; cp t.db-journal u.db-journal");
    assert_refused(gather_file("u.db", "'format':'sqlite','query':'select * from t'," COLUMNS),
                   SC_CODE_CONFLICT, "cut short");
    run(db, "rollback");
    assert_went(gather_all());
    ck_assert_str_eq(query("select id from trades"), "a");
}

/* Each time that the gathering looks up from its copying, it moves money between the first page of
 * rows and the last, and checkpoints. */
static bool transfer(const void *context)
{
    sqlite3 *db = *(sqlite3 *const *)context;
    run(db, "begin; update t set marktwert = marktwert + 1 where rowid = 1;"
            "update t set marktwert = marktwert - 1 where rowid = 500; commit;"
            "pragma wal_checkpoint(passive)");
    return true;
}

TEST(a_database_that_is_written_throughout_is_read_as_of_one_commit)
{
    g_autoptr(sqlite3) db = open_database(
        WAL TABLE "with recursive n (i) as (values (1) union all select i + 1 from n limit 500)"
                  " insert into t select hex(zeroblob(1000)), null, 10 from n;"
                  "pragma wal_checkpoint(passive)");
    assert_went(gather_from(sources_folder(), "t.db",
                            "'format':'sqlite','query':'select * from t'," COLUMNS,
                            (struct wanted){transfer, &db}));
    ck_assert_str_eq(query("select sum(marktwert), max(marktwert) > 10 from trades"), "5000.0|1");
}

TEST(a_fresh_log_makes_a_database_unsettled)
{
    sqlite3 *db = open_database(WAL TABLE "insert into t values ('a', null, 1)");
    shell(sources_folder(), "touch -d @1000 t.db");
    assert_refused(gather_query("select * from t", COLUMNS ",'settle':'10m'"), SC_CODE_CONFLICT,
                   "give the source \"settle\": \"0s\"");
    sqlite3_close(db);
}
