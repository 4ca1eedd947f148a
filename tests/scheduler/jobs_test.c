/* The scheduler's requests, against a real server. */
#include "scheduler/history.h"
#include "tests/scheduler/helpers.h"
#include "tests/support/doc.h"

#define PAGE "doc/scheduler.org"

TEST(the_manual_lists_the_subjects_headers_and_words)
{
    assert_table_lists_words(PAGE, "catch-ups", &catch_ups);
    assert_table_lists_words(PAGE, "reasons", &history_reasons);
    assert_table_lists(PAGE, "subjects", header_texts("proto/schedules.h", "SC_SUBJECT_", ""));
    assert_table_lists(PAGE, "headers", header_texts("proto/schedules.h", "SC_HEADER_", ""));
}

TEST(the_manuals_job_is_listed_as_it_was_put)
{
    g_autoptr(world_t) world = world_open("scheduler");
    put_calendar(world, "uk", ARGS("2030-01-01"));
    const char *job = doc_block(PAGE, "job");
    const char *answer = world_ok(world, SC_SUBJECT_JOBS_PUT, job);
    const char *listed = json_at(world_ok(world, SC_SUBJECT_JOBS_LIST, ""), "/jobs/0");
    for (const char *const *member = doc_column(PAGE, "members", 0); *member; member++) {
        const char *pointer = textf("/%s", *member);
        ck_assert_str_eq(json_at(listed, pointer), json_at(job, pointer));
    }
    assert_json(answer, "/changed", "true");
    assert_contains(text_at(answer, "/next_at"), ":30:00Z");
}

TEST(a_bad_job_is_refused_and_leaves_the_old_one)
{
    static const char *const cases[][2] = {
        {"'cron':'0 0 30 2 *','subject':'a'", "cron: can never fire"},
        {"'cron':'0 25 * * *','subject':'a'", "cron: in the hour"},
        {"'subject':'a'", "cron"},
        {"'cron':'@daily','subject':'a','catch_up':'some'",
         "catch_up: must be latest, none or all"},
        {"'cron':'@daily','subject':'a','catch_up_limit':3", "only where catch_up is"},
        {"'cron':'@daily','subject':'a','catch_up':'all','catch_up_limit':1001", "1000"},
        {"'cron':'@daily','subject':'a','calendars':['a b']", "calendars: must be"},
        {"'cron':'@daily','subject':'a','owner':'me'", "owner: "},
        {"'cron':'@daily','subject':'a','timezone':'UTC'", "timezone"},
        {"'cron':'@daily','subject':'a','time_zone':'London'", "time_zone: \"London\" is not"},
        {"'cron':'@daily','subject':'workflow.v1.start'", "the scheduler never publishes"},
        {"'cron':'@daily','subject':'workflow.v1.instances.cancel'", "subject: must not"},
        {"'cron':'@daily','subject':'scheduler.v1.jobs.remove'", "subject: must not"},
        {"'cron':'@daily','subject':'reporting.v1.presence'", "subject: must not"},
        {"'cron':'@daily','subject':'reporting.v1.report.fail'", "the server's own"},
        {"'cron':'@daily','subject':'compute.v1.submit'", "the server's own"},
        {"'cron':'@daily','subject':'alerts.v1.rules.remove'", "the server's own"},
        {"'cron':'@daily','subject':'$JS.API.INFO'", "subject: must not"},
        {"'cron':'@daily','subject':'_INBOX.a'", "subject: must not"},
        {"'cron':'@daily','subject':'workflow.*.start'", "subject: must be a literal"},
        {"'cron':'@daily','subject':'a 0\\r\\n\\r\\nPUB b'", "subject: must be a literal"},
    };
    g_autoptr(world_t) world = world_open("scheduler");
    put_job(world, "job", "@yearly");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *job = json("{'name':'job',%s}", cases[i][0]);
        assert_contains(world_refused(world, SC_SUBJECT_JOBS_PUT, job, "invalid"), cases[i][1]);
    }
    const char *two_lines = json("{'name':'a\\nb','cron':'@daily','subject':'a'}");
    assert_contains(world_refused(world, SC_SUBJECT_JOBS_PUT, two_lines, "invalid"), "name: ");
    ck_assert_str_eq(job_at(world, "", "/cron"), "@yearly");
}

static const char *job_with_body_of(const char *name, int bytes)
{
    return json("{'name':'%s','cron':'@yearly','subject':'a','body':'%0*d'}", name, bytes - 2, 0);
}

TEST(a_body_that_the_broker_could_not_carry_is_refused)
{
    const char *settings = write_file(textf("%s/nats.conf", scratch_folder()), "max_payload: 4096");
    g_autoptr(world_t) world = world_open_broker(ARGS("-c", settings));
    world_start_server(world, ARGS("--role", "scheduler"));
    const char *job = job_with_body_of("big", 4000);
    assert_contains(world_refused(world, SC_SUBJECT_JOBS_PUT, job, "too_large"), "max_payload");
}

TEST(removing_twice_is_safe)
{
    g_autoptr(world_t) world = world_open("scheduler");
    put_job(world, "job", "@yearly");
    assert_json(world_ok(world, SC_SUBJECT_JOBS_REMOVE, json("{'name':'job'}")), "/removed",
                "true");
    assert_json(world_ok(world, SC_SUBJECT_JOBS_REMOVE, json("{'name':'job'}")), "/removed",
                "false");
    assert_json(world_ok(world, SC_SUBJECT_JOBS_LIST, "{}"), "",
                "{'success':true,'jobs':[],'cursor':null}");
}

/* The names on each page, with a bar after the page. */
static const char *pages_of(struct world *world, const char *members)
{
    const char *names = "", *cursor = "null";
    do {
        const char *page =
            world_ok(world, SC_SUBJECT_JOBS_LIST, json("{%s,'cursor':%s}", members, cursor));
        for (int i = 0; i < count_at(page, "/jobs"); i++)
            names = textf("%s%s ", names, text_at(page, textf("/jobs/%d/name", i)));
        names = textf("%s| ", names);
        cursor = json_at(page, "/cursor");
    } while (!g_str_equal(cursor, "null"));
    return names;
}

TEST(the_list_is_paged_by_name_within_a_prefix)
{
    g_autoptr(world_t) world = world_open("scheduler");
    for (const char *const *name = ARGS("r:c", "s", "r:a", "a", "r:d", "r:b"); *name; name++)
        put_job(world, *name, "@yearly");
    ck_assert_str_eq(pages_of(world, "'limit':4"), "a r:a r:b r:c | r:d s | ");
    ck_assert_str_eq(pages_of(world, "'limit':2,'prefix':'r:'"), "r:a r:b | r:c r:d | ");
}

TEST(a_page_ends_where_a_message_is_full)
{
    g_autoptr(world_t) world = world_open("scheduler");
    for (const char *const *name = ARGS("a", "b", "c", "d"); *name; name++)
        world_ok(world, SC_SUBJECT_JOBS_PUT, job_with_body_of(*name, 256 * 1024));
    ck_assert_str_eq(pages_of(world, "'limit':10"), "a b c | d | ");
}
