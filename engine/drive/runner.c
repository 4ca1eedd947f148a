#include "engine/drive/runner.h"

#include <assert.h>

#include "engine/core/memory.h"
#include "engine/runtime/log.h"
#include "proto/client/link.h"
#include "proto/subjects.h"

/* Room for all of a notice but its result. */
enum { NOTICE_BYTES_MAX = 1024 };

static void announce_end(const struct runner *runner, const struct run *run)
{
    struct sc_span result = run_result(run);
    SC_BUFFER(notice);
    sc_buffer_add_text(&notice, "{\"instance_id\":");
    sc_buffer_add_string(&notice, run->instance_id);
    sc_buffer_printf(&notice, ",\"type\":\"%s\",\"status\":\"%s\",\"failure_reason\":",
                     run->definition->type, sc_word(&sc_run_statuses, (int)run->status));
    sc_buffer_add_string(&notice, sc_word(&sc_reasons, (int)run->reason));
    if (result.length + NOTICE_BYTES_MAX <= runner->port.max_payload(runner->port.context)) {
        sc_buffer_add_text(&notice, ",\"result\":");
        sc_buffer_add(&notice, result);
    } else {
        sc_buffer_add_text(&notice, ",\"result_omitted\":true");
    }
    sc_buffer_add_text(&notice, "}");
    g_autofree char *subject = g_strconcat(SC_FINISHED_PREFIX, run->definition->type, NULL);
    runner->port.send(runner->port.context,
                      sc_message_new(subject, NULL, buffer_whole(&notice), NULL));
}

static void log_bad_end(const struct run *run)
{
    bool needs_a_person = run->status == SC_RUN_COMPENSATION_FAILED;
    log_line(needs_a_person ? "error" : "warning", "engine",
             "run \"%s\" of %s ended %s: %s at step %s: %.300s", run->instance_id,
             run->definition->type, sc_word(&sc_run_statuses, (int)run->status),
             sc_word(&sc_reasons, (int)run->reason), run->failed_step, run->message);
}

static void keep(struct runner *runner, struct run *run)
{
    g_hash_table_insert(runner->runs, &run->id, run);
}

void runner_settle(struct runner *runner)
{
    struct decision *decision = &runner->decision;
    dispatcher_settle(runner->dispatcher);
    store_save(runner->db, decision);

    g_autoptr(run_t) guest = g_steal_pointer(&runner->guest);
    if (guest && guest->unsaved)
        keep(runner, g_steal_pointer(&guest));
    g_autoslist(run_t) ended = NULL;
    for (unsigned i = 0; i < decision->unsaved_runs->len; i++) {
        struct run *run = decision->unsaved_runs->pdata[i];
        if (sc_run_is_open(run->status))
            continue;
        announce_end(runner, run);
        if (!sc_run_succeeded(run->status))
            log_bad_end(run);
        g_hash_table_steal(runner->runs, &run->id);
        ended = g_slist_prepend(ended, run);
    }
    decision_saved(decision);
}

void runner_start(struct runner *runner, struct run *run, struct sc_span labels)
{
    store_insert_run(runner->db, run, labels);
    if (!db_is_sound(runner->db)) {
        run_free(run);
        return;
    }
    keep(runner, run);
    run_go_forward(run, &runner->decision);
    runner_settle(runner);
}

struct run *runner_open_run(const struct runner *runner, int64_t id)
{
    return g_hash_table_lookup(runner->runs, &id);
}

struct run *runner_any_run(struct runner *runner, int64_t id)
{
    assert(!runner->guest);
    struct run *run = runner_open_run(runner, id);
    if (!run)
        run = runner->guest = store_load_run(runner->db, runner->catalog, id);
    return run;
}

static void recover(struct runner *runner)
{
    g_autoptr(GArray) ids = store_open_run_ids(runner->db);
    for (unsigned i = 0; i < ids->len; i++) {
        struct run *run =
            store_load_run(runner->db, runner->catalog, g_array_index(ids, int64_t, i));
        if (!run)
            return;
        keep(runner, run);
        run_recover(run, &runner->decision);
        runner_settle(runner);
    }
}

struct runner *runner_new(struct db *db, const struct dispatcher_settings *settings,
                          struct moment now)
{
    struct runner *runner = g_new(struct runner, 1);
    *runner = (struct runner){
        .db = db,
        .catalog = catalog_new(),
        .port = settings->port,
        .runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)run_free),
    };
    decision_init(&runner->decision);
    runner->decision.now = now;
    runner->dispatcher = dispatcher_new(settings, &runner->decision);
    recover(runner);
    return runner;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    dispatcher_free(runner->dispatcher);
    g_hash_table_destroy(runner->runs);
    decision_release(&runner->decision);
    catalog_free(runner->catalog);
    g_free(runner);
}
