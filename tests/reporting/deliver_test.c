/* Deliveries to folders and subjects, and results as files through engine-ctl. */
#include <stdio.h>
#include <unistd.h>

#include "reporting/deliver/manifest.h"
#include "tests/reporting/reports.h"
#include "tests/support/database.h"
#include "tests/support/doc.h"

#define PAGE "doc/results.org"
#define PLACE "risk/r_" AS_OF
#define DRAFT "risk/.r_" AS_OF ".draft"
#define TO_FOLDER "'deliver':{'folder':'risk','formats':['csv']}"
#define TO_SUBJECT "'deliver':{'subject':'desk','formats':['csv']}"
#define FIRST_CSV "n,amount\n3,60.5\n"
#define SECOND_CSV "n,amount\n1,7\n"

static const char *delivered_path(const struct world *world, const char *relative)
{
    return textf("%s/deliveries/%s", world->data, relative);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *listing(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    ck_assert_msg(entries, "there is no folder %s", folder);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, true);
    for (const char *name; (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_name);
    return keep(g_strjoinv(" ", (char **)names->pdata));
}

static bool delivery_is(struct world *world, const char *id, const char *state)
{
    return json_is(report(world, id), "/deliveries/0/state", textf("'%s'", state));
}

static const char *await_delivery(struct world *world, const char *id, const char *state)
{
    WAIT_UNTIL(delivery_is(world, id, state));
    return id;
}

static const char *await_cause(struct world *world, const char *id)
{
    ended_report(world, id);
    WAIT_UNTIL(!json_is(report(world, id), "/deliveries/0/cause", "null"));
    return text_at(report(world, id), "/deliveries/0/cause");
}

static const char *rerun_with_other_trades(struct world *world, const char *id)
{
    put_source(world, "trades.csv", "Book,Amount\nfx,7\n");
    return id_in(world_ok(world, SC_REPORT_SUBJECT_RERUN, json("{'report_instance_id':'%s'}", id)));
}

static const char *delivered_file(struct world *world, const char *delivery, const char *name,
                                  int *parts)
{
    GString *content = g_string_new(NULL);
    for (const char *offset = "0"; strcmp(offset, "null") != 0; ++*parts) {
        const char *part =
            world_ok(world, SC_REPORT_SUBJECT_FILES_GET,
                     json("{'delivery_id':'%s','name':'%s','offset':%s}", delivery, name, offset));
        size_t length;
        g_autofree unsigned char *bytes = g_base64_decode(text_at(part, "/data"), &length);
        g_string_append_len(content, (const char *)bytes, (gssize)length);
        offset = json_at(part, "/next_offset");
    }
    return keep(g_string_free(content, false));
}

static bool have_same_bytes(const char *path, const char *other)
{
    return process_run(ARGS("cmp", path, other)).status == 0;
}

TEST(the_manuals_example_is_delivered_as_engine_ctl_would_write_it)
{
    assert_table_lists_words(PAGE, "states", &delivery_states);
    g_autoptr(world_t) world = reports_open(NULL);
    put_source(world, "holdings.csv", doc_block("doc/reports.org", "holdings"));
    struct responder *desk = responder_open(world, "desk.reports");
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, doc_block(PAGE, "example"));
    const char *id = trigger(world, "holdings");

    const struct call *call = next_call(desk);
    const char *place = delivered_path(world, text_at(call->body, "/folder"));
    ck_assert_str_eq(listing(delivered_path(world, "risk")), "holdings_" AS_OF);
    ck_assert_str_eq(listing(place), MANIFEST_NAME " holdings.html holdings.xlsx");
    ck_assert_str_eq(read_file(textf("%s/" MANIFEST_NAME, place)), call->body);
    assert_json(call->body, "/state", "'completed'");
    const char *page = read_file(textf("%s/holdings.html", place));
    assert_contains(page, "66.7%");
    assert_contains(strstr(page, "Headline"), "1,250.00");
    ck_assert_str_eq(text_at(call->body, "/files/1/sha256"),
                     keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, page, -1)));
    call_complete(call, "");
    await_delivery(world, id, "delivered");

    const char *out = scratch_folder();
    world_ctl(world, ARGS("report", "get", id, "--format", "xlsx, JSON", "--out", out));
    world_ctl(world, ARGS("report", "get", id, "--out", textf("%s/page.html", out)));
    ck_assert_str_eq(listing(out), "holdings.results.json holdings.xlsx page.html");
    ck_assert(have_same_bytes(textf("%s/page.html", out), textf("%s/holdings.html", place)));
    ck_assert(have_same_bytes(textf("%s/holdings.xlsx", out), textf("%s/holdings.xlsx", place)));
    assert_json(read_file(textf("%s/holdings.results.json", out)), "/tables/by_currency/rows",
                "[['GBP',400],['USD',1250]]");
    ck_assert_str_eq(
        world_ctl(world, ARGS("report", "get", id, "by_currency", "--format", "csv")).out,
        "currency,value\nGBP,400\nUSD,1250\n");
    assert_contains(world_ctl(world, ARGS("report", "get", id, "--format", "csv")).err,
                    "one CSV file holds one table");
    ck_assert_int_eq(world_ctl(world, ARGS("report", "get", id, "--format", "xlsx")).status, 2);
    assert_contains(world_ctl(world, ARGS("report", "show", id)).out, "risk/holdings_" AS_OF);
}

TEST(a_presentation_that_does_not_fit_warns_and_loses_nothing)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", "'presentation':{'tables':{'total':{'columns':{'amuont':{}}}}}");
    const char *id = trigger(world, "r");
    assert_json(ended_report(world, id), "/state", "'completed_with_warnings'");
    ck_assert_str_eq(rows_of(world, id, "total"), TOTAL_ROWS);
    assert_contains(world_ctl(world, ARGS("report", "get", id, "--format", "html")).out,
                    "total has no column &#34;amuont&#34; (it has n, amount)");
}

TEST(the_order_of_a_presentations_tables_makes_a_version_and_null_is_none)
{
    g_autoptr(world_t) world = reports_open("reporting");
    ck_assert_int_eq(define_total(world, "r", "'presentation':{'tables':null}"), 1);
    ck_assert_int_eq(define_total(world, "r", "'presentation':{'tables':null}"), 1);
    ck_assert_int_eq(define_total(world, "r", "'presentation':{'tables':{'a':{},'b':{}}}"), 2);
    ck_assert_int_eq(define_total(world, "r", "'presentation':{'tables':{'b':{},'a':{}}}"), 3);
}

TEST(a_target_outside_the_deliveries_folder_or_on_the_servers_subjects_is_refused)
{
    static const char *const cases[][2] = {
        {"{'folder':'/tmp'}", "deliver.folder: must be a path below"},
        {"{'folder':'a/../..'}", "deliver.folder: must be a path below"},
        {"{'folder':'a/.r_x.draft'}", "deliver.folder: must be a path below"},
        {"{'folder':'a/r_2026-03-31/b'}", "gets its own folder"},
        {"{'folder':'a/{as_of}'}", "gets its own folder"},
        {"[{'folder':'a'},{'folder':'a/'}]", "deliver[1].folder: is given twice"},
        {"{'subject':'workflow.v1.start'}", "deliver.subject"},
        {"{'subject':'reporting.v1.definitions.remove'}", "the server's own"},
        {"{'subject':'a b'}", "deliver.subject"},
        {"{'subject':'a','formats':['pdf']}", "csv, json, xlsx or html"},
        {"{'formats':['csv']}", "a folder, a subject or both"},
        {"{'folder':'a'},'run':{'post_processing':'ignore'}", "no results to deliver"},
    };
    g_autoptr(world_t) world = reports_open("reporting");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(
            definition_fault(world,
                             textf("'name':'r'," TRADES "," TOTAL ",'deliver':%s", cases[i][0])),
            cases[i][1]);
}

TEST(a_rerun_replaces_the_delivery_and_keeps_what_people_added)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", "'deliver':{'folder':'risk'}");
    const char *first = await_delivery(world, trigger(world, "r"), "delivered");
    ck_assert_str_eq(listing(delivered_path(world, PLACE)),
                     MANIFEST_NAME " r.html r.xlsx total.csv");
    write_file(delivered_path(world, PLACE "/notes/mine.txt"), "checked");

    define_total(world, "r", TO_FOLDER);
    await_delivery(world, rerun_with_other_trades(world, first), "delivered");
    ck_assert_str_eq(read_file(delivered_path(world, PLACE "/total.csv")), SECOND_CSV);
    ck_assert_str_eq(listing(delivered_path(world, PLACE)), MANIFEST_NAME " notes total.csv");
    ck_assert_str_eq(read_file(delivered_path(world, PLACE "/notes/mine.txt")), "checked");
    ck_assert_str_eq(listing(delivered_path(world, "risk")), "r_" AS_OF);
}

TEST(other_parameters_get_another_folder)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", TO_FOLDER ",'parameters':{'p':{'type':'number','default':1}}");
    const char *usual = await_delivery(world, trigger(world, "r"), "delivered");
    await_delivery(world, trigger_with(world, "r", AS_OF, "'p':2"), "delivered");
    assert_contains(listing(delivered_path(world, "risk")), "r_" AS_OF " r_" AS_OF "_");
    assert_contains(read_file(delivered_path(world, PLACE "/" MANIFEST_NAME)), usual);
}

TEST(an_older_instance_that_completes_later_delivers_nothing)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", TO_FOLDER ",'concurrency_policy':'allow'");
    struct responder *last_step = intercept(world, "finalise");
    const char *older = trigger(world, "r"), *newer = trigger(world, "r");
    release(last_step, "finalise", newer);
    await_delivery(world, newer, "delivered");
    restart_after_kill(world, NULL);
    assert_json(release(last_step, "finalise", older), "/deliveries/0/state", "'superseded'");
    assert_contains(read_file(delivered_path(world, PLACE "/" MANIFEST_NAME)), newer);
}

TEST_ROUNDS(a_stuck_delivery_tells_its_cause_follows_no_link_and_goes_on_after_a_kill, 2)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *elsewhere = scratch_folder(),
               *link = delivered_path(world, _i == 0 ? "risk" : PLACE);
    g_mkdir_with_parents(keep(g_path_get_dirname(link)), 0700);
    ck_assert_int_eq(symlink(elsewhere, link), 0);
    define_total(world, "r", TO_FOLDER);
    const char *first = trigger(world, "r");
    assert_contains(await_cause(world, first), "it is a file or a symbolic link");
    assert_contains(world_ctl(world, ARGS("report", "show", first)).out, "symbolic link");
    const char *second = rerun_with_other_trades(world, first);
    await_cause(world, second);
    ck_assert(delivery_is(world, first, "superseded"));

    world_kill_server(world);
    ck_assert_int_eq(unlink(link), 0);
    world_start_server(world, NULL);
    await_delivery(world, second, "delivered");
    ck_assert_str_eq(read_file(delivered_path(world, PLACE "/total.csv")), SECOND_CSV);
    ck_assert_str_eq(listing(delivered_path(world, "risk")), "r_" AS_OF);
    ck_assert_str_eq(listing(elsewhere), "");
}

enum crash { WHILE_STAGING, BEFORE_THE_MOVE, AFTER_THE_MOVE, CRASHES };

/* Turns a finished delivery into what a crash at that point leaves. */
static void wind_back(const struct world *world, enum crash crash)
{
    sql_change(textf("%s/reporting.db", world->data),
               textf("UPDATE deliveries SET state = 'waiting', ended_at = NULL, staged = %d",
                     crash != WHILE_STAGING));
    const char *to = crash == AFTER_THE_MOVE ? "taken by its reader" : DRAFT;
    ck_assert_int_eq(rename(delivered_path(world, PLACE), delivered_path(world, to)), 0);
    if (crash == WHILE_STAGING)
        write_file(delivered_path(world, DRAFT "/total.csv"), "n,am");
}

TEST_ROUNDS(whatever_a_crash_leaves_the_folder_appears_whole_and_once, CRASHES)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", TO_FOLDER);
    const char *id = await_delivery(world, trigger(world, "r"), "delivered");
    world_kill_server(world);
    wind_back(world, (enum crash)_i);
    world_start_server(world, NULL);
    await_delivery(world, id, "delivered");
    ck_assert_str_eq(listing(delivered_path(world, "risk")),
                     _i == AFTER_THE_MOVE ? "" : "r_" AS_OF);
    if (_i != AFTER_THE_MOVE)
        ck_assert_str_eq(read_file(delivered_path(world, PLACE "/total.csv")), FIRST_CSV);
}

TEST(an_announcement_is_repeated_across_a_kill_and_its_files_can_be_fetched)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'r'," TRADES "," TO_SUBJECT ",'app':'sql',"
                  "'queries':{'wide':'select hex(zeroblob(300000)) z from trades'}}");
    const char *id = await_delivery(world, trigger(world, "r"), "announcing");
    world_kill_server(world);
    struct responder *desk = responder_open(world, "desk");
    world_start_server(world, NULL);
    const struct call *unanswered = next_call(desk), *call = next_call(desk);
    ck_assert_str_eq(call->body, unanswered->body);
    const char *delivery = text_at(call->body, "/delivery_id");
    ck_assert_str_eq(sc_message_header(call->message, "Nats-Msg-Id"), delivery);

    int parts = 0;
    const char *content = delivered_file(world, delivery, "wide.csv", &parts);
    ck_assert_int_eq(parts, 4);
    assert_json(call->body, "/files/0/bytes", "1800005");
    ck_assert_str_eq(text_at(call->body, "/files/0/sha256"),
                     keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, content, -1)));
    world_refused(world, SC_REPORT_SUBJECT_FILES_GET,
                  json("{'delivery_id':'%s','name':'r.html'}", delivery), "not_found");
    call_complete(call, "");
    await_delivery(world, id, "delivered");
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM outbox WHERE subject = 'desk'"), 0);
}

TEST(a_rerun_withdraws_the_older_announcement_and_a_refusal_is_kept)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", TO_SUBJECT);
    const char *first = await_delivery(world, trigger(world, "r"), "announcing");
    const char *second = await_delivery(world, rerun_with_other_trades(world, first), "announcing");
    ck_assert(delivery_is(world, first, "superseded"));
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM outbox WHERE subject = 'desk'"), 1);
    const struct call *call = next_call(responder_open(world, "desk"));
    ck_assert_str_eq(text_at(call->body, "/rerun_of"), first);
    call_complete(call, json("{'success':false,'code':'invalid','message':'desk closed'}"));
    assert_json(report(world, await_delivery(world, second, "refused")), "/deliveries/0/cause",
                "'desk closed'");
}

TEST(retention_spares_an_open_delivery_and_its_files)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", TO_SUBJECT);
    define_total(world, "other", NULL);
    const char *id = await_delivery(world, trigger(world, "r"), "announcing");
    ended_report(world, trigger(world, "other"));
    restart_after_stop(world, ARGS("--report-retention", "1s"));
    WAIT_UNTIL(strstr(world_server_log(world), "retention removed instances: 1"));
    int parts = 0;
    ck_assert_str_eq(delivered_file(world, textf("%s.1", id), "total.csv", &parts), FIRST_CSV);
    call_complete(next_call(responder_open(world, "desk")), "");
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM deliveries") == 0);
}

/* ---- After a restore ---- */

static const char *back_up(struct world *world)
{
    const char *backup = textf("%s/backup", world->folder);
    const char *ctl = build_path("tools/engine-ctl");
    ck_assert_int_eq(process_run(ARGS(ctl, "backup", backup, "--data", world->data)).status, 0);
    return backup;
}

/* The deliveries folder stays as it is. Leaves the server stopped. */
static void restore(struct world *world, const char *backup)
{
    const char *old = textf("%s/old", world->folder), *ctl = build_path("tools/engine-ctl");
    world_stop_server(world);
    ck_assert_int_eq(rename(world->data, old), 0);
    ck_assert_int_eq(process_run(ARGS(ctl, "restore", backup, "--data", world->data)).status, 0);
    ck_assert_int_eq(rename(textf("%s/deliveries", old), textf("%s/deliveries", world->data)), 0);
}

TEST(a_restored_server_announces_nothing_until_it_is_resumed)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r", TO_SUBJECT);
    const char *id = await_delivery(world, trigger(world, "r"), "announcing");
    restore(world, back_up(world));
    struct responder *desk = responder_open(world, "desk");
    for (int starts = 0; starts < 2; starts++) {
        if (starts > 0)
            world_kill_server(world);
        struct responder *questions = responder_open(world, SC_SUBJECT_STATUS);
        world_start_server(world, NULL);
        next_call(questions);
        next_call(questions);
        responder_leave(questions);
        assert_contains(await_cause(world, id), "held since a restore");
        ck_assert_int_eq(calls_waiting(desk), 0);
    }
    ck_assert_int_eq(world_ctl(world, ARGS("resume", "--all")).status, 0);
    call_reply(next_call(desk), "{}", NULL);
    await_delivery(world, id, "delivered");
}

TEST(a_delivery_from_a_backup_does_not_replace_a_later_one)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *obstacle = write_file(delivered_path(world, "risk"), "");
    define_total(world, "r", TO_FOLDER);
    const char *first = trigger(world, "r");
    await_cause(world, first);
    const char *backup = back_up(world);
    ck_assert_int_eq(unlink(obstacle), 0);
    await_delivery(world, rerun_with_other_trades(world, first), "delivered");

    restore(world, backup);
    world_start_server(world, NULL);
    ck_assert_int_eq(world_ctl(world, ARGS("resume", "--all")).status, 0);
    await_delivery(world, first, "superseded");
    ck_assert_str_eq(read_file(delivered_path(world, PLACE "/total.csv")), SECOND_CSV);
}
