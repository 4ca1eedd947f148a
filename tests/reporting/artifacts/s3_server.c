#include "tests/reporting/artifacts/s3_server.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/reporting/artifacts/helpers.h"
#include "tests/support/machine.h"
#include "tests/support/process.h"

static const struct s3_effort effort = {.patience_ns = PATIENCE_NS};

static const char *address;
static char endpoint[32];
static GPid server, starter;
static scratch_t *folder;

/* ---- Before the suite runs, where Check's assertions do not work ---- */

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void stop_server(void)
{
    if (getpid() != starter)
        return;
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    scratch_free(folder);
}

static void start_server(const char *program)
{
    struct sc_error error;
    g_autofree char *parent =
        g_strdup_printf("%s/stepchain-test-s3-%u", g_get_tmp_dir(), (unsigned)getuid());
    if (!folder_make(parent, &error) || !(folder = scratch_new(parent, &error)))
        g_error("%s", error.message);
    g_autofree char *home = g_strconcat("HOME=", scratch_path(folder, ""), NULL);
    const char *const *environment = ARGS(home, MINIO_VARIABLES);
    const char *const *command = ARGS(program, "server", "--quiet", "--address",
                                      strrchr(endpoint, '/') + 1, scratch_path(folder, "objects"));
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_async(NULL, (char **)command, (char **)environment, flags, die_with_parent, NULL,
                       &server, NULL))
        g_error("cannot start %s", program);
    starter = getpid();
    atexit(stop_server);
}

static void *prepare(void *unused G_GNUC_UNUSED)
{
    minio_set_environment();
    g_autofree char *program = minio_find();
    if (!program) {
        fputs("SKIPPED: the tests of S3, as there is no minio on the PATH or in .cache/minio/bin\n",
              stderr);
        return NULL;
    }
    address = own_address();
    g_snprintf(endpoint, sizeof endpoint, "http://%s:%d", address, S3_PORT);
    start_server(program);
    minio_make_bucket(endpoint);
    return &server;
}

int with_s3(int rounds)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, prepare, NULL) ? rounds : 0;
}

/* ---- Within a test ---- */

const char *s3_server_address(void)
{
    return address;
}

struct s3_settings new_s3_settings(void)
{
    static int count;
    struct s3_settings settings = S3_DEFAULTS;
    settings.bucket = textf("s3://" S3_BUCKET "/test/%d-%d", getpid(), count++);
    settings.endpoint = endpoint;
    return settings;
}

static struct s3 *open_directly(struct s3_settings settings)
{
    settings.endpoint = endpoint;
    return s3_open(&settings, NULL);
}

const char *const *objects_in(const struct s3_settings *settings, const char *start)
{
    struct s3 *s3 = open_directly(*settings);
    struct sc_error error;
    GPtrArray *names = g_ptr_array_new();
    char *cursor = NULL;
    do
        assert_went(s3_list(s3, start, &cursor, names, effort, &error));
    while (cursor);
    s3_close(s3);
    for (unsigned i = 0; i < names->len; i++)
        keep(names->pdata[i]);
    g_ptr_array_add(names, NULL);
    return (const void *)keep((char *)g_ptr_array_free(names, false));
}

int count_objects(const struct s3_settings *settings, const char *start)
{
    return (int)g_strv_length((char **)objects_in(settings, start));
}

void set_object(const struct s3_settings *settings, const char *name, const char *content)
{
    struct s3 *s3 = open_directly(*settings);
    struct sc_error error;
    struct s3_request request = {content ? "PUT" : "DELETE", .object = name};
    if (content)
        request.payload = (struct s3_payload){
            content, .bytes = (int64_t)strlen(content),
            .sha256 = keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, content, -1))};
    assert_went(s3_do(s3, &request, effort, &error));
    s3_close(s3);
}
