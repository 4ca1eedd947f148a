/* client.h: requests to one bucket, each repeated through faults that may pass. Any number of
 * threads may use one client. Every failure is `unavailable`, but for `not_found` below. */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/s3/reply.h"
#include "reporting/artifacts/s3/settings.h"

/* A quarter of what S3 would give, so that a page is quick on any server. */
enum { S3_PAGE_NAMES_MAX = 250 };

struct s3;

/* Takes checked settings, copies them, and uses no network. Each outage and its end are logged in
 * the name of `role`, which is borrowed, unless that is NULL. */
struct s3 *s3_open(const struct s3_settings *settings, const char *role);
void s3_close(struct s3 *s3);

/* As s3://NAME/PREFIX/, for messages. */
const char *s3_address(const struct s3 *s3);

/* How long one request is persisted with, from when it first goes wrong. */
struct s3_effort {
    struct wanted wanted;
    int64_t patience_ns;
};

/* Text, or else a range of a file; or all zeros for none. */
struct s3_payload {
    const char *text;
    file_t file;
    int64_t offset, bytes;
    const char *sha256;
};

struct s3_request {
    const char *method;
    const char *object; /* below the prefix, and needing no escapes; NULL for the bucket itself */
    /* Or NULL. libcurl signs it as it stands, so it is sorted and escaped, with `=` after each
     * name. */
    const char *query;
    struct s3_payload payload;
    const file_t *destination; /* for the content, or NULL */
    const char *document;      /* the root of the XML without which it is no success, or NULL */
    bool is_slow;              /* the server may be silent for minutes */
};

/* Fills a zeroed reply, which the caller clears in any case. Fails with `not_found` if the bucket
 * has no such object or upload. */
SC_MUST_CHECK bool s3_ask(struct s3 *s3, const struct s3_request *request, struct s3_effort effort,
                          struct s3_reply *reply, struct sc_error *error);

/* The same where the reply says nothing more. */
SC_MUST_CHECK bool s3_do(struct s3 *s3, const struct s3_request *request, struct s3_effort effort,
                         struct sc_error *error);

/* Whether the last request to end was left without a usable answer, as against being refused. */
bool s3_is_down(const struct s3 *s3);

/* Adds a page of the names that begin with `start` to `names`, which frees them. *cursor is NULL
 * before the first page and after the last, and the caller's to free in between. */
SC_MUST_CHECK bool s3_list(struct s3 *s3, const char *start, char **cursor, GPtrArray *names,
                           struct s3_effort effort, struct sc_error *error);
