#include "reporting/artifacts/s3/exchange.h"

#define DIGEST_OF_NOTHING "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

/* A page of a listing has some hundred names of at most 1 KiB. */
enum { BODY_BYTES_MAX = 4 << 20, HTTP_OK = 200 };

struct transfer {
    const struct exchange *exchange;
    CURL *handle;
    GString *body;
    int64_t sent_bytes, moved_bytes, moved_at_ns;
    enum exchange_end end; /* if a callback has stopped it */
    struct sc_error *error;
};

static long status_of(CURL *handle)
{
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* ---- Callbacks ---- */

static size_t send_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    const struct s3_payload *payload = &transfer->exchange->request->payload;
    size_t length = MIN(size * count, (size_t)(payload->bytes - transfer->sent_bytes));
    if (payload->text) {
        memcpy(bytes, payload->text + transfer->sent_bytes, length);
    } else if (length > 0 && pread(payload->file, bytes, length,
                                   payload->offset + transfer->sent_bytes) != (ssize_t)length) {
        (void)fail_errno(transfer->error, "read", "the file");
        transfer->end = EXCHANGE_FAILED;
        return CURL_READFUNC_ABORT;
    }
    transfer->sent_bytes += (int64_t)length;
    return length;
}

/* libcurl sends a request again if the connection that it kept turns out to be closed. */
static int rewind_to(void *context, curl_off_t offset, int origin G_GNUC_UNUSED)
{
    ((struct transfer *)context)->sent_bytes = offset;
    return CURL_SEEKFUNC_OK;
}

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    const file_t *destination = transfer->exchange->request->destination;
    struct sc_span chunk = {bytes, size * count};
    if (!destination || status_of(transfer->handle) != HTTP_OK) {
        g_string_append_len(transfer->body, bytes, (gssize)chunk.length);
        return transfer->body->len <= BODY_BYTES_MAX ? chunk.length : 0;
    }
    if (file_write(*destination, chunk, transfer->error))
        return chunk.length;
    transfer->end = EXCHANGE_FAILED;
    return 0;
}

/* Called at least once a second, from the look-up of the host on. */
static int keep_watch(void *context, curl_off_t to_receive G_GNUC_UNUSED, curl_off_t received,
                      curl_off_t to_send G_GNUC_UNUSED, curl_off_t sent)
{
    struct transfer *transfer = context;
    const struct exchange *exchange = transfer->exchange;
    if (received + sent != transfer->moved_bytes) {
        transfer->moved_bytes = received + sent;
        transfer->moved_at_ns = sc_monotonic_ns();
    }
    if (!still_wanted(exchange->wanted, transfer->error)) {
        transfer->end = EXCHANGE_FAILED;
    } else if (sc_monotonic_ns() - transfer->moved_at_ns > exchange->silence_ns) {
        sc_error_set(transfer->error, SC_CODE_UNAVAILABLE, "no answer for %s",
                     sc_duration_text(exchange->silence_ns).text);
        transfer->end = EXCHANGE_SILENT;
    }
    return transfer->end != EXCHANGE_ANSWERED;
}

/* ---- The request ---- */

static struct curl_slist *add_header(struct curl_slist *headers, const char *name,
                                     const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    return curl_slist_append(headers, line);
}

/* libcurl signs these, and takes the payload's digest from the first, which it would not add. S3
 * refuses a payload that has another. */
static struct curl_slist *headers_of(const struct exchange *exchange)
{
    const char *digest = exchange->request->payload.sha256, *token = exchange->credentials->token;
    struct curl_slist *headers =
        add_header(NULL, "x-amz-content-sha256", digest ? digest : DIGEST_OF_NOTHING);
    return token ? add_header(headers, "x-amz-security-token", token) : headers;
}

static void aim(CURL *handle, const struct exchange *exchange)
{
    g_autofree char *signing = g_strdup_printf("aws:amz:%s:s3", exchange->region);
    const char *authorities = g_getenv("AWS_CA_BUNDLE");
    curl_easy_setopt(handle, CURLOPT_URL, exchange->url);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, exchange->request->method);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "Stepchain/" STEPCHAIN_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, signing);
    curl_easy_setopt(handle, CURLOPT_USERNAME, exchange->credentials->key_id);
    curl_easy_setopt(handle, CURLOPT_PASSWORD, exchange->credentials->secret);
    if (authorities && *authorities)
        curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
}

static void attach(CURL *handle, struct transfer *transfer)
{
    const struct s3_request *request = transfer->exchange->request;
    if (g_str_equal(request->method, "PUT") || g_str_equal(request->method, "POST")) {
        curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->payload.bytes);
    }
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)FILE_CHUNK_BYTES);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, send_bytes);
    curl_easy_setopt(handle, CURLOPT_READDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, rewind_to);
    curl_easy_setopt(handle, CURLOPT_SEEKDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, keep_watch);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

static void read_reply(const struct transfer *transfer, struct s3_reply *reply)
{
    struct curl_header *etag = NULL;
    reply->status = status_of(transfer->handle);
    if (curl_easy_header(transfer->handle, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK)
        reply->etag = g_strdup(etag->value);
    s3_reply_parse(reply, transfer->body);
}

static enum exchange_end perform(struct transfer *transfer, struct s3_reply *reply)
{
    char detail[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = headers_of(transfer->exchange);
    aim(transfer->handle, transfer->exchange);
    attach(transfer->handle, transfer);
    curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(transfer->handle, CURLOPT_ERRORBUFFER, detail);
    CURLcode result = curl_easy_perform(transfer->handle);
    if (result == CURLE_OK)
        read_reply(transfer, reply);
    curl_easy_reset(transfer->handle);
    curl_slist_free_all(headers);
    if (result == CURLE_OK)
        return EXCHANGE_ANSWERED;
    if (transfer->end != EXCHANGE_ANSWERED)
        return transfer->end;
    sc_error_set(transfer->error, SC_CODE_UNAVAILABLE, "%s",
                 *detail ? detail : curl_easy_strerror(result));
    bool untrusted = result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    return untrusted ? EXCHANGE_FAILED : EXCHANGE_BROKEN;
}

enum exchange_end exchange_make(CURL *handle, const struct exchange *exchange,
                                struct s3_reply *reply, struct sc_error *error)
{
    const file_t *destination = exchange->request->destination;
    if (destination && (ftruncate(*destination, 0) != 0 || lseek(*destination, 0, SEEK_SET) != 0)) {
        (void)fail_errno(error, "empty", "the file");
        return EXCHANGE_FAILED;
    }
    g_autoptr(GString) body = g_string_new("");
    struct transfer transfer = {exchange, handle, body, .moved_at_ns = sc_monotonic_ns(),
                                .error = error};
    return perform(&transfer, reply);
}
