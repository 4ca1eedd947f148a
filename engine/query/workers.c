#include "engine/query/query.h"

#include "engine/runtime/page.h"

static cJSON *describe(const struct roster_entry *entry)
{
    cJSON *worker = cJSON_CreateObject();
    sc_add_text(worker, "subject", entry->subject);
    sc_add_text(worker, "worker", entry->worker);
    sc_add_instant(worker, "first_heard_at", entry->first_heard_at_ns);
    sc_add_instant(worker, "last_heard_at", entry->last_heard_at_ns);
    sc_add_integer(worker, "completed", entry->answers[ANSWER_COMPLETED]);
    sc_add_integer(worker, "warned", entry->answers[ANSWER_WARNED]);
    sc_add_integer(worker, "failed",
                   entry->answers[ANSWER_FAILED] + entry->answers[ANSWER_UNUSABLE]);
    sc_add_integer(worker, "busy", entry->answers[ANSWER_BUSY]);
    SC_BUFFER(durations);
    histogram_write_json(&entry->durations, &durations);
    sc_add_json(worker, "duration_histogram", sc_buffer_span(&durations));
    return worker;
}

bool list_workers(void *context, struct request *request)
{
    const struct roster *roster = ((struct engine *)context)->roster;
    struct page page = page_open(request, "workers");
    if (!sc_reader_finish(&request->reader))
        return false;
    const struct roster_entry *entry = roster_next(roster, page.cursor);
    while (entry && page_add(&page, describe(entry), entry->key))
        entry = roster_next(roster, entry->key);
    return true;
}
