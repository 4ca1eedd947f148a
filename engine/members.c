#include "engine/members.h"

#include "proto/bounds.h"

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
        if (!name)
            break;
        const char *member = sc_arena_printf(reader->arena, "labels.%s", name);
        sc_reader_text_of(reader, member, walk.value, label_fault);
        if (sc_json_member(labels, name).text != walk.value.text)
            sc_reader_refuse(reader, member, SC_CODE_INVALID, "is given twice");
    }
    return labels;
}

struct run *read_run(struct engine *engine, struct request *request)
{
    const char *instance_id =
        sc_read_text(&request->reader, "instance_id", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return NULL;
    int64_t id = store_known_run_id(request->db, instance_id, &request->error);
    struct run *run = id != 0 ? runner_any_run(engine->runner, id) : NULL;
    if (id != 0 && !run)
        sc_error_set(&request->error, SC_CODE_UNAVAILABLE, "cannot read the run");
    return run;
}
