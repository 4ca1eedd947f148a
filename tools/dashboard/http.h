/* http.h: an HTTP server with bounds. Each connection has a thread, so a handler may wait. */
#pragma once

#include <glib.h>

#include "proto/error.h"
#include "proto/span.h"

enum {
    HTTP_BODY_BYTES_MAX = 512 * 1024, /* twice a payload */
    HTTP_HEAD_BYTES_MAX = 32 * 1024,
    HTTP_CONNECTIONS_MAX = 64,
    HTTP_IDLE_SECONDS = 15,
};

/* One request. Its text lasts until the handler returns. */
struct exchange {
    const char *method, *path;
    struct sc_span body; /* absent until the request is admitted */
    bool is_trusted;     /* set on admission: no other connection may displace this one */
    struct MHD_Connection *connection;
    bool was_answered;
};

struct http_handlers {
    /* Sees the head, before any of the body is read. Either admits it, or responds. */
    bool (*admit)(void *context, struct exchange *exchange);
    /* Responds. */
    void (*serve)(void *context, struct exchange *exchange);
};

/* Takes the listening socket. */
struct http *http_open(int listener, struct http_handlers handlers, void *context,
                       struct sc_error *error);

/* Waits for the handlers. Accepts NULL. */
void http_close(struct http *http);

/* NULL if absent. */
const char *http_header(const struct exchange *exchange, const char *name);

/* Copies the body. */
void http_respond(struct exchange *exchange, unsigned status, const char *type,
                  struct sc_span body);

/* Takes the descriptor. The page is told `name`, and saves the file under it. */
void http_respond_with_file(struct exchange *exchange, int file, const char *name);

/* In the envelope of the NATS contract. */
void http_refuse(struct exchange *exchange, unsigned status, const struct sc_error *error);
