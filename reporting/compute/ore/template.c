#include "reporting/compute/ore/template.h"

#include "reporting/compute/output.h"
#include "reporting/compute/package.h"
#include "reporting/sources/folder.h"

#define INPUT_SOURCE "ore.template"

enum { CONFIG_BYTES_MAX = 1 << 20, FILES_MAX = 256 };

struct copying {
    struct compute_batch *batch;
    const struct ore_settings *settings;
    struct ore_config *config;
    struct scratch *folder;
    const char *input_path; /* the template's, from the sources folder */
    GHashTable *names;      /* in Input/, by a copied file's path in the sources folder */
    GHashTable *taken;      /* every name in Input/ */
    struct sc_error *error;
};

static struct ore_parameter *parameter_at(const struct copying *copying, guint i)
{
    return i < copying->config->parameters->len ? copying->config->parameters->pdata[i] : NULL;
}

static void replace(const struct ore_parameter *parameter, const char *value)
{
    ore_config_set(parameter->node->parent, parameter->name, value);
}

static void discard(const struct ore_parameter *parameter)
{
    xmlUnlinkNode(parameter->node);
    xmlFreeNode(parameter->node);
}

/* ---- Analytics ---- */

static bool has_analytic(const struct copying *copying, const char *type)
{
    const struct ore_parameter *each;
    for (guint i = 0; (each = parameter_at(copying, i)); i++) {
        if (g_strcmp0(each->analytic, type) == 0)
            return true;
    }
    return false;
}

static bool choose_analytics(struct copying *copying)
{
    const char *const *chosen = copying->settings->analytics;
    for (const char *const *type = chosen; type && *type; type++) {
        if (!has_analytic(copying, *type))
            return sc_fail(copying->error, SC_CODE_INVALID,
                           "it has no <Analytic type=\"%s\">, which ore.analytics names", *type);
    }
    const struct ore_parameter *each;
    for (guint i = 0; chosen && (each = parameter_at(copying, i)); i++) {
        if (each->analytic)
            ore_config_set(each->node->parent, "active",
                           g_strv_contains(chosen, each->analytic) ? "Y" : "N");
    }
    ore_config_survey(copying->config);
    return true;
}

/* A VaR or an XVA of a whole portfolio cannot be put together from those of its parts. */
static bool check_split(const struct copying *copying)
{
    static const char *const by_trade[] = {"npv",         "cashflow", "curves",
                                           "sensitivity", "stress",   NULL};
    const struct ore_parameter *each;
    for (guint i = 0; (each = parameter_at(copying, i)); i++) {
        if (each->analytic && each->is_active && !g_strv_contains(by_trade, each->analytic))
            return sc_fail(copying->error, SC_CODE_INVALID,
                           "its analytic %.80s needs the whole portfolio, so the report cannot "
                           "have a split; only npv, cashflow, curves, sensitivity and stress can",
                           each->analytic);
    }
    return true;
}

/* Of an analytic's element, or for NULL of any that is active. */
static bool names_output(const struct copying *copying, const xmlNode *analytic)
{
    const struct ore_parameter *each;
    for (guint i = 0; (each = parameter_at(copying, i)); i++) {
        if (each->is_active && each->use == ORE_REPORTS &&
            (!analytic || each->node->parent == analytic))
            return true;
    }
    return false;
}

/* Only by a missing output can a failure be told. */
static bool check_outputs(const struct copying *copying)
{
    if (copying->settings->outputs && copying->settings->outputs[0])
        return true;
    if (!names_output(copying, NULL))
        return sc_fail(copying->error, SC_CODE_INVALID,
                       "no active analytic names an output file; name the files that ORE will "
                       "write in the report's ore.outputs");
    const struct ore_parameter *each;
    for (guint i = 0; (each = parameter_at(copying, i)); i++) {
        if (!each->analytic || !each->is_active || !g_str_equal(each->name, "active") ||
            g_str_equal(each->analytic, "curves") || names_output(copying, each->node->parent))
            continue;
        g_autofree char *message = g_strdup_printf(
            "the analytic %.80s names no output file, so its failure would go unseen; name its "
            "files in the report's ore.outputs",
            each->analytic);
        copying->batch->warn(copying->batch->context, message);
    }
    return true;
}

/* ---- Feeds ---- */

const struct export_format *ore_feed_format(const struct ore_feed *feed)
{
    if (g_str_equal(feed->parameter, "portfolioFile"))
        return &export_ore_portfolio;
    if (g_str_equal(feed->parameter, "covarianceInputFile"))
        return &export_ore_bare_csv;
    bool has_quotes = g_str_equal(feed->parameter, "marketDataFile") ||
                      g_str_equal(feed->parameter, "fixingDataFile");
    return has_quotes ? &export_ore_quotes : &export_ore_csv;
}

const char *ore_feed_name(const struct ore_feed *feed, struct sc_arena *arena)
{
    const struct export_format *format = ore_feed_format(feed);
    if (format == &export_ore_portfolio)
        return "portfolio.xml";
    return sc_arena_printf(arena, "%s.%s", feed->source->table,
                           format == &export_ore_quotes ? "txt" : "csv");
}

/* The list of the files that are written for a parameter; NULL for none. */
static const char *fed_files(const struct copying *copying, const char *parameter)
{
    const char *list = NULL;
    struct sc_arena *arena = copying->batch->arena;
    for (size_t i = 0; i < copying->settings->feed_count; i++) {
        const struct ore_feed *feed = &copying->settings->feeds[i];
        if (g_str_equal(feed->parameter, parameter))
            list = sc_arena_printf(arena, "%s%s%s", list ? list : "", list ? "," : "",
                                   ore_feed_name(feed, arena));
    }
    return list;
}

static bool place_feed(struct copying *copying, const struct ore_feed *feed)
{
    g_hash_table_add(copying->taken, (char *)ore_feed_name(feed, copying->batch->arena));
    const char *files = fed_files(copying, feed->parameter);
    const struct export_format *format = ore_feed_format(feed);
    if (format == &export_ore_portfolio || format == &export_ore_quotes) {
        ore_config_set(copying->config->setup, feed->parameter, files);
        return true;
    }
    bool placed = false;
    const struct ore_parameter *each;
    for (guint i = 0; (each = parameter_at(copying, i)); i++) {
        if (g_str_equal(each->name, feed->parameter)) {
            replace(each, files);
            placed = true;
        }
    }
    return placed || sc_fail(copying->error, SC_CODE_INVALID,
                             "it has no parameter %s, which ore.files names", feed->parameter);
}

/* ---- The template's own files ---- */

/* Files of one name may come from several folders. */
static const char *free_name(struct copying *copying, const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    char *name = sc_arena_printf(copying->batch->arena, "%s", g_strdelimit(base, ",;", '_'));
    for (int number = 2; g_hash_table_contains(copying->taken, name); number++)
        name = sc_arena_printf(copying->batch->arena, "%d_%s", number, base);
    g_hash_table_add(copying->taken, name);
    return name;
}

static char *follow(const char *folder, const char *reference)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(reference), "\\", '/');
    return g_path_is_absolute(slashed) ? g_strdup(slashed)
                                       : g_build_filename(folder, slashed, NULL);
}

/* Gives its name in Input/. */
static const char *copy_file(struct copying *copying, const char *reference)
{
    g_autofree char *path = follow(copying->input_path, reference);
    if (ore_path_climbs_out(path)) {
        sc_error_set(copying->error, SC_CODE_INVALID, "%.200s leads out of the sources folder",
                     path);
        return NULL;
    }
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    const char *name = g_hash_table_lookup(copying->names, plain);
    if (name)
        return name;
    if (g_hash_table_size(copying->names) == FILES_MAX) {
        sc_error_set(copying->error, SC_CODE_TOO_LARGE, "a template has at most %d files",
                     FILES_MAX);
        return NULL;
    }
    name = free_name(copying, path);
    if (!batch_copy_input(copying->batch, INPUT_SOURCE, path, SOURCE_BYTES_MAX,
                          package_path(copying->folder, name), copying->error))
        return NULL;
    g_hash_table_insert(copying->names, g_steal_pointer(&plain), (char *)name);
    return name;
}

static bool copy_files(struct copying *copying, const struct ore_parameter *parameter)
{
    g_auto(GStrv) references = ore_file_list(parameter->value);
    g_autoptr(GString) names = g_string_new("");
    for (char **reference = references; *reference; reference++) {
        const char *name = copy_file(copying, *reference);
        if (!name)
            return false;
        g_string_append_printf(names, "%s%s", names->len ? "," : "", name);
    }
    replace(parameter, names->str);
    return true;
}

/* One analytic may look at the settings of another that is not active, so those keep the files
 * that there are. */
static bool rewrite(struct copying *copying, const struct ore_parameter *parameter)
{
    /* Collection reads ORE's own dialect, and one file of its errors. */
    static const char *const dropped[] = {"csvSeparator", "csvQuoteChar", "reportNaString",
                                          "structuredLogRotationSize", NULL};
    if (g_strv_contains(dropped, parameter->name)) {
        discard(parameter);
    } else if (parameter->use == ORE_WRITES || parameter->use == ORE_REPORTS) {
        g_autofree char *path = follow("", parameter->value);
        g_autofree char *base = g_path_get_basename(path);
        replace(parameter, base);
    } else if (parameter->use == ORE_READS && !fed_files(copying, parameter->name) &&
               !copy_files(copying, parameter)) {
        if (parameter->is_active || copying->error->code == SC_CODE_UNAVAILABLE ||
            copying->error->code == SC_CODE_CONFLICT)
            return sc_fail_within(copying->error, "line %d: %.80s", parameter->node->line,
                                  parameter->name);
        discard(parameter);
    }
    return true;
}

static bool rewrite_all(struct copying *copying)
{
    struct ore_config *config = copying->config;
    for (size_t i = 0; i < copying->settings->feed_count; i++) {
        if (!place_feed(copying, &copying->settings->feeds[i]))
            return false;
    }
    const struct ore_parameter *each;
    for (guint i = 0; (each = parameter_at(copying, i)); i++) {
        if (!rewrite(copying, each))
            return false;
    }
    ore_config_set(config->setup, "asofDate", copying->batch->bindings.as_of);
    ore_config_set(config->setup, "inputPath", PACKAGE_TOP);
    ore_config_set(config->setup, "outputPath", OUTPUT_TOP);
    const char *path = package_path(copying->folder, ORE_CONFIG);
    return xmlSaveFileEnc(path, config->document, "UTF-8") >= 0 ||
           fail_errno(copying->error, "write", path);
}

/* A template is the folder in which ORE would be run, or a file in that folder's Input/. */
static char *find_config(const struct compute_batch *batch, char **working_folder)
{
    g_autofree char *name =
        source_file_name(batch->computation->ore.template, batch->bindings.as_of);
    if (!g_str_has_suffix(name, ".xml")) {
        *working_folder = g_strdup(name);
        return g_build_filename(name, PACKAGE_TOP, ORE_CONFIG, NULL);
    }
    g_autofree char *input = g_path_get_dirname(name);
    *working_folder = g_path_get_dirname(input);
    return g_steal_pointer(&name);
}

bool ore_template_copy(struct compute_batch *batch, struct scratch *folder, struct sc_error *error)
{
    g_autofree char *working_folder = NULL;
    g_autofree char *file = find_config(batch, &working_folder);
    const char *copy = scratch_path(folder, ORE_CONFIG);
    if (!batch_copy_input(batch, INPUT_SOURCE, file, CONFIG_BYTES_MAX, copy, error))
        return false;
    g_autoptr(ore_config_t) config = ore_config_read(copy, error);
    if (!config)
        return sc_fail_within(error, "%.200s", file);

    g_autofree char *input_path =
        follow(working_folder, ore_config_setting(config, "inputPath", PACKAGE_TOP));
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(taken, (char *)ORE_CONFIG);
    g_hash_table_add(taken, (char *)PACKAGE_JOB);
    struct copying copying = {
        batch, &batch->computation->ore, config, folder, input_path, names, taken, error};
    return (choose_analytics(&copying) &&
            (batch->computation->split.workunits == 0 || check_split(&copying)) &&
            check_outputs(&copying) && rewrite_all(&copying)) ||
           sc_fail_within(error, "%.200s", file);
}
