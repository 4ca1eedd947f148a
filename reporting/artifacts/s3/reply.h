/* reply.h: what S3 answers: a status, and a small XML document, of which only the texts matter. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Begins as zeros. */
typedef struct s3_reply {
    long status;
    char *etag;
    char *root;        /* the document's name; NULL unless the body was a whole one */
    GHashTable *texts; /* from an element's name to an array of text */
} s3_reply_t;

void s3_reply_parse(struct s3_reply *reply, const GString *body);

bool s3_reply_is(const struct s3_reply *reply, const char *root);

/* Of the elements with that name, at any depth, in order; NULL past the last. */
const char *s3_reply_text(const struct s3_reply *reply, const char *element, unsigned index);

/* Leaves zeros. */
void s3_reply_clear(struct s3_reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(s3_reply_t, s3_reply_clear)
