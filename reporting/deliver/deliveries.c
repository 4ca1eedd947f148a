#include "reporting/deliver/deliveries.h"

#include "engine/runtime/log.h"
#include "proto/alerts.h"
#include "reporting/catalogue.h"
#include "reporting/deliver/courier.h"
#include "reporting/views.h"

/* Lets a JetStream stream, as the listener, drop repeats by itself. */
#define HEADER_MESSAGE_ID "Nats-Msg-Id"

static const char *const state_words[] = {"waiting", "announcing", "delivered", "refused",
                                          "superseded"};
const struct sc_vocabulary delivery_states = SC_VOCABULARY(state_words);

static bool move(struct db *db, const char *id, enum delivery_state from, enum delivery_state to,
                 const char *cause)
{
    struct db_value ended_at = to >= DELIVERY_DELIVERED ? DB_INT(sc_wall_clock_ns()) : DB_NULL;
    return db_run(db,
                  "UPDATE deliveries SET state = ?, cause = ?, ended_at = ?"
                  " WHERE id = ? AND state = ?",
                  DB_TEXT(state_words[to]), DB_TEXT(cause), ended_at, DB_TEXT(id),
                  DB_TEXT(state_words[from])) > 0;
}

static void supersede(struct reporting *reporting, const struct instance *instance)
{
    g_auto(db_rows) rows = db_query(
        reporting->db,
        "UPDATE deliveries SET state = 'superseded', cause = NULL, ended_at = ?"
        " WHERE ended_at IS NULL AND instance IN"
        " (SELECT serial FROM instances AS this WHERE definition = ? AND as_of = ?"
        " AND NOT EXISTS (SELECT 1 FROM current_instances WHERE serial = this.serial))"
        " RETURNING id",
        DB_INT(sc_wall_clock_ns()), DB_TEXT(instance->definition), DB_TEXT(instance->as_of));
    while (db_next(&rows))
        errand_withdraw(reporting, ERRAND_ANNOUNCE, db_text(&rows, 0));
}

static void add(struct db *db, const struct instance *instance, const struct target *target,
                size_t position)
{
    g_auto(db_rows) row =
        db_query(db, "SELECT overrides FROM instances WHERE serial = ?", DB_INT(instance->serial));
    if (!db_next(&row))
        return;
    g_autofree char *id = g_strdup_printf("%s.%zu", instance->id, position);
    g_autofree char *place = target->folder ? target_place(target->folder, instance->definition,
                                                           instance->as_of, db_text(&row, 0))
                                            : NULL;
    db_run(db,
           "INSERT INTO deliveries (id, instance, folder, subject, formats) VALUES (?, ?, ?, ?, ?)",
           DB_TEXT(id), DB_INT(instance->serial), DB_TEXT(place), DB_TEXT(target->subject),
           DB_INT(target->formats));
}

void deliveries_add(struct reporting *reporting, const struct instance *instance)
{
    SC_ARENA(arena);
    struct report_definition definition;
    struct sc_error error;
    if (!catalogue_load(reporting->db, instance->definition, instance->version, &arena, &definition,
                        &error)) {
        log_error(REPORTING, "cannot deliver %s: %s", instance->id, error.message);
        return;
    }
    for (size_t i = 0; i < definition.targets.count; i++)
        add(reporting->db, instance, &definition.targets.each[i], i + 1);
    supersede(reporting, instance);
    if (definition.targets.count > 0)
        courier_wake(reporting->courier);
}

void deliveries_recall(struct db *db, const char *cause)
{
    db_run(db, "UPDATE deliveries SET state = 'waiting', cause = ? WHERE ended_at IS NULL",
           DB_TEXT(cause));
    errands_forget(db, ERRAND_ANNOUNCE);
}

cJSON *deliveries_view(struct db *db, const struct instance *instance)
{
    cJSON *views = cJSON_CreateArray();
    g_auto(db_rows) rows =
        db_query(db,
                 "SELECT id, folder, subject, state, cause, ended_at, manifest -> 'files'"
                 " FROM deliveries WHERE instance = ? ORDER BY id",
                 DB_INT(instance->serial));
    while (db_next(&rows)) {
        cJSON *view = sc_add_object_item(views);
        sc_add_text(view, "delivery_id", db_text(&rows, 0));
        sc_add_text(view, "folder", db_text(&rows, 1));
        sc_add_text(view, "subject", db_text(&rows, 2));
        sc_add_text(view, "state", db_text(&rows, 3));
        sc_add_text(view, "cause", db_text(&rows, 4));
        sc_add_instant(view, "ended_at", db_int(&rows, 5));
        sc_add_json(view, "files", db_span(&rows, 6));
    }
    return views;
}

void deliveries_hear_answer(struct reporting *reporting, const char *id,
                            struct sc_span answer G_GNUC_UNUSED, const struct sc_error *refusal)
{
    move(reporting->db, id, DELIVERY_ANNOUNCING, refusal ? DELIVERY_REFUSED : DELIVERY_DELIVERED,
         refusal ? refusal->message : NULL);
    if (refusal)
        log_warning(REPORTING, "the delivery %s was refused: %s", id, refusal->message);
}

/* ---- For the courier ---- */

void deliveries_resume(struct db *db)
{
    db_run(db, "UPDATE deliveries SET due_at = 0 WHERE state = 'waiting'", DB_NO_VALUES);
}

static const char *kept_text(const db_rows *row, int column, struct sc_arena *arena)
{
    return db_text(row, column) ? sc_arena_copy(arena, db_span(row, column)) : NULL;
}

int64_t deliveries_next(struct db *db, struct sc_arena *arena, struct delivery *delivery)
{
    g_auto(db_rows) row = db_query(
        db,
        "SELECT due_at, instances.id, deliveries.id, content, folder, subject, formats, manifest,"
        " staged, failures, cause FROM deliveries JOIN instances ON serial = instance"
        " JOIN definition_versions AS stored ON (stored.name, stored.version) ="
        " (definition, instances.version) WHERE deliveries.state = 'waiting'"
        " ORDER BY due_at, instance LIMIT 1",
        DB_NO_VALUES);
    if (!db_next(&row))
        return TIMER_NEVER;
    struct instance instance;
    if (db_int(&row, 0) <= sc_monotonic_ns() && instance_find(db, db_text(&row, 1), &instance)) {
        g_autofree char *view = sc_json_finish(view_instance(db, &instance));
        *delivery = (struct delivery){
            .id = kept_text(&row, 2, arena),
            .instance = instance,
            .instance_view = sc_arena_copy(arena, sc_span_of(view)),
            .definition = kept_text(&row, 3, arena),
            .folder = kept_text(&row, 4, arena),
            .subject = kept_text(&row, 5, arena),
            .formats = (unsigned)db_int(&row, 6),
            .manifest = kept_text(&row, 7, arena),
            .staged = db_int(&row, 8),
            .failures = db_int(&row, 9),
            .cause = kept_text(&row, 10, arena),
        };
    }
    return db_int(&row, 0);
}

bool delivery_save(struct db *db, const struct delivery *delivery, int64_t due_ns)
{
    if (db_run(db,
               "UPDATE deliveries SET manifest = ?, staged = ?, failures = ?, cause = ?, due_at = ?"
               " WHERE id = ? AND state = 'waiting'",
               DB_TEXT(delivery->manifest), DB_INT(delivery->staged), DB_INT(delivery->failures),
               DB_TEXT(delivery->cause), DB_INT(due_ns), DB_TEXT(delivery->id)) == 0)
        return false;
    db_run(db,
           "INSERT OR IGNORE INTO artifact_uses SELECT ?, value ->> 'sha256'"
           " FROM json_each(?, '$.files')",
           DB_INT(delivery->instance.serial), DB_TEXT(delivery->manifest));
    return true;
}

void delivery_dispatch(struct reporting *reporting, const struct delivery *delivery)
{
    if (!delivery->subject)
        move(reporting->db, delivery->id, DELIVERY_WAITING, DELIVERY_DELIVERED, NULL);
    else if (move(reporting->db, delivery->id, DELIVERY_WAITING, DELIVERY_ANNOUNCING,
                  "no listener has answered yet"))
        errand_put_headed(reporting, ERRAND_ANNOUNCE, delivery->id, delivery->subject,
                          (const char *const[]){HEADER_MESSAGE_ID, delivery->id,
                                                SC_HEADER_NOTICE_ID, delivery->id, NULL},
                          cJSON_CreateRaw(delivery->manifest));
}

void delivery_give_way(struct db *db, const struct delivery *delivery)
{
    move(db, delivery->id, DELIVERY_WAITING, DELIVERY_SUPERSEDED,
         "its folder has a later delivery, from before a restore");
}
