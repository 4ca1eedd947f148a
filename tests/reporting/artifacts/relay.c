#include "tests/reporting/artifacts/relay.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

enum { CLIENT, SERVER, SIDES, SOME_WAY_BYTES = 20000, CHUNK_BYTES = 16384, BACKLOG = 64 };

static GMutex lock;
static struct mishap planned;
static int times_left, harmed;

struct passage {
    struct pollfd sides[SIDES];
    bool is_harmed;
    struct mishap mishap;
    size_t heard_bytes[SIDES]; /* since the harmed request began */
};

void relay_harm(struct mishap mishap, int times)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    planned = mishap;
    times_left = times;
}

int relay_harmed(void)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return harmed;
}

/* libcurl sends a request's head in one write, and only after the last reply. */
static void look_at_request(struct passage *passage, const char *bytes)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_autofree char *line = g_strndup(bytes, strcspn(bytes, "\r"));
    if (!g_str_has_suffix(line, " HTTP/1.1"))
        return;
    passage->is_harmed = times_left != 0 && g_regex_match_simple(planned.request, line, 0, 0);
    passage->mishap = planned;
    passage->heard_bytes[CLIENT] = passage->heard_bytes[SERVER] = 0;
    times_left -= passage->is_harmed && times_left > 0;
    harmed += passage->is_harmed;
}

static bool tell(const struct passage *passage, int side, const char *bytes, size_t length)
{
    return send(passage->sides[side].fd, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static void answer(const struct passage *passage)
{
    g_autofree char *reply =
        g_strdup_printf("HTTP/1.1 %s\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
                        passage->mishap.status, strlen(passage->mishap.body), passage->mishap.body);
    tell(passage, CLIENT, reply, strlen(reply));
}

/* Says whether the connection goes on. */
static bool pass_on(struct passage *passage, int from, char *bytes, size_t length)
{
    size_t before = passage->heard_bytes[from];
    passage->heard_bytes[from] += length;
    bool is_some_way_in = before <= SOME_WAY_BYTES && before + length > SOME_WAY_BYTES;
    enum harm harm = passage->mishap.harm;
    if (!passage->is_harmed || (from == SERVER && g_str_has_prefix(bytes, "HTTP/1.1 100")))
        return tell(passage, !from, bytes, length);
    if (harm == ANSWERS_ITSELF && before == 0)
        answer(passage);
    if (harm == ANSWERS_ITSELF || harm == STAYS_SILENT)
        return true;
    if (from == SERVER && (harm == LOSES_REPLY || (harm == CUTS_REPLY && is_some_way_in)))
        return false;
    if (is_some_way_in && harm == (from == SERVER ? GARBLES_REPLY : GARBLES_REQUEST))
        bytes[SOME_WAY_BYTES - before] ^= 1;
    return tell(passage, !from, bytes, length);
}

static struct sockaddr_in address_at(int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = inet_addr(s3_server_address())};
}

static void *carry(void *client)
{
    g_auto(file_t) near = GPOINTER_TO_INT(client);
    g_auto(file_t) far = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct passage passage = {.sides = {{near, .events = POLLIN}, {far, .events = POLLIN}}};
    struct sockaddr_in server = address_at(S3_PORT);
    bool going = connect(far, (struct sockaddr *)&server, sizeof server) == 0;
    while (going && poll(passage.sides, SIDES, -1) > 0) {
        int from = passage.sides[CLIENT].revents ? CLIENT : SERVER;
        char bytes[CHUNK_BYTES + 1];
        ssize_t length = read(passage.sides[from].fd, bytes, CHUNK_BYTES);
        bytes[MAX(length, 0)] = '\0';
        if (from == CLIENT)
            look_at_request(&passage, bytes);
        going = length > 0 && pass_on(&passage, from, bytes, (size_t)length);
    }
    return NULL;
}

static void *accept_all(void *listener)
{
    for (int client; (client = accept4(GPOINTER_TO_INT(listener), NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        g_thread_unref(g_thread_new("relay", carry, GINT_TO_POINTER(client)));
    return NULL;
}

struct s3_settings relay_open(struct s3_settings settings)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in own = address_at(0);
    ck_assert(bind(listener, (struct sockaddr *)&own, sizeof own) == 0 &&
              listen(listener, BACKLOG) == 0 &&
              getsockname(listener, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0);
    g_thread_unref(g_thread_new("relay", accept_all, GINT_TO_POINTER(listener)));
    settings.endpoint = textf("http://%s:%d", s3_server_address(), ntohs(own.sin_port));
    return settings;
}
