#include "reporting/catalogue.h"

#include <inttypes.h>

#include "engine/runtime/page.h"
#include "proto/client/message.h"
#include "reporting/jobs.h"

static int64_t current_version(struct db *db, const char *name)
{
    return db_scalar(db, "SELECT version FROM definitions WHERE name = ?", DB_TEXT(name));
}

/* Counts removed ones too, whose numbers their instances still use. */
static int64_t last_version(struct db *db, const char *name)
{
    return db_scalar(db, "SELECT max(version) FROM definition_versions WHERE name = ?",
                     DB_TEXT(name));
}

static bool refuse_unknown(const char *name, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_NOT_FOUND,
                   "no report definition is named \"%s\"; store it with `engine-ctl report define`",
                   name);
}

bool catalogue_newest(struct db *db, const char *name, int64_t *version, struct sc_error *error)
{
    *version = current_version(db, name);
    return *version > 0 || refuse_unknown(name, error);
}

struct stored {
    const char *content; /* NULL if there is no such version */
    int64_t stored_ns;
};

static struct stored find_version(struct db *db, const char *name, int64_t version,
                                  struct sc_arena *arena)
{
    g_auto(db_rows) row = db_query(
        db, "SELECT content, stored_at FROM definition_versions WHERE name = ? AND version = ?",
        DB_TEXT(name), DB_INT(version));
    if (!db_next(&row))
        return (struct stored){0};
    return (struct stored){sc_arena_copy(arena, db_span(&row, 0)), db_int(&row, 1)};
}

bool catalogue_settle(struct db *db, const char *name, struct sc_span given, struct sc_arena *arena,
                      struct settled_parameters *settled, struct sc_error *error)
{
    int64_t version = last_version(db, name);
    struct report_definition definition;
    if ((version == 0 && !refuse_unknown(name, error)) ||
        !catalogue_load(db, name, version, arena, &definition, error))
        return sc_fail_within(error, "definition");
    return parameters_settle(&definition.parameters, given, arena, settled, error);
}

bool catalogue_load(struct db *db, const char *name, int64_t version, struct sc_arena *arena,
                    struct report_definition *definition, struct sc_error *error)
{
    const char *content = find_version(db, name, version, arena).content;
    return report_definition_parse(content, arena, definition, error) ||
           sc_fail_within(error, "version %" PRId64 " of \"%s\" is no longer valid", version, name);
}

/* ---- Changes ---- */

static bool is_scheduled(struct sc_span content)
{
    struct sc_span schedule = sc_json_member(content, "schedule");
    return schedule.text && sc_json_kind(schedule) == SC_JSON_OBJECT;
}

/* Absent if the definition is not there now. */
static struct sc_span current_content(struct request *request, const char *name)
{
    int64_t version = current_version(request->db, name);
    return sc_span_of(find_version(request->db, name, version, &request->arena).content);
}

static void add_version(struct db *db, const char *name, struct sc_span content)
{
    int64_t version = last_version(db, name) + 1;
    db_run(db, "INSERT INTO definition_versions VALUES (?, ?, ?, ?)", DB_TEXT(name),
           DB_INT(version), DB_INT(sc_wall_clock_ns()), DB_SPAN(content));
    db_run(db, "REPLACE INTO definitions VALUES (?, ?)", DB_TEXT(name), DB_INT(version));
}

bool catalogue_put(void *context, struct request *request)
{
    struct sc_span content = sc_message_body(request->message);
    if (content.length > SC_REPORT_DEFINITION_BYTES_MAX)
        return sc_fail(&request->error, SC_CODE_TOO_LARGE,
                       "the definition has %zu bytes, and the limit is %d", content.length,
                       SC_REPORT_DEFINITION_BYTES_MAX);
    struct report_definition definition;
    if (!report_definition_read(&request->reader, &definition) ||
        !sc_payload_validate(&content, &request->error))
        return false;

    struct sc_span before = current_content(request, definition.name);
    bool changed = !before.text || !report_definitions_equal(before, content);
    if (changed)
        add_version(request->db, definition.name, content);
    if (definition.schedule.cron)
        job_put(context, &definition);
    else if (before.text && is_scheduled(before))
        job_remove(context, definition.name);
    sc_add_text(request->answer, "name", definition.name);
    sc_add_integer(request->answer, "version", current_version(request->db, definition.name));
    cJSON_AddBoolToObject(request->answer, "changed", changed);
    return true;
}

bool catalogue_remove(void *context, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_name_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    if (last_version(request->db, name) == 0)
        return refuse_unknown(name, &request->error);
    struct sc_span before = current_content(request, name);
    if (before.text && is_scheduled(before))
        job_remove(context, name);
    db_run(request->db, "DELETE FROM definitions WHERE name = ?", DB_TEXT(name));
    cJSON_AddBoolToObject(request->answer, "removed", before.text != NULL);
    return true;
}

void catalogue_renew_jobs(struct reporting *reporting)
{
    g_auto(db_rows) rows =
        db_query(reporting->db,
                 "SELECT content FROM definitions JOIN definition_versions USING (name, version)",
                 DB_NO_VALUES);
    while (db_next(&rows)) {
        SC_ARENA(arena);
        struct report_definition definition;
        struct sc_error error;
        if (is_scheduled(db_span(&rows, 0)) &&
            report_definition_parse(db_text(&rows, 0), &arena, &definition, &error))
            job_put(reporting, &definition);
    }
}

/* ---- Queries ---- */

static void add_heading(cJSON *object, const char *name, int64_t version, int64_t stored_ns)
{
    sc_add_text(object, "name", name);
    sc_add_integer(object, "version", version);
    sc_add_instant(object, "stored_at", stored_ns);
}

bool catalogue_get(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_name_fault);
    int64_t version = sc_read_integer(&request->reader, "version", 1, INT64_MAX, 0);
    if (!sc_reader_finish(&request->reader) ||
        (version == 0 && !catalogue_newest(request->db, name, &version, &request->error)))
        return false;
    struct stored stored = find_version(request->db, name, version, &request->arena);
    if (!stored.content)
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "version: no report definition \"%s\" has a version %" PRId64, name,
                       version);
    add_heading(request->answer, name, version, stored.stored_ns);
    sc_add_json(request->answer, "definition", sc_span_of(stored.content));
    return true;
}

static cJSON *summary_of(const db_rows *row)
{
    SC_ARENA(arena);
    struct sc_span content = db_span(row, 3);
    const char *policy = sc_json_text(sc_json_member(content, "concurrency_policy"), &arena);
    cJSON *summary = cJSON_CreateObject();
    add_heading(summary, db_text(row, 0), db_int(row, 1), db_int(row, 2));
    sc_add_text(summary, "concurrency_policy",
                policy ? policy : sc_word(&sc_report_policies, SC_REPORT_POLICY_QUEUE));
    sc_add_json(summary, "schedule", sc_json_member(content, "schedule"));
    return summary;
}

bool catalogue_list(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "definitions");
    if (!sc_reader_finish(&request->reader))
        return false;
    g_auto(db_rows) rows = db_query(request->db,
                                    "SELECT name, version, stored_at, content FROM definitions"
                                    " JOIN definition_versions USING (name, version)"
                                    " WHERE name > ? ORDER BY name",
                                    DB_TEXT(page.cursor ? page.cursor : ""));
    while (db_next(&rows) && page_add(&page, summary_of(&rows), db_text(&rows, 0)))
        continue;
    return true;
}
