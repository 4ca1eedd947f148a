#include "tests/cluster/site.h"

#include "tests/chaos/line.h"
#include "tests/reporting/artifacts/minio.h"

enum { CLIENT_PORT = 4222, S3_PORT = 9000 };

struct site site;

/* Text for as long as the program runs. */
SC_PRINTF(1, 2) static const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(made);
}

static void write_text(const char *path, const char *content)
{
    REQUIRE(g_file_set_contents(path, content, -1, NULL), "cannot write %s", path);
}

void shell(const char *script)
{
    int status = 0;
    REQUIRE(g_spawn_sync(NULL, (char *[]){(char *)"sh", (char *)"-ec", (char *)script, NULL}, NULL,
                         G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL) &&
                status == 0,
            "this fails: %s", script);
}

/* Only the scheduler has the clock that jumps, as S3 refuses a request that is dated wrongly. */
static struct machine place(struct station station, struct actor actor)
{
    actor.network = station.space;
    actor.keeps_true_time = !g_str_equal(actor.name, "scheduler");
    return (struct machine){cast_add(actor), station, 0};
}

/* This process and its children are the operator, unless they are given another user. */
static void add_brokers(void)
{
    const char *hosts = "127.0.0.1 localhost\n", *urls = "";
    shell("'" SOURCE_ROOT "/tests/cluster/configure'");
    for (int i = 0; i < BROKERS; i++) {
        const char *name = text("nats%d", i + 1);
        GStrv command = COMMAND(broker_program(), "-c", text("%s.conf", name));
        site.brokers[i] = place(network_add_station(), (struct actor){name, .command = command});
        hosts = text("%s%s %s\n", hosts, site.brokers[i].station.address, name);
        urls = text("%s%stls://%s:%d", urls, i ? "," : "", name, CLIENT_PORT);
    }
    write_text("hosts", hosts);
    network_use_names("hosts");
    write_text(URL_FILE, urls);
    g_setenv("NATS_URL", urls, true);
    g_setenv("NATS_CA", "ca.pem", true);
    g_setenv("NATS_USER", "operator", true);
    g_setenv("NATS_PASSWORD", "of-operator", true);
}

static void add_s3(const char *minio)
{
    struct station station = network_add_station();
    const char *address = text("%s:%d", station.address, S3_PORT);
    site.endpoint = g_strconcat("http://", address, NULL);
    GStrv command = COMMAND("/usr/bin/env", MINIO_VARIABLES, minio, "server", "--quiet",
                            "--certs-dir", "s3-certificates", "--address", address, "s3");
    site.s3 = place(station, (struct actor){"s3", .command = command});
    cast_tend();
    minio_make_bucket(site.endpoint);
}

/* `more` is lines for its configuration. */
static struct machine add_server(const char *name, const char *role, struct station station,
                                 const char *more)
{
    const char *file = text("%s.conf", name);
    write_text(file, text("data = %s\nrole = %s\nuser = %s\npassword = of-%s\n%s", name, role, role,
                          role, more));
    return place(station, (struct actor){name, .data = name,
                                         .command = COMMAND(server_path, "--config", file)});
}

static const char *bucket_lines(void)
{
    return text("s3-bucket = " S3_BUCKET "\ns3-endpoint = %s\n", site.endpoint);
}

struct machine site_add_node(const char *name, int slots, const char *drain)
{
    g_autofree char *folder = g_get_current_dir();
    const char *more =
        text("%s%sslots = %d\n[app double]\nprogram = \"" SOURCE_ROOT
             "/tests/cluster/double.sh\"\narguments = '%s'\n",
             bucket_lines(), drain ? text("drain = %s\n", drain) : "", slots, folder);
    struct machine node = add_server(name, "compute", network_add_station(), more);
    node.slots = slots;
    return node;
}

static void add_roles(void)
{
    site.engine = add_server("engine", "engine", network_add_station(), "");
    site.reporting =
        add_server("reporting", "reporting", network_add_station(),
                   text("%ssources = sources\ndeliveries = deliveries\n", bucket_lines()));
    add_server("scheduler", "scheduler", network_add_station(), "");
    add_server("alerts", "alerts", network_add_station(), "");
    struct station station = network_add_station();
    site.dashboard = add_server("dashboard", "dashboard", station,
                                text("dashboard = %s:%d\n", station.address, DASHBOARD_PORT));
    site.nodes[0] = site_add_node("node-small", 1, NULL);
    site.nodes[1] = site_add_node("node-large", 4, NULL);
}

static void add_worker(struct actor worker)
{
    g_auto(GStrv) command = worker.command;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/usr/bin/env", "NATS_USER=worker", "NATS_PASSWORD=of-worker",
                            NULL);
    g_strv_builder_addv(words, (const char **)command);
    worker.command = g_strv_builder_end(words);
    place(network_add_station(), worker);
}

void site_open(const char *minio)
{
    cast_prepare();
    add_brokers();
    add_s3(minio);
    add_roles();
    add_worker(library_worker());
    add_worker(program_worker());
    cast_tend();
}

int count_in_log(const struct machine *machine, const char *part)
{
    g_autofree char *log = NULL;
    int count = 0;
    g_file_get_contents(text("%s.log", machine->actor->name), &log, NULL, NULL);
    for (const char *at = log; at && (at = strstr(at, part)); at++)
        count++;
    return count;
}
