#include "tools/server/options.h"

#include <stdio.h>

#include "proto/vocabulary.h"
#include "tools/common/places.h"

enum { WINDOW_MAX = 1000000, WINDOW_MIB_MAX = 1024, SLOTS_MAX = 1024 };

static const char *const role_words[ROLE_COUNT] = {
    [ROLE_ENGINE] = "engine",
    [ROLE_REPORTING] = "reporting",
    [ROLE_SCHEDULER] = "scheduler",
    [ROLE_COMPUTE] = "compute",
};
static const struct sc_vocabulary roles = SC_VOCABULARY(role_words);

static const char summary[] =
    "Runs Stepchain in the foreground, until SIGINT or SIGTERM. With no NATS URL it\n"
    "starts a private nats-server, which engine-ctl finds through the data folder.";
static const char examples[] = "Examples:\n"
                               "  engine-server --sources ./reports\n"
                               "  engine-server --nats nats://broker:4222 --role engine\n";

static bool choose_roles(struct options *options, const char *list, struct sc_error *error)
{
    g_auto(GStrv) words = list ? g_strsplit(list, ",", -1) : NULL;
    for (char **word = words; word && *word; word++) {
        int role = sc_word_value(&roles, g_strstrip(*word));
        if (role < 0)
            return sc_fail(error, SC_CODE_INVALID, "--role takes %s, not \"%s\"",
                           sc_word_list(&roles).text, *word);
        options->runs[role] = true;
    }
    GString *names = g_string_new(NULL);
    for (int role = 0; role < ROLE_COUNT; role++) {
        options->runs[role] = options->runs[role] || !list;
        if (options->runs[role])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", role_words[role]);
    }
    options->role_names = g_string_free(names, false);
    return true;
}

/* An empty value is mostly a script's variable that was not set. */
static bool check_values(const GOptionEntry *entries, struct sc_error *error)
{
    for (; entries->long_name; entries++) {
        const char *const *text = entries->arg == G_OPTION_ARG_FILENAME ? entries->arg_data : NULL;
        if (text && *text && **text == '\0')
            return sc_fail(error, SC_CODE_INVALID, "--%s is empty", entries->long_name);
    }
    return true;
}

static bool check_range(const char *name, int value, int min, int max, struct sc_error *error)
{
    return (value >= min && value <= max) ||
           sc_fail(error, SC_CODE_INVALID, "--%s must be from %d to %d, not %d", name, min, max,
                   value);
}

/* Takes the path. */
static char *absolute(char *path)
{
    char *whole = g_canonicalize_filename(path, NULL);
    g_free(path);
    return whole;
}

/* A shell that has run `engine-ctl env` names the folder's own private broker, for which a server
 * that is started from there would otherwise wait for ever. */
static void choose_broker(struct options *options)
{
    if (!options->nats_url)
        options->nats_url = g_strdup(g_getenv("NATS_URL"));
    g_autofree char *own_url = private_url(options->data_dir);
    if (options->nats_url && (!*options->nats_url || g_strcmp0(options->nats_url, own_url) == 0))
        g_clear_pointer(&options->nats_url, g_free);
}

/* Whoever may define a report may read any table under the sources folder. So the default is a
 * folder that holds only what was put there for that, and not the working folder. */
static bool choose_places(struct options *options, struct sc_error *error)
{
    options->data_dir = absolute(options->data_dir ? options->data_dir : default_data_dir());
    choose_broker(options);
    if (!options->sources_dir) {
        options->sources_dir = g_build_filename(options->data_dir, "sources", NULL);
        if (options->runs[ROLE_REPORTING])
            g_mkdir_with_parents(options->sources_dir, 0700);
        return true;
    }
    options->sources_dir = absolute(options->sources_dir);
    return g_file_test(options->sources_dir, G_FILE_TEST_IS_DIR) ||
           sc_fail(error, SC_CODE_INVALID, "--sources: there is no folder %s",
                   options->sources_dir);
}

static bool parse(GOptionContext *context, int argc, char **argv, struct sc_error *error)
{
    g_autoptr(GError) fault = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &fault))
        return sc_fail(error, SC_CODE_INVALID, "%s", fault->message);
    return argc <= 1 || sc_fail(error, SC_CODE_INVALID, "unexpected argument \"%s\"", argv[1]);
}

static bool check_numbers(const struct options *options, struct sc_error *error)
{
    return check_range("window", options->engine.window_commands, 1, WINDOW_MAX, error) &&
           check_range("window-mib", options->engine.window_mib, 1, WINDOW_MIB_MAX, error) &&
           check_range("slots", options->compute.slots, 0, SLOTS_MAX, error);
}

enum options_result options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.engine = ENGINE_DEFAULTS};
    g_autofree char *role_list = NULL;
    gboolean help = false, version = false;
    const GOptionEntry entries[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &options->data_dir,
         "Where all state is kept (~/.local/share/stepchain)", "DIR"},
        {"nats", 0, 0, G_OPTION_ARG_FILENAME, &options->nats_url,
         "The NATS server ($NATS_URL, or else a private one)", "URL"},
        {"sources", 0, 0, G_OPTION_ARG_FILENAME, &options->sources_dir,
         "The files that reports may read (sources/ in the data folder)", "DIR"},
        {"role", 0, 0, G_OPTION_ARG_FILENAME, &role_list,
         "Any of engine, reporting, scheduler and compute (all)", "ROLE,..."},
        {"window", 0, 0, G_OPTION_ARG_INT, &options->engine.window_commands,
         "Commands unanswered on one subject (1024)", "N"},
        {"window-mib", 0, 0, G_OPTION_ARG_INT, &options->engine.window_mib,
         "MiB unanswered on one subject (16)", "N"},
        {"slots", 0, 0, G_OPTION_ARG_INT, &options->compute.slots,
         "Apps that compute runs at once (one for each processor)", "N"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Print this help", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    /* GLib's own --help exits, and spells what is not ASCII as '?' where no locale is set. */
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, entries, NULL);

    struct sc_error error;
    bool parsed = parse(context, argc, argv, &error);
    if (parsed && (help || version)) {
        g_autofree char *text = g_option_context_get_help(context, true, NULL);
        printf("%s\n", help ? g_strchomp(text) : "engine-server " STEPCHAIN_VERSION);
        return OPTIONS_ANSWERED;
    }
    if (parsed && check_values(entries, &error) && check_numbers(options, &error) &&
        choose_roles(options, role_list, &error) && choose_places(options, &error)) {
        options->reporting.sources_dir = options->sources_dir;
        return OPTIONS_RUN;
    }
    fprintf(stderr, "engine-server: %s\nSee engine-server --help.\n", error.message);
    return OPTIONS_WRONG;
}

void options_release(struct options *options)
{
    g_free(options->data_dir);
    g_free(options->sources_dir);
    g_free(options->nats_url);
    g_free(options->role_names);
}
