#include <sys/stat.h>

#include "proto/subjects.h"
#include "tests/runtime/rig.h"

/* Notes {text}, and announces it on "noted". */
static bool add_note(void *context, struct request *request)
{
    const struct rig *rig = context;
    const char *text = sc_read_text(&request->reader, "text", SC_REQUIRED, NULL);
    if (!sc_reader_finish(&request->reader))
        return false;
    service_send(rig->service, sc_message_new("noted", NULL, sc_span_of(text), NULL));
    rig_note(request->db, text);
    return true;
}

static bool list_notes(void *context G_GNUC_UNUSED, struct request *request)
{
    sc_add_text(request->answer, "notes", notes_in(request->db));
    return true;
}

static struct rig *serving_rig(void)
{
    struct rig *rig = rig_open();
    service_route(rig->service, "add", add_note);
    service_route_query(rig->service, "list", list_notes);
    return rig;
}

static void add(struct rig *rig, const char *text)
{
    world_ok(rig->world, "add", json("{'text':'%s'}", text));
}

TEST(an_answered_change_is_on_disk_and_in_the_next_query)
{
    g_autoptr(rig_t) rig = serving_rig();
    add(rig, "a");
    ck_assert_str_eq(rig_notes(rig), "a");
    world_publish(rig->world, "add", json("{'text':'b'}"));
    add(rig, "c");
    assert_json(world_ok(rig->world, "list", ""), "/notes", "'a; b; c'");
}

TEST(a_refusal_has_its_code_and_the_service_error_header)
{
    g_autoptr(rig_t) rig = serving_rig();
    natsMsg *reply = NULL;
    ck_assert_int_eq(natsConnection_RequestString(&reply, rig->world->nats, "add",
                                                  json("{'txet':1}"), PATIENCE_NS / SC_MILLISECOND),
                     NATS_OK);
    assert_json(textf("%.*s", SC_SPAN_ARGS(sc_message_body(reply))), "/code", "'invalid'");
    assert_contains(sc_message_header(reply, SC_HEADER_SERVICE_ERROR), "txet");
    natsMsg_Destroy(reply);
}

TEST(an_answer_too_large_for_the_broker_becomes_a_refusal)
{
    g_autoptr(rig_t) rig = serving_rig();
    add(rig, textf("%0600000d", 1));
    add(rig, textf("%0600000d", 2));
    assert_contains(world_refused(rig->world, "list", "", "too_large"), "max_payload");
}

static void note_argument(void *text, struct db *db)
{
    rig_note(db, text);
}

TEST(a_failed_turn_sends_nothing_and_halts_the_host)
{
    g_autoptr(rig_t) rig = serving_rig();
    add(rig, "a");
    struct responder *noted = responder_open(rig->world, "noted");
    world_publish(rig->world, "add", json("{'text':'a'}"));
    ck_assert(host_wait(&rig->host, PATIENCE_NS));
    assert_contains(rig->host.fault.message, "UNIQUE");
    ck_assert(!service_call(rig->service, note_argument, (void *)"b"));
    rig_restart(rig);
    ck_assert_int_eq(calls_waiting(noted), 0);
    ck_assert_str_eq(rig_notes(rig), "a");
}

struct gate {
    GAsyncQueue *entered, *opened;
    struct rig *rig;
};

static void hold_turn(void *context, natsMsg *message G_GNUC_UNUSED)
{
    struct gate *gate = context;
    rig_note(service_db(gate->rig->service), "held");
    service_send(gate->rig->service, sc_message_new("noted", NULL, SC_LITERAL(""), NULL));
    g_async_queue_push(gate->entered, gate);
    g_async_queue_pop(gate->opened);
}

TEST(nobody_sees_a_turn_before_it_commits_and_queries_do_not_wait_for_it)
{
    g_autoptr(GAsyncQueue) entered = g_async_queue_new(), opened = g_async_queue_new();
    g_autoptr(rig_t) rig = serving_rig();
    struct responder *noted = responder_open(rig->world, "noted");
    struct gate gate = {entered, opened, rig};
    service_listen(rig->service, "hold", hold_turn, &gate);
    world_publish(rig->world, "hold", "");
    g_async_queue_pop(entered);
    assert_json(world_ok(rig->world, "list", ""), "/notes", "''");
    ck_assert_int_eq(calls_waiting(noted), 0);
    g_async_queue_push(opened, &gate);
    next_call(noted);
    ck_assert_str_eq(rig_notes(rig), "held");
}

static void write_a_mebibyte(void *argument G_GNUC_UNUSED, struct db *db)
{
    db_script(db, "DELETE FROM notes; INSERT INTO notes VALUES (hex(randomblob(256 * 1024)))");
}

static bool read_across_a_commit(void *context, struct request *request)
{
    const struct rig *rig = context;
    sc_add_integer(request->answer, "notes",
                   db_scalar(request->db, "SELECT count(*) FROM notes", DB_NO_VALUES));
    return service_call(rig->service, write_a_mebibyte, NULL);
}

TEST(queries_that_leave_no_gap_do_not_make_the_log_grow_without_bound)
{
    g_autoptr(rig_t) rig = rig_open();
    service_route_query(rig->service, "read", read_across_a_commit);
    for (int i = 0; i < 48; i++)
        world_ok(rig->world, "read", "");
    struct stat log;
    ck_assert_int_eq(stat(textf("%s/rig.db-wal", rig->world->data), &log), 0);
    ck_assert_int_gt(log.st_size, 16 << 20);
    ck_assert_int_lt(log.st_size, 32 << 20);
}

struct alarm {
    struct timer timer;
    struct rig *rig;
    const char *text;
};

static void ring(void *context)
{
    const struct alarm *alarm = context;
    rig_note(service_db(alarm->rig->service), alarm->text);
}

static void set_alarms(void *context, struct db *db G_GNUC_UNUSED)
{
    static struct alarm alarms[] = {{.text = "late"}, {.text = "disarmed"}, {.text = "early"}};
    struct rig *rig = context;
    int64_t due_ns = sc_monotonic_ns() + 30 * SC_MILLISECOND;
    for (struct alarm *alarm = alarms; alarm < alarms + G_N_ELEMENTS(alarms); alarm++) {
        *alarm = (struct alarm){{.fire = ring, .context = alarm}, rig, alarm->text};
        service_set_timer(rig->service, &alarm->timer, due_ns -= 10 * SC_MILLISECOND);
    }
    service_set_timer(rig->service, &alarms[1].timer, TIMER_NEVER);
}

TEST(timers_fire_in_order_within_a_turn)
{
    g_autoptr(rig_t) rig = rig_open();
    ck_assert(service_call(rig->service, set_alarms, rig));
    WAIT_UNTIL(strstr(rig_notes(rig), "late"));
    ck_assert_str_eq(rig_notes(rig), "early; late");
}

TEST(routes_return_with_the_broker)
{
    g_autoptr(rig_t) rig = serving_rig();
    world_kill_broker(rig->world);
    ck_assert(service_call(rig->service, note_argument, (void *)"offline"));
    world_start_broker(rig->world);
    const char *answer;
    WAIT_UNTIL((answer = world_try(rig->world, "list", "")));
    assert_json(answer, "/notes", "'offline'");
}

TEST(a_second_service_on_the_same_folder_or_account_is_refused)
{
    g_autoptr(rig_t) rig = serving_rig();
    struct sc_error error;
    struct host host = {.data_dir = rig->world->data, .nats_url = rig->world->url};
    ck_assert_ptr_null(service_open(&host, &rig_role, NULL, &error));
    assert_contains(error.message, "is already using");

    host.data_dir = scratch_folder();
    struct service *second = service_open(&host, &rig_role, NULL, &error);
    ck_assert(second && !service_start(second, &error));
    assert_contains(error.message, "is already running the rig role");
    service_close(second);
    add(rig, "still served");
}
