#include "tests/chaos/lineup.h"

#include <unistd.h>

#include "tests/chaos/cast.h"
#include "tests/chaos/line.h"

#define SERVER server_path, "--config", "server.conf"

static void add_roles_and_broker(void)
{
    const char *host = own_address();
    g_autofree char *url = g_strdup_printf("nats://%s:14222", host);
    REQUIRE(g_file_set_contents(URL_FILE, url, -1, NULL), "cannot write the broker's URL");
    g_setenv("NATS_URL", url, true);

    static const char *const roles[][2] = {{"engine", "data/engine.db-wal"},
                                           {"reporting", "data/reporting.db-wal"},
                                           {"scheduler", "data/scheduler.db-wal"},
                                           {"compute", "data/scratch"}};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        cast_add((struct actor){.name = roles[i][0],
                                .sign = roles[i][1],
                                .command = COMMAND(SERVER, "--role", roles[i][0])});
    }
    cast_add((struct actor){
        .name = "broker",
        .sign = "data/engine.db-wal",
        .command = COMMAND(broker_program(), "-a", host, "-p", "14222", "-js", "-sd", "broker"),
        .keeps_true_time = true});
}

static void add_all_in_one(void)
{
    REQUIRE(symlink("data/nats.url", URL_FILE) == 0, "cannot link to the broker's URL");
    g_unsetenv("NATS_URL");
    cast_add((struct actor){.name = "server", .sign = "data/scratch", .command = COMMAND(SERVER)});
    cast_add((struct actor){.name = "private broker", .sign = "data/reporting.db-wal"});
}

void lineup_open(const struct settings *settings)
{
    static const char configuration[] = "data = data\nsources = sources\ndeliveries = deliveries\n"
                                        "slots = 4\n"
                                        "[app double]\nprogram = \"" CHAOS_SOURCE "/double.sh\"\n";
    cast_prepare();
    REQUIRE(g_file_set_contents("server.conf", configuration, -1, NULL),
            "cannot write server.conf");
    (settings->all_in_one ? add_all_in_one : add_roles_and_broker)();
    cast_actor(0)->data = "data"; /* which all share */
    cast_add(library_worker());
    cast_add(program_worker());
    cast_tend();
}
