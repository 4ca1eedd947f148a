#include "proto/client/servers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "proto/utf8.h"

enum { DEFAULT_PORT = 4222, PORT_MAX = 65535 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define BLANKS " \t\r\n"

/* SCHEME://SECRET@ADDRESS, where the first part keeps its "://". Any may be empty. */
struct url {
    struct sc_span scheme, secret, address;
};

static size_t scheme_length(const char *text)
{
    size_t letters = strspn(text, LETTERS);
    return letters > 0 && strncmp(text + letters, "://", 3) == 0 ? letters + 3 : 0;
}

/* A secret may hold commas and @, so it reaches to the last @ before the next scheme. */
static const char *secret_end(const char *text)
{
    const char *end = NULL;
    for (; *text && !(*text == ',' && scheme_length(text + 1 + strspn(text + 1, BLANKS))); text++) {
        if (*text == '@')
            end = text;
    }
    return end;
}

static bool next_url(const char **list, struct url *url)
{
    const char *at = *list + strspn(*list, "," BLANKS);
    *url = (struct url){.scheme = {at, scheme_length(at)}};
    at += url->scheme.length;
    const char *end = secret_end(at);
    if (end) {
        url->secret = (struct sc_span){at, (size_t)(end - at)};
        at = end + 1;
    }
    url->address = (struct sc_span){at, strcspn(at, "," BLANKS)};
    *list = at + url->address.length;
    return *list > url->scheme.text;
}

/* What follows a colon and is no port may be a password whose host was forgotten. */
static struct sc_span without_bad_port(struct sc_span address)
{
    const char *colon = address.text[0] == '[' ? NULL : memchr(address.text, ':', address.length);
    if (colon && colon + 1 + strspn(colon + 1, DIGITS "/") < address.text + address.length)
        address.length = (size_t)(colon + 1 - address.text);
    return address;
}

struct sc_public_url sc_public_url(const char *list)
{
    struct sc_public_url out = {""};
    for (struct url url; next_url(&list, &url);) {
        url.address = without_bad_port(url.address);
        size_t used = strlen(out.text);
        snprintf(out.text + used, sizeof out.text - used, "%s%.*s%.*s", used ? "," : "",
                 SC_SPAN_ARGS(url.scheme), SC_SPAN_ARGS(url.address));
    }
    sc_make_plain(out.text);
    return out;
}

static char *unescape(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            *out++ = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

static void take_secret(struct sc_servers *servers, char *secret)
{
    char *colon = strchr(secret, ':');
    if (colon) {
        *colon = '\0';
        servers->user = unescape(secret);
        servers->password = unescape(colon + 1);
    } else {
        servers->token = unescape(secret);
    }
}

static bool has_scheme(const struct url *url, const char *scheme)
{
    return strncasecmp(url->scheme.text, scheme, strlen(scheme)) == 0;
}

/* With no host, libnats would try whatever listens on this machine. */
static bool read_address(const char *address, int *host_length, long *port)
{
    size_t length =
        address[0] == '[' ? strcspn(address, "]") + 1 : strspn(address, LETTERS DIGITS ".-_");
    if (length == 0 || length > strlen(address))
        return false;
    char *rest = (char *)address + length;
    *host_length = (int)length;
    *port = rest[0] == ':' ? strtol(rest + 1, &rest, 10) : DEFAULT_PORT;
    return *port > 0 && *port <= PORT_MAX && (!*rest || strcmp(rest, "/") == 0);
}

static bool add_url(struct sc_servers *servers, const struct url *url, struct sc_arena *arena)
{
    bool is_tls = has_scheme(url, "tls://");
    const char *address = sc_arena_copy(arena, url->address);
    int host_length;
    long port;
    if (!(is_tls || has_scheme(url, "nats://") || url->scheme.length == 0) || !address ||
        !read_address(address, &host_length, &port))
        return false;
    servers->asks_for_tls |= is_tls;
    if (url->secret.length > 0 && !servers->user && !servers->token) {
        char *secret = sc_arena_copy(arena, url->secret);
        if (!secret)
            return false;
        take_secret(servers, secret);
    }
    servers->urls[servers->count] = sc_arena_printf(arena, "%s://%.*s:%ld", is_tls ? "tls" : "nats",
                                                    host_length, address, port);
    return servers->urls[servers->count++] != NULL;
}

bool sc_servers_read(const char *list, struct sc_servers *servers, struct sc_arena *arena,
                     struct sc_error *error)
{
    *servers = (struct sc_servers){0};
    bool sound = true;
    const char *rest = list;
    for (struct url url; sound && next_url(&rest, &url);) {
        if (servers->count == SC_SERVERS_MAX)
            return sc_fail(error, SC_CODE_INVALID, "more than %d NATS URLs", SC_SERVERS_MAX);
        sound = add_url(servers, &url, arena);
    }
    return (sound && servers->count > 0) ||
           sc_fail(error, SC_CODE_INVALID,
                   "\"%s\" is not a NATS URL; write it as nats://HOST:PORT or tls://HOST:PORT, "
                   "with commas between several",
                   sc_public_url(list).text);
}
