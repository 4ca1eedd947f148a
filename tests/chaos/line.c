#include "tests/chaos/line.h"

#include <stdlib.h>

enum { REQUEST_TIMEOUT_MS = 1000 };

bool line_refresh(struct line *line)
{
    g_autofree char *url = NULL;
    if (!g_file_get_contents(URL_FILE, &url, NULL, NULL) ||
        g_strcmp0(g_strchomp(url), line->url) == 0)
        return false;
    line_close(line);
    if (sc_connect(url, &line->client) != SC_OK)
        return false;
    line->url = g_steal_pointer(&url);
    return true;
}

void line_close(struct line *line)
{
    sc_close(g_steal_pointer(&line->client));
    g_free(g_steal_pointer(&line->url));
}

enum sc_status line_ask(struct line *line, const char *subject, const char *body, cJSON **answer)
{
    line_refresh(line);
    char *text = NULL;
    enum sc_status status = line->client
                                ? sc_request(line->client, subject, body, REQUEST_TIMEOUT_MS, &text)
                                : SC_UNAVAILABLE;
    *answer = text ? cJSON_Parse(text) : NULL;
    free(text);
    return status;
}

bool is_unanswered(enum sc_status status)
{
    return status == SC_UNAVAILABLE || status == SC_TIMED_OUT;
}

const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

const char *text_of(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(member(object, name));
    return text ? text : "";
}
