#include "tests/chaos/questions.h"

#include "tests/chaos/cast.h"

static struct line line;

bool keep_awaiting(int64_t since_ns)
{
    cast_pass(50 * SC_MILLISECOND);
    return sc_monotonic_ns() - since_ns < PATIENCE_NS;
}

cJSON *ask(const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *body = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    va_end(arguments);

    cJSON *answer = NULL;
    enum sc_status status;
    AWAIT(!is_unanswered(status = line_ask(&line, subject, body, &answer)), "no answer on %s: %s",
          subject, sc_last_error());
    REQUIRE(status == SC_OK || status == SC_NOT_FOUND, "%s refused %s: %s", subject, body,
            sc_last_error());
    return answer;
}

cJSON *ask_instances(const char *subject, const char *filter)
{
    cJSON *all = cJSON_CreateArray();
    g_autofree char *cursor = g_strdup("");
    for (bool more = true; more;) {
        g_autoptr(cJSON) page = ask(subject, "{%s%s}", filter, cursor);
        const cJSON *instance;
        cJSON_ArrayForEach (instance, member(page, "instances"))
            cJSON_AddItemToArray(all, cJSON_Duplicate(instance, true));
        more = *text_of(page, "cursor");
        g_free(cursor);
        cursor = g_strdup_printf(",'cursor':'%s'", text_of(page, "cursor"));
    }
    return all;
}

void define_workflow(const char *type)
{
    g_autofree char *path = g_strdup_printf(CHAOS_SOURCE "/%s.json", type);
    g_autofree char *definition = NULL;
    REQUIRE(g_file_get_contents(path, &definition, NULL, NULL), "cannot read %s", path);
    cJSON_Delete(ask("workflow.v1.definitions.put", "%s", definition));
}

void questions_close(void)
{
    line_close(&line);
}
