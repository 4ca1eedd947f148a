#include "tools/ctl/bench/usage.h"

#include "proto/subjects.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/server/data_folder.h"

enum { SHARE_OF_FREE_DISK = 4 };

static bool read_usage(struct meter *meter, struct sc_error *error)
{
    SC_ARENA(arena);
    cJSON *body = cJSON_CreateObject();
    cJSON_AddTrueToObject(body, "usage");
    struct sc_span status =
        session_ask(meter->ctl->session, SC_SUBJECT_STATUS, body, &arena, error);
    if (!status.text)
        return false;
    meter->latest = (struct usage){
        .cpu_ns = sc_json_integer_at(status, "/usage/cpu_ns"),
        .memory_bytes = sc_json_integer_at(status, "/usage/memory_bytes"),
        .database_bytes = sc_json_integer_at(status, "/usage/database_bytes"),
        .free_bytes = sc_json_integer_at(status, "/usage/free_bytes"),
        .retention_ns = sc_json_integer_at(status, "/retention_ns"),
    };
    meter->peak_memory_bytes = MAX(meter->peak_memory_bytes, meter->latest.memory_bytes);
    const char *started_at = text_in(status, "/started_at", &arena);
    if (!meter->started_at)
        meter->started_at = sc_arena_copy(&meter->ctl->arena, sc_span_of(started_at));
    if (strcmp(meter->started_at, started_at) != 0)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the server has restarted meanwhile");
    return !is_true_in(status, "/all_paused") ||
           sc_fail(error, SC_CODE_CONFLICT, "dispatch is paused, so no run would end");
}

bool meter_open(struct meter *meter, struct ctl *ctl, struct sc_error *error)
{
    *meter = (struct meter){.ctl = ctl};
    bool read = read_usage(meter, error);
    meter->first = meter->latest;
    return read;
}

bool meter_read(void *context, struct sc_error *error)
{
    struct meter *meter = context;
    if (!read_usage(meter, error))
        return false;
    int64_t had_bytes = meter->first.free_bytes;
    return had_bytes - meter->latest.free_bytes <= had_bytes / SHARE_OF_FREE_DISK ||
           sc_fail(error, SC_CODE_TOO_LARGE,
                   "stopped, since the server's disk has lost a quarter of the %s that it had free",
                   size_text((uint64_t)had_bytes, &meter->ctl->arena));
}

bool meter_has_room_for(const struct meter *meter, int64_t bytes, struct sc_error *error)
{
    int64_t free_bytes = meter->first.free_bytes;
    struct sc_arena *arena = &meter->ctl->arena;
    return free_bytes == 0 || bytes <= free_bytes / SHARE_OF_FREE_DISK ||
           sc_fail(error, SC_CODE_TOO_LARGE,
                   "the runs in flight would store %s, which is over a quarter of the %s that the "
                   "server's disk has free; lower --in-flight",
                   size_text((uint64_t)bytes, arena), size_text((uint64_t)free_bytes, arena));
}
