#include "tools/dashboard/door.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "proto/random.h"

#define LOOPBACK "127.0.0.1"

static char *path_of(const char *data_dir, const char *name)
{
    return g_build_filename(data_dir, "dashboard", name, NULL);
}

static char *recall(const char *data_dir, const char *name)
{
    g_autofree char *path = path_of(data_dir, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

/* Not synced, which would slow each start: what a power cut takes is made anew. */
static bool remember(const char *data_dir, const char *name, const char *text,
                     struct sc_error *error)
{
    g_autofree char *path = path_of(data_dir, name);
    g_autoptr(GError) fault = NULL;
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &fault) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

static void forget(const char *data_dir, const char *name)
{
    g_autofree char *path = path_of(data_dir, name);
    unlink(path);
}

/* ---- The socket ---- */

/* The caller frees it with freeaddrinfo(). No name is looked up. */
static struct addrinfo *parse_address(const char *address)
{
    g_autofree char *uri = g_strconcat("//", address, NULL);
    g_autofree char *user = NULL, *host = NULL, *path = NULL;
    int port = -1;
    if (!g_uri_split(uri, G_URI_FLAGS_NONE, NULL, &user, &host, &port, &path, NULL, NULL, NULL) ||
        user || !host || !g_hostname_is_ip_address(host) || port < 0 || *path)
        return NULL;
    g_autofree char *service = g_strdup_printf("%d", port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    return getaddrinfo(host, service, &hints, &found) == 0 ? found : NULL;
}

bool door_address_is_valid(const char *address)
{
    struct addrinfo *at = parse_address(address);
    if (!at)
        return false;
    freeaddrinfo(at);
    return true;
}

static int listen_on(struct door *door, const char *address, struct sc_error *error)
{
    struct addrinfo *at = parse_address(address);
    g_assert(at);
    int listener = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, at->ai_addr, at->ai_addrlen) || listen(listener, SOMAXCONN)) {
        door->was_squatted |= errno == EADDRINUSE;
        sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot listen on %s: %s", address,
                     g_strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(at);
    return listener;
}

static int listen_as_before(struct door *door, const char *data_dir, struct sc_error *error)
{
    g_autofree char *port = recall(data_dir, "port");
    g_autofree char *before = g_strconcat(LOOPBACK ":", port, NULL);
    int listener = door_address_is_valid(before) ? listen_on(door, before, error) : -1;
    return listener >= 0 ? listener : listen_on(door, LOOPBACK ":0", error);
}

/* The URL comes last, as it tells engine-ctl that the rest is there. */
static bool publish_address(struct door *door, int listener, const char *data_dir, bool is_fixed,
                            struct sc_error *error)
{
    struct sockaddr_storage at;
    socklen_t size = sizeof at;
    char host[INET6_ADDRSTRLEN], port[8];
    if (getsockname(listener, (struct sockaddr *)&at, &size) ||
        getnameinfo((struct sockaddr *)&at, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot tell the dashboard's own address");
    const char *shown = g_str_equal(host, "0.0.0.0") || g_str_equal(host, "::") ? LOOPBACK : host;
    snprintf(door->url, sizeof door->url, strchr(shown, ':') ? "http://[%s]:%s/" : "http://%s:%s/",
             shown, port);
    return (is_fixed || remember(data_dir, "port", port, error)) &&
           remember(data_dir, "url", door->url, error);
}

/* ---- The secrets ---- */

static bool settle_secret(char *secret, const char *data_dir, const char *name, bool renew,
                          struct sc_error *error)
{
    g_autofree char *kept = renew ? NULL : recall(data_dir, name);
    if (kept && strspn(kept, "0123456789abcdef") == SECRET_LENGTH && !kept[SECRET_LENGTH]) {
        memcpy(secret, kept, SECRET_LENGTH + 1);
        return true;
    }
    sc_random_hex(secret, SECRET_LENGTH + 1);
    return remember(data_dir, name, secret, error);
}

/* ---- The door ---- */

static bool take_lock(struct door *door, const char *data_dir, struct sc_error *error)
{
    g_autofree char *folder = path_of(data_dir, ""), *path = path_of(data_dir, "lock");
    g_mkdir_with_parents(folder, 0700);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot open %s: %s", path, g_strerror(errno));
    if (fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        close(lock);
        return sc_fail(error, SC_CODE_CONFLICT, "another server has the dashboard of %s", data_dir);
    }
    door->lock = lock;
    forget(data_dir, "url");
    return true;
}

int door_open(struct door *door, const char *data_dir, const char *address, struct sc_error *error)
{
    if (!take_lock(door, data_dir, error))
        return -1;
    int listener =
        address ? listen_on(door, address, error) : listen_as_before(door, data_dir, error);
    if (listener >= 0 &&
        settle_secret(door->secret, data_dir, "secret", door->was_squatted, error) &&
        settle_secret(door->metrics_secret, data_dir, "metrics-secret", door->was_squatted,
                      error) &&
        publish_address(door, listener, data_dir, address != NULL, error))
        return listener;
    if (listener >= 0)
        close(listener);
    /* This process may end before it has the address, and the next must not trust them either. */
    if (door->was_squatted) {
        forget(data_dir, "secret");
        forget(data_dir, "metrics-secret");
    }
    door_shut(door, data_dir);
    return -1;
}

void door_shut(struct door *door, const char *data_dir)
{
    if (door->lock < 0)
        return;
    forget(data_dir, "url");
    close(door->lock);
    door->lock = -1;
}

static bool is_served(const char *data_dir)
{
    g_autofree char *path = path_of(data_dir, "lock");
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return false;
    struct flock holder = {.l_type = F_WRLCK};
    bool is_held = fcntl(lock, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    close(lock);
    return is_held;
}

/* A browser sends a fragment to no server, and puts it in no Referer. */
char *door_link(const char *data_dir)
{
    g_autofree char *url = is_served(data_dir) ? recall(data_dir, "url") : NULL;
    g_autofree char *secret = recall(data_dir, "secret");
    return url && secret ? g_strconcat(url, "#secret=", secret, NULL) : NULL;
}
