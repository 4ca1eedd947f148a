#include "engine/intake/intake.h"

#include <openssl/rand.h>
#include <sys/statvfs.h>

#include "proto/bounds.h"
#include "proto/client/link.h"
#include "proto/subjects.h"
#include "proto/times.h"

/* Below this much free space, starts are refused so that the open runs can finish. */
enum { DISK_RESERVE_MIB = 64 };

static const char *label_fault(const char *text)
{
    return strlen(text) <= SC_LABEL_BYTES_MAX ? NULL : "must be at most 256 bytes long";
}

static const char *label_name_fault(const char *text)
{
    return *text ? label_fault(text) : "a label's name must not be empty";
}

struct sc_span read_labels(struct sc_reader *reader)
{
    struct sc_span labels = sc_read_value(reader, "labels", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!labels.text)
        return labels;
    if (sc_json_count(labels) > SC_LABELS_MAX)
        sc_reader_refuse(reader, "labels", SC_CODE_TOO_LARGE, "there may be at most %d",
                         SC_LABELS_MAX);
    for (struct sc_json_walk walk = sc_json_walk(labels);
         sc_reader_ok(reader) && sc_json_next(&walk);) {
        const char *name = sc_reader_text_of(reader, "labels", walk.key, label_name_fault);
        if (name)
            sc_reader_text_of(reader, sc_arena_printf(reader->arena, "labels.%s", name), walk.value,
                              label_fault);
    }
    return labels;
}

static bool has_disk_to_spare(struct engine *engine, struct sc_error *error)
{
    int64_t now_ns = engine->clock.read_at_ns;
    struct statvfs disk;
    if (now_ns - engine->disk_checked_at_ns > SC_SECOND / 10 &&
        statvfs(engine->host->data_dir, &disk) == 0) {
        engine->disk_checked_at_ns = now_ns;
        engine->disk_is_low = disk.f_bavail * disk.f_frsize < (size_t)DISK_RESERVE_MIB << 20;
    }
    return !engine->disk_is_low ||
           sc_fail(error, SC_CODE_UNAVAILABLE,
                   "the engine's disk has less than %d MiB free, which it keeps for the open runs",
                   DISK_RESERVE_MIB);
}

static bool comes_from_owner(const struct definition *definition, struct request *request)
{
    const char *claimed = sc_foreign_header(request->message, SC_HEADER_OWNER, &request->arena);
    return !definition->owner || g_strcmp0(claimed, definition->owner) == 0 ||
           sc_fail(
               &request->error, SC_CODE_INVALID,
               "type: \"%s\" has the owner \"%s\", and takes only a start with the header %s: %s",
               definition->type, definition->owner, SC_HEADER_OWNER, definition->owner);
}

/* As W3C Trace Context asks, one that cannot be passed on is dropped, and the request is served. */
static const char *traceparent_of(struct request *request)
{
    const char *traceparent =
        sc_foreign_header(request->message, SC_HEADER_TRACEPARENT, &request->arena);
    return traceparent && !sc_id_fault(traceparent) ? traceparent : NULL;
}

static void make_nonce(char nonce[static NONCE_DIGITS + 1])
{
    if (RAND_bytes((unsigned char *)nonce, NONCE_DIGITS) != 1)
        g_error("the system gives no random numbers");
    for (int i = 0; i < NONCE_DIGITS; i++)
        nonce[i] = "0123456789abcdef"[nonce[i] & 15];
    nonce[NONCE_DIGITS] = '\0';
}

static bool start_run(struct engine *engine, struct request *request, const char *type,
                      struct run_origin origin, struct sc_span labels)
{
    struct runner *runner = engine->runner;
    origin.definition = catalog_find(runner->catalog, runner->db, type, 0, &request->error);
    if (!origin.definition || !comes_from_owner(origin.definition, request) ||
        !has_disk_to_spare(engine, &request->error))
        return false;
    char nonce[NONCE_DIGITS + 1];
    make_nonce(nonce);
    origin.nonce = nonce;
    origin.traceparent = traceparent_of(request);
    origin.started_at_ns = runner->decision.now.wall_ns;
    struct run *run = run_new(&origin, &request->error);
    if (run)
        runner_start(runner, run, labels);
    return run != NULL;
}

enum verdict judge_start(struct engine *engine, struct request *request)
{
    struct sc_reader *reader = &request->reader;
    struct run_origin origin = {0};
    const char *type = sc_read_text(reader, "type", SC_REQUIRED, sc_name_fault);
    origin.instance_id = sc_read_text(reader, "instance_id", SC_REQUIRED, sc_id_fault);
    origin.request = sc_read_payload(reader, "request");
    origin.correlation_id = sc_read_text(reader, "correlation_id", SC_OPTIONAL, sc_id_fault);
    struct sc_span labels = read_labels(reader);
    if (!sc_reader_finish(reader))
        return VERDICT_REFUSED;
    if (!origin.request.text)
        origin.request = SC_JSON_NULL_TEXT;

    int64_t existing = store_run_id(request->db, origin.instance_id);
    if (existing
            ? !store_run_has_start(request->db, existing, type, origin.request, &request->error)
            : !start_run(engine, request, type, origin, labels))
        return VERDICT_REFUSED;
    sc_add_text(request->answer, "instance_id", origin.instance_id);
    cJSON_AddBoolToObject(request->answer, "duplicate", existing != 0);
    return VERDICT_TAKEN;
}
