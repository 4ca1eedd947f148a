/* engine-server on a disk that fills up. The disk is a small tmpfs in a namespace of the test's
 * own; a limit on the size of files does the same where the kernel allows no namespace. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "proto/alerts.h"
#include "proto/schedules.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"
#include "tools/common/places.h"

#define FULL "disk is full"

static bool tell_kernel(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool told = write(fd, text, strlen(text)) > 0;
    close(fd);
    return told;
}

/* Before there is any thread. NULL, which it says, if the kernel does not allow it. */
static const char *small_disk(void)
{
    const char *folder = scratch_folder();
    const char *user = textf("0 %u 1", getuid()), *group = textf("0 %u 1", getgid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && tell_kernel("/proc/self/setgroups", "deny") &&
        tell_kernel("/proc/self/uid_map", user) && tell_kernel("/proc/self/gid_map", group) &&
        mount("small", folder, "tmpfs", 0, "size=96m") == 0)
        return folder;
    puts("a test on a small disk is skipped: this kernel lets no user mount a tmpfs");
    return NULL;
}

static void leave_free(const char *disk, int mib)
{
    const char *path = textf("%s/filling", disk);
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct statvfs status;
    off_t size = 0;
    for (off_t step = 1 << 20; step >= 4096; step /= 16) {
        while (statvfs(disk, &status) == 0 &&
               status.f_bavail * status.f_frsize > (size_t)mib << 20 &&
               posix_fallocate(fd, size, step) == 0)
            size += step;
    }
    close(fd);
}

static void make_room(const char *disk)
{
    ck_assert_int_eq(unlink(textf("%s/filling", disk)), 0);
}

static const char *start_of(const char *id)
{
    return json("{'type':'t','instance_id':'%s'}", id);
}

static void define_t(struct world *world)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','steps':[{'name':'a','subject':'do.a'}]}"));
}

static bool says(struct world *world, const char *subject, const char *body, const char *part)
{
    const char *answer = world_try(world, subject, body);
    return answer && strstr(answer, part);
}

static bool has_run(struct world *world, const char *id)
{
    return says(world, SC_SUBJECT_INSTANCES_GET, json("{'instance_id':'%s'}", id), "\"instance\"");
}

/* Asks for a change that is harmless whether or not it is made. */
static void await_suspension(struct world *world)
{
    const char *body = json("{'type':'u','steps':[{'name':'a','subject':'do.a'}]}");
    WAIT_UNTIL(says(world, SC_SUBJECT_DEFINITIONS_PUT, body, FULL));
    /* It takes up the roles one by one. */
    WAIT_UNTIL(says(world, SC_SUBJECT_JOBS_LIST, "", FULL));
}

static void send_starts_in_vain(struct world *world)
{
    world_publish(world, SC_SUBJECT_START, start_of("published"));
    assert_contains(world_refused(world, SC_SUBJECT_START, start_of("refused"), "unavailable"),
                    FULL);
    world_refused(world, SC_REPORT_SUBJECT_TRIGGER, "", "unavailable");
}

static bool works_to_completion(struct world *world, struct responder *worker, const char *id)
{
    while (calls_waiting(worker) > 0)
        call_complete(next_call(worker), "1");
    const char *answer =
        world_try(world, SC_SUBJECT_INSTANCES_GET, json("{'instance_id':'%s'}", id));
    return answer && json_is(answer, "/instance/status", "'completed'");
}

static void expect_resumption(struct world *world, struct responder *worker)
{
    WAIT_UNTIL(has_run(world, "published"));
    world_ok(world, SC_SUBJECT_START, start_of("later"));
    for (const char *const *id = ARGS("open", "published", "later"); *id; id++)
        WAIT_UNTIL(works_to_completion(world, worker, *id));
    ck_assert(!has_run(world, "refused"));
    world_ok(world, SC_SUBJECT_JOBS_PUT, json("{'name':'j','cron':'0 0 1 1 *','subject':'to.j'}"));
}

static void limit_files(GPid process, rlim_t bytes)
{
    struct rlimit limit;
    ck_assert_int_eq(prlimit(process, RLIMIT_FSIZE, NULL, &limit), 0);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    ck_assert_int_eq(prlimit(process, RLIMIT_FSIZE, &limit, NULL), 0);
}

/* ThreadSanitizer writes a file before main(), so it cannot start under the limit. */
#ifdef __SANITIZE_THREAD__
enum { WAYS_TO_MEET_THE_LIMIT = 1 };
#else
enum { WAYS_TO_MEET_THE_LIMIT = 2 };
#endif

TEST_ROUNDS(starts_are_unavailable_while_no_write_succeeds_and_then_work_resumes,
            WAYS_TO_MEET_THE_LIMIT)
{
    g_autoptr(world_t) world = world_open(NULL);
    define_t(world);
    world_ok(world, SC_SUBJECT_START, start_of("open"));
    if (_i == 0) {
        limit_files(world->server, 0);
    } else {
        world_kill_server(world);
        world_launch_server(
            world, args_join(ARGS("prlimit", "--fsize=0:"), world_server_command(world, NULL)));
    }
    await_suspension(world);
    send_starts_in_vain(world);
    struct responder *worker = responder_open(world, "do.a");
    limit_files(world->server, RLIM_INFINITY);
    expect_resumption(world, worker);
}

TEST(a_suspended_server_refuses_on_every_subject_and_stops_cleanly_on_a_signal)
{
    g_autoptr(world_t) world = world_open(NULL);
    limit_files(world->server, 0);
    await_suspension(world);
    const char *const *roles[] = {
        header_texts("proto/subjects.h", "SC_SUBJECT_", SC_WORKFLOW_PREFIX),
        header_texts("proto/reports.h", "SC_REPORT_SUBJECT_", SC_REPORTING_PREFIX),
        header_texts("proto/schedules.h", "SC_SUBJECT_", SC_SCHEDULER_PREFIX),
        header_texts("proto/alerts.h", "SC_ALERT_SUBJECT_", SC_ALERTS_PREFIX),
    };
    WAIT_UNTIL(says(world, SC_ALERT_SUBJECT_STATUS, "", FULL));
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        ck_assert_ptr_nonnull(*roles[i]);
        for (const char *const *subject = roles[i]; *subject; subject++) {
            bool is_a_command = g_str_equal(*subject, SC_REPORT_SUBJECT_FAIL);
            if (!is_a_command && !g_str_has_suffix(*subject, ".presence"))
                assert_contains(world_refused(world, *subject, "{}", "unavailable"), FULL);
        }
    }
    world_stop_server(world);
}

static void launch_with_own_broker(struct world *world)
{
    world_launch_server(world, ARGS(build_path("tools/engine-server"), "--data", world->data));
}

static struct world *world_with_own_broker(const char *disk)
{
    struct world *world = g_new0(struct world, 1);
    *world = (struct world){.folder = scratch_folder(),
                            .data = textf("%s/data", disk),
                            .responders = g_ptr_array_new_with_free_func(responder_free)};
    launch_with_own_broker(world);
    WAIT_UNTIL(strstr(world_server_log(world), "server: ready"));
    world->url = keep(private_url(world->data));
    world_connect(world);
    return world;
}

static bool stream_holds(struct world *world, const char *part)
{
    return says(world, "$JS.API.STREAM.LIST", "", part);
}

TEST_ROUNDS(work_resumes_when_the_private_broker_shares_the_full_disk, 2)
{
    const char *disk = small_disk();
    if (!disk)
        return;
    g_autoptr(world_t) world = world_with_own_broker(disk);
    define_t(world);
    world_ok(world, SC_SUBJECT_START, start_of("open"));
    if (_i == 1)
        world_kill_server(world);
    leave_free(disk, 0);
    if (_i == 1)
        launch_with_own_broker(world);
    /* This hangs the stream, before the server's close frees its logs. */
    if (_i == 0)
        natsConnection_PublishString(world->nats, SC_SUBJECT_START, textf("%020000d", 0));
    WAIT_UNTIL(strstr(world_server_log(world), "suspended until"));
    await_suspension(world);
    send_starts_in_vain(world);
    struct responder *worker = responder_open(world, "do.a");
    make_room(disk);
    expect_resumption(world, worker);
    WAIT_UNTIL(stream_holds(world, SC_SUBJECT_START));
}

static struct world *world_on(const char *disk, const char *const *options)
{
    struct world *world = world_open_broker(NULL);
    world->data = textf("%s/data", disk);
    world_start_server(world, options);
    return world;
}

TEST(the_reserve_refuses_who_asks_and_takes_what_is_published)
{
    const char *disk = small_disk();
    if (!disk)
        return;
    leave_free(disk, 40);
    g_autoptr(world_t) world = world_on(disk, ARGS("--role", "engine"));
    define_t(world);
    assert_contains(world_refused(world, SC_SUBJECT_START, start_of("asked"), "unavailable"),
                    "64 MiB");
    world_publish(world, SC_SUBJECT_START, start_of("published"));
    WAIT_UNTIL(has_run(world, "published"));
    make_room(disk);
    WAIT_UNTIL(says(world, SC_SUBJECT_START, start_of("asked"), "\"duplicate\":false"));
}

TEST(doctor_finds_a_fault_just_where_starts_are_refused)
{
    const char *disk = small_disk();
    if (!disk)
        return;
    g_autoptr(world_t) world = world_on(disk, ARGS("--role", "engine"));
    leave_free(disk, 70);
    ck_assert_int_eq(world_ctl(world, ARGS("doctor")).status, 0);
    leave_free(disk, 60);
    struct finished finished = world_ctl(world, ARGS("doctor"));
    ck_assert_int_eq(finished.status, 1);
    assert_contains(finished.out, "under 64 MiB the server refuses new runs");
}

TEST(what_a_suspended_server_cannot_hold_comes_from_the_stream_and_is_logged_once)
{
    enum { STARTS = 72, PADDING = 1000000 };
    const char *disk = small_disk();
    if (!disk)
        return;
    g_autoptr(world_t) world = world_on(disk, ARGS("--role", "engine,scheduler"));
    define_t(world);
    world_stop_server(world);
    leave_free(disk, 0);
    world_launch_server(world, world_server_command(world, ARGS("--role", "engine,scheduler")));
    await_suspension(world);
    for (int i = 0; i < STARTS; i++) {
        g_autofree char *padded = g_strdup_printf("%-*s", PADDING, start_of(textf("r%d", i)));
        world_publish(world, SC_SUBJECT_START, padded);
    }
    await_suspension(world);
    const char *said = "memory holds no more", *log = world_server_log(world);
    assert_contains(log, said);
    ck_assert_ptr_eq(strstr(log, said), g_strrstr(log, said));
    make_room(disk);
    for (int i = 0; i < STARTS; i++)
        WAIT_UNTIL(has_run(world, textf("r%d", i)));
}

TEST(a_report_that_finds_no_room_waits_for_it_and_spends_no_attempt)
{
    enum { ROWS = 12000 };
    const char *disk = small_disk();
    if (!disk)
        return;
    g_autoptr(world_t) world = world_open(NULL);
    world_stop_server(world);
    /* Only bulk data is on the small disk, so the databases go on. */
    for (const char *const *name = ARGS("artifacts", "scratch"); *name; name++) {
        const char *place = textf("%s/%s", world->data, *name);
        ck_assert_int_eq(mkdir(textf("%s/%s", disk, *name), 0700), 0);
        ck_assert(rmdir(place) == 0 && symlink(textf("%s/%s", disk, *name), place) == 0);
    }
    world_start_server(world, NULL);
    g_autoptr(GString) trades = g_string_new("Book,Amount\n");
    for (int i = 0; i < ROWS; i++)
        g_string_append(trades, "A,2\n");
    write_file(textf("%s/trades.csv", world->sources), trades->str);
    define_total(world, "sum", NULL);
    leave_free(disk, 0);
    const char *id = trigger(world, "sum");
    WAIT_UNTIL(
        says(world, SC_SUBJECT_INSTANCES_GET, json("{'instance_id':'%s'}", id), "busy_worker"));
    make_room(disk);
    assert_json(ended_report(world, id), "/state", "'completed'");
    assert_json(rows_of(world, id, "total"), "", "[[12000,24000]]");
    assert_json(world_run(world, id), "/steps/0/attempts", "1");
}
