#include "tests/runtime/rig.h"

#include "engine/runtime/outbox.h"

const struct service_role rig_role = {
    .name = "rig",
    .presence_subject = "rig.presence",
    .migrations = (const char *const[]){engine_runtime_outbox_sql,
                                        "CREATE TABLE notes (text TEXT NOT NULL UNIQUE)", NULL},
};

void rig_note(struct db *db, const char *text)
{
    db_run(db, "INSERT INTO notes VALUES (?)", DB_TEXT(text));
}

const char *notes_in(struct db *db)
{
    const char *notes = "";
    g_auto(db_rows) rows = db_query(db, "SELECT text FROM notes ORDER BY rowid", DB_NO_VALUES);
    while (db_next(&rows))
        notes = textf("%s%s%s", notes, *notes ? "; " : "", db_text(&rows, 0));
    return notes;
}

const char *rig_notes(struct rig *rig)
{
    struct sc_error error;
    struct db *db = db_open_reader(textf("%s/rig.db", rig->world->data), &error);
    ck_assert_msg(db, "%s", error.message);
    const char *notes = notes_in(db);
    db_close(db);
    return notes;
}

static void note_answer(void *context, const char *key, struct sc_span answer,
                        const struct sc_error *refusal)
{
    const struct rig *rig = context;
    rig_note(
        service_db(rig->service),
        refusal ? textf("%s: %s: %s", key, sc_word(&sc_codes, (int)refusal->code), refusal->message)
                : textf("%s: %.*s", key, SC_SPAN_ARGS(answer)));
}

static void open_outbox(void *context, struct db *db G_GNUC_UNUSED)
{
    struct rig *rig = context;
    rig->outbox = outbox_open(rig->service, note_answer, rig);
}

static void stop(struct rig *rig)
{
    service_stop(rig->service);
    outbox_close(rig->outbox);
    service_close(rig->service);
}

void rig_restart(struct rig *rig)
{
    stop(rig);
    struct sc_error error;
    rig->host = (struct host){.data_dir = rig->world->data, .nats_url = rig->world->url};
    rig->service = service_open(&rig->host, &rig_role, rig, &error);
    ck_assert_msg(rig->service && service_start(rig->service, &error), "%s", error.message);
    ck_assert(service_call(rig->service, open_outbox, rig));
}

struct rig *rig_open(void)
{
    struct rig *rig = g_new0(struct rig, 1);
    rig->world = world_open_broker(ARGS(NULL));
    rig_restart(rig);
    return rig;
}

void rig_close(struct rig *rig)
{
    stop(rig);
    ck_assert_msg(!rig->host.halted, "%s", rig->host.fault.message);
    world_close(rig->world);
    g_free(rig);
}
