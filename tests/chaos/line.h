/* line.h: a client that follows the broker, as a private one moves if its port is taken while it is
 * down. For one thread. */
#pragma once

#include <cjson/cJSON.h>

#include "proto/client/stepchain.h"
#include "tests/chaos/chaos.h"

/* The URL is here whoever runs the broker. */
#define URL_FILE "url"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

struct line {
    char *url;
    struct sc_client *client; /* NULL until the broker has been reached */
};

/* True if it has just made a new client. */
bool line_refresh(struct line *line);
void line_close(struct line *line);

/* One request. *answer, which the caller deletes, is NULL unless it succeeded. */
enum sc_status line_ask(struct line *line, const char *subject, const char *body, cJSON **answer);

/* Whether a request that ended so is to be sent again. */
bool is_unanswered(enum sc_status status);

/* An absent member is NULL; one that is absent or no string has the text "". */
const cJSON *member(const cJSON *object, const char *name);
const char *text_of(const cJSON *object, const char *name);
