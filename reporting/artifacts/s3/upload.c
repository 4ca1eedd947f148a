#include "reporting/artifacts/s3/upload.h"

#include "reporting/artifacts/digest.h"

enum { PARTS_MAX = 10000 }; /* S3's limit; it takes parts of 5 MiB to 5 GiB */

static const int64_t abort_patience_ns = 2 * SC_SECOND;

struct upload {
    struct s3 *s3;
    const char *object;
    struct s3_effort effort;
    struct sc_error *error;
    const char *query; /* that names the upload */
    GString *parts;    /* as XML */
};

/* Gives the query. */
static char *begin(const struct upload *upload)
{
    const struct s3_request request = {"POST", upload->object,
                                       "uploads=", .document = "InitiateMultipartUploadResult"};
    g_auto(s3_reply_t) reply = {0};
    if (!s3_ask(upload->s3, &request, upload->effort, &reply, upload->error))
        return NULL;
    const char *id = s3_reply_text(&reply, "UploadId", 0);
    g_autofree char *escaped = g_uri_escape_string(id ? id : "", NULL, false);
    return g_strconcat("uploadId=", escaped, NULL);
}

static bool send_part(const struct upload *upload, int number, struct s3_payload part)
{
    struct artifact digest;
    if (!file_digest_range(part.file, part.offset, part.bytes, upload->effort.wanted, &digest,
                           upload->error))
        return false;
    part.sha256 = digest.key;
    g_autofree char *query = g_strdup_printf("partNumber=%d&%s", number, upload->query);
    g_auto(s3_reply_t) reply = {0};
    if (!s3_ask(upload->s3, &(struct s3_request){"PUT", upload->object, query, .payload = part},
                upload->effort, &reply, upload->error))
        return false;
    g_autofree char *entry =
        g_markup_printf_escaped("<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>", number,
                                reply.etag ? reply.etag : "");
    g_string_append(upload->parts, entry);
    return true;
}

static bool send_parts(const struct upload *upload, struct s3_payload whole)
{
    int64_t part_bytes = MAX(S3_PART_BYTES_MIN, whole.bytes / PARTS_MAX + 1);
    struct s3_payload part = {.file = whole.file};
    for (int number = 1; part.offset < whole.bytes; number++, part.offset += part.bytes) {
        part.bytes = MIN(part_bytes, whole.bytes - part.offset);
        if (!send_part(upload, number, part))
            return false;
    }
    return true;
}

static bool has_appeared(const struct upload *upload)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *cursor = NULL;
    return s3_list(upload->s3, upload->object, &cursor, names, upload->effort, upload->error) &&
           names->len > 0;
}

/* If the answer was lost and the request repeated, the upload is unknown since it has ended well.
 */
static bool complete(const struct upload *upload)
{
    g_autofree char *text = g_strconcat("<CompleteMultipartUpload>", upload->parts->str,
                                        "</CompleteMultipartUpload>", NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    const struct s3_request request = {
        "POST",
        upload->object,
        upload->query,
        .payload = {text, .bytes = (int64_t)strlen(text), .sha256 = digest},
        .document = "CompleteMultipartUploadResult",
        .is_slow = true};
    struct sc_error fault;
    if (s3_do(upload->s3, &request, upload->effort, &fault) ||
        (fault.code == SC_CODE_NOT_FOUND && has_appeared(upload)))
        return true;
    *upload->error = fault;
    return false;
}

bool s3_upload(struct s3 *s3, const char *object, struct s3_payload payload,
               struct s3_effort effort, struct sc_error *error)
{
    if (payload.bytes <= S3_PART_BYTES_MIN)
        return s3_do(s3, &(struct s3_request){"PUT", object, .payload = payload}, effort, error);
    g_autoptr(GString) parts = g_string_new("");
    struct upload upload = {s3, object, effort, error, .parts = parts};
    g_autofree char *query = begin(&upload);
    upload.query = query;
    if (query && send_parts(&upload, payload) && complete(&upload))
        return true;
    /* Parts take room until this is heard, so it is sent even for work that is not wanted. */
    struct sc_error unheard;
    if (query && !s3_do(s3, &(struct s3_request){"DELETE", object, .query = query},
                        (struct s3_effort){ALWAYS_WANTED, abort_patience_ns}, &unheard))
        sc_error_prefix(error, "an upload is left unfinished");
    error->code = SC_CODE_UNAVAILABLE;
    return false;
}
