#include "tools/server/options.h"

#include <stdio.h>

#include "proto/client/servers.h"
#include "proto/times.h"
#include "proto/vocabulary.h"
#include "tools/common/guess.h"
#include "tools/common/places.h"
#include "tools/common/secrets.h"
#include "tools/server/address.h"
#include "tools/server/settings.h"

#define FIELD(member) offsetof(struct options, member)

#define ACCESS_SETTING(member, option, variable, placeholder, is_file, help)                       \
    {option,                                                                                       \
     placeholder,                                                                                  \
     (is_file) ? SETTING_PATH : SETTING_TEXT,                                                      \
     FIELD(access.member),                                                                         \
     help,                                                                                         \
     .otherwise = "$" variable},

static const struct setting table[] = {
    {"data", "DIR", SETTING_PATH, FIELD(data_dir), "Where all state is kept",
     .otherwise = "~/.local/share/stepchain"},
    {"nats", "URL", SETTING_TEXT, FIELD(nats_url),
     "The NATS server, or several with commas between",
     .otherwise = "$NATS_URL, or else a private one"},
    {"sources", "DIR", SETTING_FOLDER, FIELD(reporting.sources_dir),
     "The files that reports may read", .otherwise = "sources/ in the data folder"},
    {"deliveries", "DIR", SETTING_FOLDER, FIELD(reporting.deliveries_dir),
     "Where reports may put their files", .otherwise = "deliveries/ in the data folder"},
    {"role", "ROLE,...", SETTING_TEXT, FIELD(role_list),
     "Any of engine, reporting, scheduler, compute, alerts and dashboard", .otherwise = "all"},
    {"window", "N", SETTING_NUMBER, FIELD(engine.window_commands),
     "Commands unanswered on one subject", .min = 1, .max = 1000000},
    {"window-mib", "N", SETTING_NUMBER, FIELD(engine.window_mib), "MiB unanswered on one subject",
     .min = 1, .max = 1024},
    {"run-memory-mib", "N", SETTING_NUMBER, FIELD(engine.run_memory_mib),
     "MiB of open runs, past which idle ones wait on disk", .max = 65536},
    {"retention", "DURATION", SETTING_DURATION, FIELD(engine.retention_ns),
     "How long a finished run is kept", .min = SC_SECOND, .max = SC_DURATION_MAX},
    {"report-retention", "DURATION", SETTING_DURATION, FIELD(reporting.retention_ns),
     "How long a report's instance is kept", .otherwise = "for ever", .min = SC_SECOND,
     .max = SC_DURATION_MAX},
    {"slots", "N", SETTING_NUMBER, FIELD(compute.slots), "Apps that compute runs at once",
     .otherwise = "one for each processor", .max = 1024},
    {"drain", "DURATION", SETTING_DURATION, FIELD(compute.drain_ns),
     "How long a stop lets running apps go on", .otherwise = "not at all", .min = SC_SECOND,
     .max = APP_TIME_MAX},
    {"s3-bucket", "NAME[/PREFIX]", SETTING_TEXT, FIELD(s3.bucket), "The bucket for artifacts",
     .otherwise = "none: the data folder"},
    {"s3-endpoint", "URL", SETTING_TEXT, FIELD(s3.endpoint), "Its S3 server", .otherwise = "none"},
    {"s3-region", "NAME", SETTING_TEXT, FIELD(s3.region), "Its region",
     .otherwise = "$AWS_REGION, or else us-east-1"},
    {"s3-credentials", "FILE", SETTING_PATH, FIELD(s3.credentials_file), "A file with its keys",
     .otherwise = "AWS's variables, or its file"},
    {"s3-patience", "DURATION", SETTING_DURATION, FIELD(s3.patience_ns),
     "How long a step's attempt waits for S3", .min = SC_SECOND, .max = SC_DAY},
    {"s3-cache-mib", "N", SETTING_NUMBER, FIELD(s3.cache_mib), "MiB of local copies of artifacts",
     .min = 64, .max = 1 << 30},
    {"dashboard", "IP:PORT", SETTING_TEXT, FIELD(dashboard.address), "Where the dashboard listens",
     .otherwise = "a free port of 127.0.0.1"},
    {"dashboard-host", "NAME", SETTING_TEXT, FIELD(dashboard.host_name),
     "A host name by which browsers reach it", .otherwise = "only localhost"},
    SC_ACCESS_SETTINGS(ACCESS_SETTING){0},
};
enum { SETTING_COUNT = G_N_ELEMENTS(table) - 1 };

#define APP_FIELD(member) offsetof(struct app, member)

static const struct setting app_table[] = {
    {"program", "FILE", SETTING_PROGRAM, APP_FIELD(program), .help = "What is run"},
    {"arguments", "WORDS", SETTING_WORDS, APP_FIELD(arguments), .help = "What it is given"},
    {"environment", "WORDS", SETTING_WORDS, APP_FIELD(environment), .help = "As NAME=VALUE"},
    {"slots", "N", SETTING_NUMBER, APP_FIELD(slots), "Runs at once", .min = 1, .max = 1024},
    {"timeout", "DURATION", SETTING_DURATION, APP_FIELD(time_ns), "For one workunit",
     .min = SC_MILLISECOND, .max = APP_TIME_MAX},
    {"memory-mib", "N", SETTING_NUMBER, APP_FIELD(memory_mib), "For one process", .min = 1,
     .max = 1 << 24},
    {0},
};

static void *add_app(void *options, const char *name, struct sc_error *error)
{
    return compute_settings_add(&((struct options *)options)->compute, name, error);
}

#define WEBHOOK_FIELD(member) offsetof(struct webhook, member)

static const struct setting webhook_table[] = {
    {"url", "URL", SETTING_TEXT, WEBHOOK_FIELD(url), .help = "Where notices are posted"},
    {"authorization", "TEXT", SETTING_TEXT, WEBHOOK_FIELD(authorization), .help = "That header"},
    {"body", "WORD", SETTING_TEXT, WEBHOOK_FIELD(body), .help = "The notice, or only its text"},
    {0},
};

static void *add_webhook(void *options, const char *name, struct sc_error *error)
{
    return webhooks_add(&((struct options *)options)->webhooks, name, error);
}

static const struct setting_section sections[] = {
    {"app", app_table, add_app},
    {"webhook", webhook_table, add_webhook},
    {0},
};

static const char *const role_words[ROLE_COUNT] = {
    [ROLE_ENGINE] = "engine",   [ROLE_REPORTING] = "reporting", [ROLE_SCHEDULER] = "scheduler",
    [ROLE_COMPUTE] = "compute", [ROLE_ALERTS] = "alerts",       [ROLE_DASHBOARD] = "dashboard",
};
static const struct sc_vocabulary roles = SC_VOCABULARY(role_words);

static const char summary[] =
    "Runs Stepchain in the foreground, until SIGINT or SIGTERM. With no NATS URL it\n"
    "starts a private nats-server, which engine-ctl finds through the data folder.\n"
    "Each option that takes a value is also a key of the --config file: window = 64";
static const char examples[] = "Examples:\n"
                               "  engine-server --sources ./reports\n"
                               "  engine-server --config /etc/stepchain.conf\n"
                               "  engine-server --nats nats://broker:4222 --role engine\n";

static char *keep(struct options *options, char *text)
{
    g_ptr_array_add(options->kept, text);
    return text;
}

static bool choose_roles(struct options *options, struct sc_error *error)
{
    const char *list = options->role_list;
    g_auto(GStrv) words = list ? g_strsplit(list, ",", -1) : NULL;
    for (char **word = words; word && *word; word++) {
        int role = sc_word_value(&roles, g_strstrip(*word));
        if (role < 0)
            return sc_fail(error, SC_CODE_INVALID, "role takes %s, not \"%s\"",
                           sc_word_list(&roles).text, *word);
        options->runs[role] = true;
    }
    GString *names = g_string_new(NULL);
    for (int role = 0; role < ROLE_COUNT; role++) {
        options->runs[role] = options->runs[role] || !list;
        if (options->runs[role])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", role_words[role]);
    }
    options->role_names = keep(options, g_string_free(names, false));
    return true;
}

/* A shell that has run `engine-ctl env` names a private broker. If that is the folder's own, a
 * server that is started from there would wait for it for ever. Another folder's is gone, or has
 * its roles taken, so it is no place for a server that runs them all. */
static void choose_broker(struct options *options)
{
    const char *inherited = g_getenv("NATS_URL");
    if (!options->nats_url && (options->role_list || !is_private_url(inherited)))
        options->nats_url = inherited;
    struct address own;
    g_autofree char *own_url = address_recall(&own, options->data_dir) ? address_url(&own) : NULL;
    if (options->nats_url && (!*options->nats_url || g_strcmp0(options->nats_url, own_url) == 0))
        options->nats_url = NULL;
}

/* What the environment has is meant for another broker than a private one. */
static bool choose_access(struct options *options, struct sc_error *error)
{
    if (options->nats_url) {
        sc_access_fill_from_environment(&options->access);
        return true;
    }
#define REFUSE_IF_SET(member, option, ...)                                                         \
    if (options->access.member)                                                                    \
        return sc_fail(error, SC_CODE_INVALID,                                                     \
                       option " is for a broker of your own; name that with --nats or NATS_URL");
    SC_ACCESS_SETTINGS(REFUSE_IF_SET)
    /* The engine takes its inbox before the broker has a URL. */
    options->access.inbox_prefix = "_INBOX";
    return true;
}

static void default_to_data_folder(struct options *options, const char **folder, const char *name)
{
    if (*folder)
        return;
    *folder = keep(options, g_build_filename(options->data_dir, name, NULL));
    if (options->runs[ROLE_REPORTING])
        g_mkdir_with_parents(*folder, 0700);
}

/* Whoever may define a report may read any table under the sources folder. So the default is a
 * folder that holds only what was put there for that, and not the working folder. */
static void choose_places(struct options *options)
{
    if (!options->data_dir)
        options->data_dir = keep(options, default_data_dir());
    default_to_data_folder(options, &options->reporting.sources_dir, "sources");
    default_to_data_folder(options, &options->reporting.deliveries_dir, "deliveries");
}

/* The command line as typed. */
struct flags {
    char *values[SETTING_COUNT], *config;
    gboolean help, version;
};

static GOptionContext *describe_flags(struct flags *flags, struct options *options)
{
    GOptionContext *context = g_option_context_new(NULL);
    /* GLib's own --help exits, and spells what is not ASCII as '?' where no locale is set. */
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);

    GOptionEntry settings[SETTING_COUNT + 1] = {G_OPTION_ENTRY_NULL};
    for (int i = 0; i < SETTING_COUNT; i++)
        settings[i] = (GOptionEntry){
            .long_name = table[i].name,
            .arg = G_OPTION_ARG_FILENAME,
            .arg_data = &flags->values[i],
            .description = keep(options, setting_describe(&table[i], options)),
            .arg_description = table[i].placeholder,
        };
    const GOptionEntry others[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &flags->config,
         "A file of settings, which flags override", "FILE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &flags->version, "Print the version", NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &flags->help, "Print this help", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, settings, NULL);
    g_option_context_add_main_entries(context, others, NULL);
    g_option_context_set_ignore_unknown_options(context, true);
    return context;
}

static bool refuse_argument(const char *argument, struct sc_error *error)
{
    if (argument[0] != '-')
        return sc_fail(error, SC_CODE_INVALID, "unexpected argument \"%s\"",
                       strchr(argument, '@') ? sc_public_url(argument).text : argument);
    g_autofree char *flag = g_strndup(argument, strcspn(argument, "="));
    struct guess guess = {.typed = flag + strspn(flag, "-")};
    guess_offer(&guess, "config");
    for (int i = 0; i < SETTING_COUNT; i++)
        guess_offer(&guess, table[i].name);
    if (!guess.best)
        return sc_fail(error, SC_CODE_INVALID, "unknown option %s", flag);
    return sc_fail(error, SC_CODE_INVALID, "unknown option %s; did you mean --%s?", flag,
                   guess.best);
}

static bool parse(GOptionContext *context, int argc, char **argv, struct sc_error *error)
{
    g_autoptr(GError) fault = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &fault))
        return sc_fail(error, SC_CODE_INVALID, "%s", fault->message);
    return argc <= 1 || refuse_argument(argv[1], error);
}

static bool settle(struct options *options, const struct flags *flags, struct sc_error *error)
{
    const struct settings settings = {table, sections, options, options->kept};
    if (flags->config && !settings_read_file(&settings, flags->config, error))
        return false;
    if (!webhooks_check(&options->webhooks, error))
        return sc_fail_within(error, "%s", flags->config);
    const struct setting_origin origin = {.dashes = "--"};
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (flags->values[i] &&
            !setting_assign(&table[i], flags->values[i], origin, options, options->kept, error))
            return false;
    }
    if (!choose_roles(options, error) || !s3_settings_check(&options->s3, error) ||
        !dashboard_settings_check(&options->dashboard, error))
        return false;
    choose_places(options);
    choose_broker(options);
    return choose_access(options, error);
}

enum options_result options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){
        .engine = ENGINE_DEFAULTS,
        .s3 = S3_DEFAULTS,
        .reporting.s3 = &options->s3,
        .compute.s3 = &options->s3,
        .kept = g_ptr_array_new_with_free_func(g_free),
    };
    struct flags flags = {0};
    g_autoptr(GOptionContext) context = describe_flags(&flags, options);
    struct sc_error error;
    g_auto(GStrv) typed = conceal_arguments(argv);
    /* GLib takes what it has parsed out of the list. */
    g_autofree char **list = g_memdup2(typed, sizeof *typed * ((size_t)argc + 1));
    bool parsed = parse(context, argc, list, &error);
    keep(options, flags.config);
    for (int i = 0; i < SETTING_COUNT; i++)
        keep(options, flags.values[i]);

    if (parsed && (flags.help || flags.version)) {
        g_autofree char *text = g_option_context_get_help(context, true, NULL);
        printf("%s\n", flags.help ? g_strchomp(text) : "engine-server " STEPCHAIN_VERSION);
        return OPTIONS_ANSWERED;
    }
    if (parsed && settle(options, &flags, &error))
        return OPTIONS_RUN;
    fprintf(stderr, "engine-server: %s\nSee engine-server --help.\n", error.message);
    return OPTIONS_WRONG;
}

void options_release(struct options *options)
{
    g_ptr_array_unref(options->kept);
}
