#include "tools/server/address.h"

#include <errno.h>
#include <glib.h>
#include <netinet/in.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "engine/runtime/log.h"
#include "proto/random.h"
#include "tools/common/places.h"

#define HOST "127.0.0.1"
#define USER PRIVATE_BROKER_USER

char *address_url(const struct address *address)
{
    return g_strdup_printf("nats://" USER ":%s@" HOST ":%u", address->secret, address->port);
}

/* Apart from the URL that engine-ctl reads, which goes when the folder uses another broker. */
static char *memory_path(const char *data_dir)
{
    return g_build_filename(data_dir, "nats", "address", NULL);
}

bool address_recall(struct address *address, const char *data_dir)
{
    g_autofree char *path = memory_path(data_dir);
    g_autofree char *url = NULL;
    return g_file_get_contents(path, &url, NULL, NULL) &&
           sscanf(url, "nats://" USER ":%64[0-9a-f]@" HOST ":%5u", address->secret,
                  &address->port) == 2 &&
           strlen(address->secret) == sizeof address->secret - 1 && address->port > 0 &&
           address->port <= UINT16_MAX;
}

/* That port if it is free, or any free one for 0. Otherwise 0, with errno. */
static unsigned free_port(unsigned port)
{
    struct sockaddr_in at = {.sin_family = AF_INET,
                             .sin_port = htons((uint16_t)port),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof at;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return 0;
    bool bound = setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                 bind(fd, (struct sockaddr *)&at, size) == 0 &&
                 getsockname(fd, (struct sockaddr *)&at, &size) == 0;
    close(fd);
    return bound ? ntohs(at.sin_port) : 0;
}

bool address_choose(struct address *address, const char *data_dir, struct sc_error *error)
{
    if (address_recall(address, data_dir)) {
        if (free_port(address->port))
            return true;
        log_warning("server",
                    "port %u is taken, so the private broker moves; give workers the "
                    "new URL from `engine-ctl env`",
                    address->port);
    }
    /* A new secret too: clients that reconnect have offered the old one to whoever has the port. */
    sc_random_hex(address->secret, sizeof address->secret);
    address->port = free_port(0);
    return address->port != 0 ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "cannot find it an address on " HOST ": %s",
                   g_strerror(errno));
}

/* What is there already is left, so that the broker can start on a full disk. */
static bool write_private(const char *path, const char *text, struct sc_error *error)
{
    g_autofree char *present = NULL;
    if (g_file_get_contents(path, &present, NULL, NULL) && g_str_equal(present, text))
        return true;
    g_autoptr(GError) fault = NULL;
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &fault) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

bool address_save(const struct address *address, const char *data_dir, const char *config_path,
                  struct sc_error *error)
{
    g_autofree char *config =
        g_strdup_printf("# engine-server writes this each time that it starts the broker.\n"
                        "listen: \"" HOST ":%u\"\n"
                        "authorization { user: \"" USER "\", password: \"%s\" }\n",
                        address->port, address->secret);
    g_autofree char *url_path = private_url_path(data_dir);
    g_autofree char *url = address_url(address);
    g_autofree char *line = g_strconcat(url, "\n", NULL);
    g_autofree char *memory = memory_path(data_dir);
    return write_private(config_path, config, error) && write_private(memory, line, error) &&
           write_private(url_path, line, error);
}
