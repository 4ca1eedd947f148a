#include "tools/dashboard/http.h"

#include <microhttpd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/json.h"

static const char *const policies[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

struct http {
    struct MHD_Daemon *daemon;
    struct http_handlers handlers;
    void *context;
    GMutex lock;
    GQueue callers; /* the one that has gone longest without a request comes first */
};

struct caller {
    int socket;
    bool is_served; /* from the admission of a trusted request to the end of its response */
    GString *body;
};

/* ---- Responses ---- */

const char *http_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

/* Takes the response. Without one, the connection is closed. */
static void send_response(struct exchange *exchange, unsigned status, const char *type,
                          struct MHD_Response *response)
{
    if (!response)
        return;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++)
        MHD_add_response_header(response, policies[i][0], policies[i][1]);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    exchange->was_answered = MHD_queue_response(exchange->connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
}

void http_respond(struct exchange *exchange, unsigned status, const char *type, struct sc_span body)
{
    send_response(
        exchange, status, type,
        MHD_create_response_from_buffer(body.length, (void *)body.text, MHD_RESPMEM_MUST_COPY));
}

void http_respond_with_file(struct exchange *exchange, int file, const char *name)
{
    struct stat about;
    struct MHD_Response *response =
        fstat(file, &about) == 0 ? MHD_create_response_from_fd64((uint64_t)about.st_size, file)
                                 : NULL;
    if (!response) {
        close(file);
        return;
    }
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    g_autofree char *disposition = g_strconcat("attachment; filename*=UTF-8''", escaped, NULL);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
    send_response(exchange, MHD_HTTP_OK, "application/octet-stream", response);
}

void http_refuse(struct exchange *exchange, unsigned status, const struct sc_error *error)
{
    SC_ARENA(arena);
    http_respond(exchange, status, "application/json", json_of(sc_refusal_new(error), &arena));
}

/* ---- Connections ---- */

/* Whoever has no secret can still connect and send nothing, or next to nothing. So past the limit
 * a new connection displaces the one that has been idle longest, and is not itself turned away. */
static void make_room(struct http *http)
{
    GList *link = http->callers.length >= HTTP_CONNECTIONS_MAX ? http->callers.head : NULL;
    while (link && ((struct caller *)link->data)->is_served)
        link = link->next;
    if (link) {
        shutdown(((struct caller *)link->data)->socket, SHUT_RDWR);
        g_queue_delete_link(&http->callers, link);
    }
}

/* libmicrohttpd closes a socket only after this has heard of its end. */
static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    struct http *http = context;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&http->lock);
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_queue_remove(&http->callers, *slot);
        g_clear_pointer(slot, g_free);
        return;
    }
    make_room(http);
    struct caller *caller = *slot = g_new0(struct caller, 1);
    caller->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    g_queue_push_tail(&http->callers, caller);
}

static void mark_served(struct http *http, struct caller *caller, bool is_served)
{
    g_mutex_lock(&http->lock);
    caller->is_served = is_served;
    if (g_queue_remove(&http->callers, caller))
        g_queue_push_tail(&http->callers, caller);
    g_mutex_unlock(&http->lock);
}

/* ---- Requests ---- */

static bool admit(struct http *http, struct exchange *exchange)
{
    if (!http->handlers.admit(http->context, exchange))
        return false;
    const char *length = http_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    int bytes_max = g_str_equal(exchange->method, "POST") ? HTTP_BODY_BYTES_MAX : 0;
    struct sc_error error;
    if (http_header(exchange, MHD_HTTP_HEADER_TRANSFER_ENCODING)) {
        sc_error_set(&error, SC_CODE_INVALID, "a body needs a Content-Length");
        http_refuse(exchange, MHD_HTTP_LENGTH_REQUIRED, &error);
        return false;
    }
    if (length && !g_ascii_string_to_signed(length, 10, 0, bytes_max, NULL, NULL)) {
        sc_error_set(&error, SC_CODE_TOO_LARGE, "the body is past %d bytes", bytes_max);
        http_refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, &error);
        return false;
    }
    return true;
}

/* Called for the head, for each part of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *part,
                                  size_t *part_bytes, void **admitted)
{
    struct http *http = context;
    struct exchange exchange = {.method = method, .path = path, .connection = connection};
    struct caller *caller = *admitted;
    if (!caller) {
        if (!admit(http, &exchange))
            return exchange.was_answered ? MHD_YES : MHD_NO;
        caller = *admitted =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        caller->body = g_string_new(NULL);
        mark_served(http, caller, exchange.is_trusted);
        return MHD_YES;
    }
    if (*part_bytes > 0) {
        g_string_append_len(caller->body, part, (gssize)*part_bytes);
        *part_bytes = 0;
        return caller->body->len <= HTTP_BODY_BYTES_MAX ? MHD_YES : MHD_NO;
    }
    exchange.body = (struct sc_span){caller->body->str, caller->body->len};
    http->handlers.serve(http->context, &exchange);
    return exchange.was_answered ? MHD_YES : MHD_NO;
}

static void on_request_end(void *http, struct MHD_Connection *connection G_GNUC_UNUSED,
                           void **admitted, enum MHD_RequestTerminationCode how G_GNUC_UNUSED)
{
    struct caller *caller = g_steal_pointer(admitted);
    if (!caller)
        return;
    g_string_free(caller->body, true);
    mark_served(http, caller, false);
}

struct http *http_open(int listener, struct http_handlers handlers, void *context,
                       struct sc_error *error)
{
    struct http *http = g_new(struct http, 1);
    *http = (struct http){.handlers = handlers, .context = context};
    /* The library's own limit leaves room for displaced connections that have yet to end. */
    /* clang-format off */
    http->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
        0, NULL, NULL, on_request, http,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, 2U * HTTP_CONNECTIONS_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)HTTP_IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HTTP_HEAD_BYTES_MAX,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, http,
        MHD_OPTION_END);
    /* clang-format on */
    if (http->daemon)
        return http;
    g_free(http);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot start the HTTP server");
    return NULL;
}

void http_close(struct http *http)
{
    if (!http)
        return;
    MHD_stop_daemon(http->daemon);
    g_free(http);
}
