#include "tools/alerts/webhook.h"

#include <curl/curl.h>
#include <glib.h>

#include "proto/alerts.h"
#include "proto/names.h"
#include "tools/common/json.h"

enum { CONNECT_SECONDS = 5, POST_SECONDS = 10, CHAT_CHARACTERS_MAX = 1900 };

int webhooks_find(const struct webhooks *webhooks, const char *name)
{
    for (int i = 0; i < webhooks->count; i++) {
        if (g_str_equal(webhooks->all[i].name, name))
            return i;
    }
    return -1;
}

struct webhook *webhooks_add(struct webhooks *webhooks, const char *name, struct sc_error *error)
{
    if (sc_name_fault(name)) {
        sc_error_set(error, SC_CODE_INVALID, "its name %s", sc_name_fault(name));
    } else if (webhooks_find(webhooks, name) >= 0) {
        sc_error_set(error, SC_CODE_INVALID, "there are two of that name");
    } else if (webhooks->count == WEBHOOKS_MAX) {
        sc_error_set(error, SC_CODE_TOO_LARGE, "there may be at most %d webhooks", WEBHOOKS_MAX);
    } else {
        webhooks->all[webhooks->count] = (struct webhook){.name = name};
        return &webhooks->all[webhooks->count++];
    }
    return NULL;
}

static bool is_web_address(const char *url)
{
    CURLU *parsed = curl_url();
    char *scheme = NULL;
    bool is_one = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                  curl_url_get(parsed, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                  (g_str_equal(scheme, "http") || g_str_equal(scheme, "https"));
    curl_free(scheme);
    curl_url_cleanup(parsed);
    return is_one;
}

static const char *fault_of(const struct webhook *webhook)
{
    if (!webhook->url)
        return "needs a url";
    if (!is_web_address(webhook->url))
        return "url must be a whole http or https address, with no space in it";
    if (webhook->body && !g_str_equal(webhook->body, "notice") &&
        !g_str_equal(webhook->body, "text"))
        return "body takes notice or text";
    return NULL;
}

bool webhooks_check(const struct webhooks *webhooks, struct sc_error *error)
{
    for (const struct webhook *webhook = webhooks->all; webhook < webhooks->all + webhooks->count;
         webhook++) {
        if (fault_of(webhook))
            return sc_fail(error, SC_CODE_INVALID, "[webhook %s]: %s", webhook->name,
                           fault_of(webhook));
    }
    return true;
}

/* A chat reads markup in `text`, which quotes labels and workers' messages. Escapes, and a space of
 * no width, keep those from calling everyone or passing one link off as another. */
static char *for_chat(const char *text)
{
    g_autofree char *cut =
        g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), CHAT_CHARACTERS_MAX));
    GString *safe = g_string_new(cut);
    g_string_replace(safe, "&", "&amp;", 0);
    g_string_replace(safe, "<", "&lt;", 0);
    g_string_replace(safe, ">", "&gt;", 0);
    g_string_replace(safe, "@", "@\u200B", 0);
    g_string_replace(safe, "](", "]\u200B(", 0);
    return g_string_free(safe, false);
}

static const char *body_for(const struct webhook *webhook, struct sc_span notice,
                            struct sc_arena *arena)
{
    const char *description = sc_json_text(sc_json_member(notice, "description"), arena);
    g_autofree char *whole =
        g_strjoin("\n", sc_json_text(sc_json_member(notice, "text"), arena), description, NULL);
    g_autofree char *text = for_chat(whole);
    if (g_strcmp0(webhook->body, "text") == 0)
        return json_of(body_with("text", text), arena).text;
    cJSON *body = object_from(notice);
    cJSON_ReplaceItemInObjectCaseSensitive(body, "text", cJSON_CreateString(text));
    return json_of(body, arena).text;
}

static struct curl_slist *headers_for(const struct webhook *webhook, const char *id,
                                      struct sc_arena *arena)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, sc_arena_printf(arena, SC_HEADER_NOTICE_ID ": %s", id));
    if (webhook->authorization)
        headers = curl_slist_append(
            headers, sc_arena_printf(arena, "Authorization: %s", webhook->authorization));
    return headers;
}

static size_t discard(const char *data G_GNUC_UNUSED, size_t size, size_t count,
                      void *context G_GNUC_UNUSED)
{
    return size * count;
}

/* libcurl follows no redirect unless it is asked to. Its detailed messages name the host. */
bool webhook_post(const struct webhook *webhook, const char *id, struct sc_span notice,
                  struct sc_error *error)
{
    SC_ARENA(arena);
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = headers_for(webhook, id, &arena);
    curl_easy_setopt(curl, CURLOPT_URL, webhook->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)POST_SECONDS);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Stepchain/" STEPCHAIN_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body_for(webhook, notice, &arena));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    CURLcode result = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);

    /* Whatever became of the rest of the answer. */
    if (status / 100 == 2)
        return true;
    if (result != CURLE_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s", curl_easy_strerror(result));
    return sc_fail(error, SC_CODE_UNAVAILABLE, "it answered with HTTP status %ld%s", status,
                   status / 100 == 3 ? ", and no redirect is followed" : "");
}
