#include "reporting/artifacts/s3/client.h"

#include <stdatomic.h>

#include "engine/runtime/log.h"
#include "reporting/artifacts/s3/exchange.h"

static const int64_t first_pause_ns = 100 * SC_MILLISECOND, longest_pause_ns = 5 * SC_SECOND;
static const int64_t silence_ns = 20 * SC_SECOND, slow_silence_ns = 5 * SC_MINUTE;
enum { NAP_US = 20000 };

struct s3 {
    const char *role;
    char *url, *prefix, *address, *region, *credentials_file;
    GAsyncQueue *idle; /* of libcurl's handles, each with the connection that it last used */
    atomic_bool is_down;
};

struct s3 *s3_open(const struct s3_settings *settings, const char *role)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    g_auto(GStrv) parts = s3_name_and_prefix(settings);
    struct s3 *s3 = g_new(struct s3, 1);
    *s3 = (struct s3){
        .role = role,
        .url = g_build_path("/", settings->endpoint, parts[0], NULL),
        .prefix = g_strdup(parts[1]),
        .address = g_strdup_printf("s3://%s/%s", parts[0], parts[1]),
        .region = g_strdup(s3_region(settings)),
        .credentials_file = g_strdup(settings->credentials_file),
        .idle = g_async_queue_new_full(curl_easy_cleanup),
    };
    return s3;
}

void s3_close(struct s3 *s3)
{
    g_async_queue_unref(s3->idle);
    g_free(s3->url);
    g_free(s3->prefix);
    g_free(s3->address);
    g_free(s3->region);
    g_free(s3->credentials_file);
    g_free(s3);
    curl_global_cleanup();
}

const char *s3_address(const struct s3 *s3)
{
    return s3->address;
}

bool s3_is_down(const struct s3 *s3)
{
    return s3->is_down;
}

/* ---- One try ---- */

static bool is_one_of(const char *code, const char *const *codes)
{
    return code && g_strv_contains(codes, code);
}

/* A proxy, or a server that is not S3, may say 200 to anything. */
static bool has_proof(const struct s3_request *request, const struct s3_reply *reply)
{
    if (request->document)
        return s3_reply_is(reply, request->document);
    return reply->etag || !request->object || !g_str_equal(request->method, "PUT");
}

/* An error can come under the status 200, which is sent before a long operation has ended. Only its
 * code and message are told: the rest may repeat the request, with its token. */
static enum exchange_end judge(const struct s3_request *request, const struct s3_reply *reply,
                               struct sc_error *error)
{
    static const char *const absences[] = {"NoSuchKey", "NoSuchUpload", NULL};
    static const char *const mishaps[] = {"RequestTimeout", "OperationAborted", "IncompleteBody",
                                          "XAmzContentSHA256Mismatch", NULL};
    long status = reply->status;
    bool is_error = s3_reply_is(reply, "Error"), claims_success = status / 100 == 2;
    if (claims_success && !is_error && has_proof(request, reply))
        return EXCHANGE_ANSWERED;
    const char *code = is_error ? s3_reply_text(reply, "Code", 0) : NULL;
    const char *message = code ? s3_reply_text(reply, "Message", 0) : NULL;
    sc_error_set(error, is_one_of(code, absences) ? SC_CODE_NOT_FOUND : SC_CODE_UNAVAILABLE,
                 "HTTP %ld, %.60s: %.300s", status, code ? code : "not from S3",
                 message ? message : "no reason is given");
    bool may_pass = claims_success || status >= 500 || status == 408 || status == 429 ||
                    is_one_of(code, mishaps);
    return may_pass ? EXCHANGE_BROKEN : EXCHANGE_FAILED;
}

static char *url_of(const struct s3 *s3, const struct s3_request *request)
{
    GString *url = g_string_new(s3->url);
    if (request->object)
        g_string_append_printf(url, "/%s%s", s3->prefix, request->object);
    if (request->query)
        g_string_append_printf(url, "?%s", request->query);
    return g_string_free(url, false);
}

/* The credentials are read each time, so that a file of them can be renewed. */
static enum exchange_end try_once(struct s3 *s3, struct exchange exchange, struct s3_reply *reply,
                                  struct sc_error *error)
{
    g_auto(credentials_t) credentials = {0};
    if (!credentials_find(&credentials, s3->credentials_file, error))
        return EXCHANGE_FAILED;
    exchange.credentials = &credentials;
    CURL *handle = g_async_queue_try_pop(s3->idle);
    if (!handle && !(handle = curl_easy_init()))
        g_error("out of memory");
    s3_reply_clear(reply);
    enum exchange_end end = exchange_make(handle, &exchange, reply, error);
    g_async_queue_push_front(s3->idle, handle);
    return end == EXCHANGE_ANSWERED ? judge(exchange.request, reply, error) : end;
}

/* ---- Trying again ---- */

/* For between half of that time and all of it, so that nodes do not all come back at once. */
static bool pause_for(int64_t pause_ns, struct wanted wanted, struct sc_error *error)
{
    int64_t end_ns =
        sc_monotonic_ns() + (int64_t)((double)pause_ns * g_random_double_range(0.5, 1));
    while (still_wanted(wanted, error)) {
        if (sc_monotonic_ns() >= end_ns)
            return true;
        g_usleep(NAP_US);
    }
    return false;
}

static void note_state(struct s3 *s3, bool is_down, const struct sc_error *cause)
{
    if (atomic_exchange(&s3->is_down, is_down) == is_down || !s3->role)
        return;
    if (is_down)
        log_warning(s3->role, "S3 at %s fails, and is tried again: %s", s3->url, cause->message);
    else
        log_info(s3->role, "S3 at %s is back", s3->url);
}

bool s3_ask(struct s3 *s3, const struct s3_request *request, struct s3_effort effort,
            struct s3_reply *reply, struct sc_error *error)
{
    g_autofree char *url = url_of(s3, request);
    struct exchange exchange = {
        url, s3->region, .request = request, .wanted = effort.wanted,
        .silence_ns = request->is_slow ? slow_silence_ns : MIN(silence_ns, effort.patience_ns)};
    /* A fault that passes must not stay in *error, which some callers look at after a success. */
    struct sc_error cause;
    int64_t last_ns = INT64_MAX;
    for (int64_t pause_ns = first_pause_ns;; pause_ns = MIN(2 * pause_ns, longest_pause_ns)) {
        enum exchange_end end = try_once(s3, exchange, reply, &cause);
        bool may_pass = end == EXCHANGE_BROKEN || end == EXCHANGE_SILENT;
        if (may_pass || reply->status != 0)
            note_state(s3, may_pass, &cause);
        if (end == EXCHANGE_ANSWERED)
            return true;
        int64_t now_ns = sc_monotonic_ns();
        int64_t spent_ns = end == EXCHANGE_SILENT ? exchange.silence_ns : 0;
        last_ns = MIN(last_ns, now_ns - spent_ns + effort.patience_ns);
        if (!may_pass || now_ns + pause_ns > last_ns || !pause_for(pause_ns, effort.wanted, &cause))
            return sc_fail(error, cause.code, "S3 at %s: %s", s3->url, cause.message);
    }
}

bool s3_do(struct s3 *s3, const struct s3_request *request, struct s3_effort effort,
           struct sc_error *error)
{
    g_auto(s3_reply_t) reply = {0};
    return s3_ask(s3, request, effort, &reply, error);
}

/* ---- Listing ---- */

static char *listing_query(const char *start, const char *cursor)
{
    GString *query = g_string_new("");
    if (cursor) {
        g_string_append(query, "continuation-token=");
        g_string_append_c(g_string_append_uri_escaped(query, cursor, NULL, false), '&');
    }
    g_string_append_printf(query, "list-type=2&max-keys=%d&prefix=", S3_PAGE_NAMES_MAX);
    return g_string_free(g_string_append_uri_escaped(query, start, NULL, false), false);
}

bool s3_list(struct s3 *s3, const char *start, char **cursor, GPtrArray *names,
             struct s3_effort effort, struct sc_error *error)
{
    g_autofree char *whole_start = g_strconcat(s3->prefix, start, NULL);
    g_autofree char *query = listing_query(whole_start, *cursor);
    g_free(g_steal_pointer(cursor));
    g_auto(s3_reply_t) reply = {0};
    if (!s3_ask(s3, &(struct s3_request){"GET", .query = query, .document = "ListBucketResult"},
                effort, &reply, error))
        return false;
    const char *name;
    for (unsigned i = 0; (name = s3_reply_text(&reply, "Key", i)); i++) {
        if (g_str_has_prefix(name, whole_start))
            g_ptr_array_add(names, g_strdup(name + strlen(s3->prefix)));
    }
    if (g_strcmp0(s3_reply_text(&reply, "IsTruncated", 0), "true") != 0)
        return true;
    *cursor = g_strdup(s3_reply_text(&reply, "NextContinuationToken", 0));
    return *cursor || sc_fail(error, SC_CODE_UNAVAILABLE,
                              "S3 at %s cut a listing short, and gave no way to go on", s3->url);
}
