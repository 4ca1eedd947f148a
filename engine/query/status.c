#include "engine/query/query.h"

#include "proto/bounds.h"

static const char *catch_word(const struct engine *engine)
{
    if (!engine->clock.caught_up)
        return "catching_up";
    return engine->catch_is_on ? "on" : "off";
}

bool get_status(void *context, struct request *request)
{
    const struct engine *engine = context;
    if (!sc_reader_finish(&request->reader))
        return false;
    sc_add_text(request->answer, "version", STEPCHAIN_VERSION);
    sc_add_instant(request->answer, "started_at", engine->started_at_ns);
    sc_add_integer(request->answer, "open_runs", g_hash_table_size(engine->runner->runs));
    sc_add_text(request->answer, "catch", catch_word(engine));

    cJSON *subjects = cJSON_AddArrayToObject(request->answer, "subjects");
    g_autoptr(GArray) loads = dispatcher_loads(engine->runner->dispatcher);
    for (unsigned i = 0; i < MIN(loads->len, SC_PAGE_MAX); i++) {
        const struct subject_load *load = &g_array_index(loads, struct subject_load, i);
        cJSON *subject = sc_add_object_item(subjects);
        sc_add_text(subject, "subject", load->subject);
        sc_add_integer(subject, "unanswered", (int64_t)load->unanswered);
        sc_add_integer(subject, "waiting", (int64_t)load->waiting);
        sc_add_integer(subject, "no_worker", (int64_t)load->no_worker);
    }
    return true;
}
