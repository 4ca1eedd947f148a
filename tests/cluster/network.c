#include "tests/cluster/network.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>

#include "reporting/artifacts/file.h"

/* Of a range that is set aside for documentation. */
#define SUBNET "192.0.2."

static int switch_space;

SC_PRINTF(1, 2) static void ip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *command = g_strconcat("ip ", words, NULL);
    int status = 0;
    REQUIRE(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) && status == 0,
            "cannot run: %s", command);
}

static bool set_own(const char *name, const char *text)
{
    g_autofree char *path = g_strconcat("/proc/self/", name, NULL);
    g_auto(file_t) file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && file_write(file, sc_span_of(text), &(struct sc_error){0});
}

static int present_space(void)
{
    int space = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
    REQUIRE(space >= 0, "cannot open the network namespace");
    return space;
}

bool network_open(void)
{
    g_autofree char *user = g_strdup_printf("0 %u 1", (unsigned)geteuid());
    g_autofree char *group = g_strdup_printf("0 %u 1", (unsigned)getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) != 0 || !set_own("uid_map", user) ||
        !set_own("setgroups", "deny") || !set_own("gid_map", group))
        return false;
    switch_space = present_space();
    ip("link set dev lo up");
    ip("link add name switch up type bridge");
    ip("address add " SUBNET "1/24 dev switch");
    return true;
}

struct station network_add_station(void)
{
    static int last_number = 1;
    struct station station;
    g_snprintf(station.port, sizeof station.port, "port%d", ++last_number);
    g_snprintf(station.address, sizeof station.address, SUBNET "%d", last_number);
    REQUIRE(unshare(CLONE_NEWNET) == 0, "cannot make a host: %s", g_strerror(errno));
    station.space = present_space();
    ip("link set dev lo up");
    ip("link add name eth0 type veth peer name %s netns /proc/%d/fd/%d", station.port, getpid(),
       switch_space);
    ip("address add %s/24 dev eth0", station.address);
    ip("link set dev eth0 up");
    REQUIRE(setns(switch_space, CLONE_NEWNET) == 0, "cannot return to the switch");
    network_mend(&station);
    return station;
}

void network_use_names(const char *path)
{
    REQUIRE(mount(path, "/etc/hosts", NULL, MS_BIND, NULL) == 0, "cannot name the hosts: %s",
            g_strerror(errno));
}

void network_cut(const struct station *station)
{
    ip("link set dev %s nomaster", station->port);
}

void network_mend(const struct station *station)
{
    ip("link set dev %s master switch up", station->port);
}
