/* From a bundle or a prepared package to the commands for compute nodes. */
#include "proto/answer.h"
#include "proto/bounds.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/command.h"
#include "reporting/compute/export.h"
#include "reporting/compute/ore/template.h"
#include "reporting/compute/package.h"
#include "reporting/sources/inputs.h"
#include "reporting/sql/sandbox.h"

/* The collecting step's input holds the result again, beside the nodes' answers. */
enum { RESULT_BYTES_MAX = SC_PAYLOAD_BYTES_MAX - 160 * WORKUNITS_MAX };

/* ---- Queries ---- */

static bool read_sql_file(struct compute_batch *batch, struct query *query, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(batch->store, error);
    g_autofree char *file = source_file_name(query->file, batch->bindings.as_of);
    g_autofree char *source = g_strconcat("queries.", query->name, NULL);
    const char *copy = scratch ? scratch_path(scratch, "query.sql") : NULL;
    if (!copy || !batch_copy_input(batch, source, file, QUERIES_BYTES_MAX, copy, error))
        return false;
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(copy, &text, &length, NULL))
        return fail_errno(error, "read", copy);
    if (!g_utf8_validate_len(text, length, NULL))
        return sc_fail(error, SC_CODE_INVALID, "%.200s: it is not UTF-8; save it as that", file);
    /* SQLite passes over a byte-order mark itself, but ends a comment only at LF. */
    g_autoptr(GString) sql = g_string_new(text);
    g_string_replace(sql, "\r\n", "\n", 0);
    query->sql = copy_or_abort(batch->arena, g_strdelimit(sql->str, "\r", '\n'));
    return sandbox_check(query->sql, &batch->computation->parameters, error) ||
           sc_fail_within(error, "%.200s", file);
}

/* Those that the nodes run come first. */
static size_t count_on_nodes(const struct computation *computation)
{
    size_t count = 0;
    while (count < computation->queries.count &&
           (computation_is_direct(computation) || computation->queries.each[count].per_workunit))
        count++;
    return count;
}

/* With their files read, once for the instance. */
static bool settle_queries(struct compute_batch *batch, struct queries *on_nodes,
                           struct queries *afterwards, struct sc_error *error)
{
    struct queries declared = batch->computation->queries;
    struct query *all = allocate_or_abort(batch->arena, (declared.count + 1) * sizeof *all);
    size_t bytes = 0;
    for (size_t i = 0; i < declared.count; i++) {
        all[i] = declared.each[i];
        all[i].keep |= all[i].per_workunit; /* until the join */
        if (all[i].file && !read_sql_file(batch, &all[i], error))
            return sc_fail_within(error, "query \"%s\"", all[i].name);
        if ((bytes += strlen(all[i].sql)) > QUERIES_BYTES_MAX)
            return sc_fail(error, SC_CODE_TOO_LARGE,
                           "the queries are longer than the limit of %d KiB in all",
                           QUERIES_BYTES_MAX / 1024);
    }
    *on_nodes = (struct queries){all, count_on_nodes(batch->computation)};
    *afterwards = (struct queries){all + on_nodes->count, declared.count - on_nodes->count};
    return true;
}

/* ---- The result ---- */

/* Fills in all of a workunit's command but its package. */
static bool begin(struct compute_batch *batch, struct compute_command *command,
                  struct sc_error *error)
{
    *command =
        (struct compute_command){.app = batch->computation->app, .bindings = batch->bindings};
    cJSON_AddArrayToObject(batch->result, "workunits");
    cJSON_AddArrayToObject(batch->result, "inputs");
    struct queries afterwards;
    if (!settle_queries(batch, &command->queries, &afterwards, error))
        return false;
    if (afterwards.count > 0)
        queries_add_json(batch->result, afterwards);
    return true;
}

static void add_workunit(struct compute_batch *batch, struct compute_command command,
                         const char *package)
{
    command.package = package;
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(batch->result, "workunits"),
                         compute_command_json(&command));
}

static bool finish(struct compute_batch *batch, const struct artifact *first,
                   struct sc_error *error)
{
    sc_add_text(batch->result, "package", first->key);
    g_autofree char *text = cJSON_PrintUnformatted(batch->result);
    if (strlen(text) > RESULT_BYTES_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "the workunits, each with its queries and parameters, come to more than the "
                       "limit of %d KiB; split into fewer",
                       RESULT_BYTES_MAX / 1024);
    batch_offer_outputs(batch, RESULT_BYTES_MAX - strlen(text));
    return true;
}

/* ---- Packages ---- */

struct packing {
    struct compute_batch *batch;
    struct sc_span tables;
    struct scratch *folder; /* in which Input/ is made */
    GPtrArray *packages;    /* their keys, which the arena owns */
    struct sc_error *error;
};

/* A source, and the file that it becomes. A NULL format is SQLite's. */
struct portion {
    const struct source *source;
    const struct export_format *format;
    const char *name;
};

static const char *key_of(const struct packing *packing, const struct source *source)
{
    const char *key =
        sc_json_text(sc_json_member(packing->tables, source->table), packing->batch->arena);
    return key ? key : "";
}

static struct shares *open_shares(const struct packing *packing, const struct source *source,
                                  struct split split)
{
    return shares_open(packing->batch->store, source->table, key_of(packing, source), split,
                       packing->batch->wanted, packing->error);
}

static bool write_share(const struct packing *packing, const struct portion *portion,
                        struct shares *shares, int share)
{
    const char *path = package_path(packing->folder, portion->name);
    return (portion->format ? export_share(portion->format, shares, share, path,
                                           packing->batch->wanted, packing->error)
                            : shares_save(shares, share, path, packing->error)) ||
           sc_fail_within(packing->error, "%s", portion->source->table);
}

static bool write_whole(const struct packing *packing, const struct portion *portion)
{
    if (!portion->format)
        return package_link(packing->batch->store, key_of(packing, portion->source),
                            packing->folder, portion->source->table, packing->batch->wanted,
                            packing->error);
    g_autoptr(shares_t) shares = open_shares(packing, portion->source, (struct split){0});
    return shares && write_share(packing, portion, shares, 0);
}

static GArray *list_portions(const struct compute_batch *batch)
{
    const struct computation *computation = batch->computation;
    GArray *portions = g_array_new(false, false, sizeof(struct portion));
    for (size_t i = 0; i < computation->ore.feed_count; i++) {
        const struct ore_feed *feed = &computation->ore.feeds[i];
        struct portion portion = {feed->source, ore_feed_format(feed),
                                  ore_feed_name(feed, batch->arena)};
        g_array_append_val(portions, portion);
    }
    bool as_csv = !app_is_sql(computation->app);
    for (size_t i = 0; !computation->ore.template && i < computation->source_count; i++) {
        const struct source *source = computation->sources[i];
        struct portion portion = {
            source, as_csv ? &export_csv : NULL,
            sc_arena_printf(batch->arena, "%s.%s", source->table, as_csv ? "csv" : "sqlite")};
        g_array_append_val(portions, portion);
    }
    return portions;
}

/* `divided` is the portion of which each has a share; NULL for one package of what is there. */
static bool store_packages(const struct packing *packing, const struct portion *divided)
{
    struct compute_batch *batch = packing->batch;
    g_autoptr(shares_t) shares =
        divided ? open_shares(packing, divided->source, batch->computation->split) : NULL;
    if (divided && !shares)
        return false;
    for (int i = 0; i < (shares ? shares_count(shares) : 1); i++) {
        struct artifact package;
        if ((shares && !write_share(packing, divided, shares, i)) ||
            !tarball_store_folder(batch->store, packing->folder, PACKAGE_TOP, batch->wanted,
                                  &package, packing->error))
            return false;
        g_ptr_array_add(packing->packages, (char *)copy_or_abort(batch->arena, package.key));
    }
    return true;
}

static bool pack(const struct packing *packing)
{
    const struct computation *computation = packing->batch->computation;
    if (!folder_make(scratch_path(packing->folder, PACKAGE_TOP), packing->error) ||
        (computation->ore.template &&
         !ore_template_copy(packing->batch, packing->folder, packing->error)))
        return false;
    g_autoptr(GArray) portions = list_portions(packing->batch);
    const struct portion *divided = NULL;
    for (guint i = 0; i < portions->len; i++) {
        const struct portion *portion = &g_array_index(portions, struct portion, i);
        if (computation->split.workunits > 0 && g_str_equal(portion->source->table, TRADES_TABLE))
            divided = portion;
        else if (!write_whole(packing, portion))
            return false;
    }
    return store_packages(packing, divided);
}

/* A template's files are known only as they are copied, so ORE's packages are always made anew. */
static bool recall_or_pack(const struct packing *packing)
{
    struct compute_batch *batch = packing->batch;
    const struct computation *computation = batch->computation;
    if (computation->ore.template)
        return pack(packing);
    struct work work = WORK(batch->reuse, "packages", sc_arena_copy(batch->arena, packing->tables),
                            app_is_sql(computation->app) ? "sqlite" : "csv",
                            sc_arena_printf(batch->arena, "%d", computation->split.workunits),
                            computation->split.by);
    struct sc_span account = work_recall(&work, "packages");
    if (account.text) {
        for (struct sc_json_walk walk = sc_json_walk(sc_json_member(account, "artifacts"));
             sc_json_next(&walk);)
            g_ptr_array_add(packing->packages, sc_json_text(walk.value, batch->arena));
        return true;
    }
    if (!pack(packing))
        return false;
    work_keep(&work,
              work_account((const char *const *)packing->packages->pdata, packing->packages->len));
    return true;
}

bool batch_prepare(struct compute_batch *batch, struct sc_span tables, struct artifact *package,
                   struct sc_error *error)
{
    g_autoptr(scratch_t) folder = artifact_scratch(batch->store, error);
    g_autoptr(GPtrArray) packages = g_ptr_array_new();
    struct compute_command command;
    if (!folder || !begin(batch, &command, error) ||
        !recall_or_pack(&(struct packing){batch, tables, folder, packages, error}))
        return false;
    if (command.queries.count < batch->computation->queries.count)
        sc_add_json(batch->result, "tables", tables);
    for (guint i = 0; i < packages->len; i++)
        add_workunit(batch, command, packages->pdata[i]);
    g_strlcpy(package->key, packages->pdata[0], sizeof package->key);
    return finish(batch, package, error);
}

/* A program could be made to read any of its node's files by an ore.xml that names them. */
static bool check_for_program(struct compute_batch *batch, const char *key, struct sc_error *error)
{
    g_autoptr(scratch_t) folder = artifact_scratch(batch->store, error);
    if (!folder || !package_unpack(batch->store, key, folder, batch->wanted, error))
        return false;
    if (!ore_is_package(folder))
        return true;
    g_autoptr(ore_config_t) config = ore_config_of_package(folder, error);
    return config != NULL;
}

bool batch_adopt(struct compute_batch *batch, const char *name, struct artifact *package,
                 struct sc_error *error)
{
    const struct computation *computation = batch->computation;
    struct compute_command command;
    if (!begin(batch, &command, error) ||
        !package_adopt(batch->store, batch->sources_dir, name, batch->bindings.as_of, batch->wanted,
                       package, error))
        return false;
    g_autofree char *file = source_file_name(name, batch->bindings.as_of);
    if (app_is_sql(computation->app)) {
        command.tables = computation->sources;
        command.table_count = computation->source_count;
    } else if (!check_for_program(batch, package->key, error)) {
        return sc_fail_within(error, "%.200s", file);
    }
    batch_list_input(batch, "prepared_input", file, package);
    add_workunit(batch, command, package->key);
    return finish(batch, package, error);
}
