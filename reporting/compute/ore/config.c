#include "reporting/compute/ore/config.h"

#include <libxml/parser.h>

#include "reporting/artifacts/file.h"
#include "reporting/compute/output.h"
#include "reporting/compute/package.h"

#define ONE_OF(text, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, text)

/* ---- What a parameter is for ---- */

/* ORE has hundreds, and adds more, so this goes by how they are named and what they hold. */
static bool names_file(const char *name, const char *value)
{
    const char *ending = strrchr(value, '.');
    return g_str_has_suffix(name, "File") || g_str_has_suffix(name, "FileName") ||
           (ending && ONE_OF(ending, ".xml", ".csv", ".txt", ".json", ".gz", ".dat"));
}

static enum ore_use use_of(const struct ore_parameter *parameter)
{
    const char *name = parameter->name;
    if (!*parameter->value || !names_file(name, parameter->value))
        return ORE_NO_FILE;
    if (parameter->analytic &&
        ONE_OF(name, "outputFileName", "outputFile", "sensitivityOutputFile", "scenarioOutputFile"))
        return ORE_REPORTS;
    /* The simulation leaves these for xva, which looks for them in the output folder. */
    bool passed_on =
        strcasestr(name, "cubeFile") ||
        ONE_OF(name, "aggregationScenarioDataFileName", "scenariodump") ||
        (g_str_equal(name, "scenarioFile") && g_strcmp0(parameter->analytic, "xva") == 0);
    bool is_output = strcasestr(name, "output") || strcasestr(name, "logFile") ||
                     ONE_OF(name, "dimEvolutionFile", "dimRegressionFiles", "parShiftsFile",
                            "stressZeroScenarioDataFile");
    return passed_on || is_output ? ORE_WRITES : ORE_READS;
}

char *ore_report_file(const char *value)
{
    bool has_ending = g_str_has_suffix(value, ".csv") || g_str_has_suffix(value, ".txt");
    return g_strconcat(value, has_ending ? "" : ".csv", NULL);
}

GStrv ore_file_list(const char *value)
{
    g_auto(GStrv) parts = g_strsplit_set(value, ",;", -1);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (char **part = parts; *part; part++) {
        if (*g_strstrip(*part))
            g_strv_builder_add(files, *part);
    }
    return g_strv_builder_end(files);
}

bool ore_path_climbs_out(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    int depth = 0;
    for (char **part = parts; *part && depth >= 0; part++)
        depth += g_str_equal(*part, "..") ? -1 : **part && !g_str_equal(*part, ".");
    return depth < 0 || g_path_is_absolute(path);
}

/* ---- The document ---- */

static bool is_element(const xmlNode *node, const char *name)
{
    return xmlStrEqual(node->name, (const xmlChar *)name);
}

/* Takes libxml2's text, which may be NULL. */
static const char *keep(struct ore_config *config, xmlChar *text)
{
    char *kept = sc_arena_copy(&config->arena, sc_span_of(text ? (const char *)text : ""));
    xmlFree(text);
    return g_strstrip(kept);
}

static xmlNode *find_parameter(xmlNode *parent, const char *name)
{
    for (xmlNode *node = xmlFirstElementChild(parent); node; node = xmlNextElementSibling(node)) {
        xmlChar *own = xmlGetProp(node, (const xmlChar *)"name");
        bool found = xmlStrEqual(own, (const xmlChar *)name);
        xmlFree(own);
        if (found)
            return node;
    }
    return NULL;
}

void ore_config_set(xmlNode *parent, const char *name, const char *value)
{
    xmlNode *node = find_parameter(parent, name);
    if (!node) {
        node = xmlNewChild(parent, NULL, (const xmlChar *)"Parameter", NULL);
        xmlNewProp(node, (const xmlChar *)"name", (const xmlChar *)name);
    }
    xmlNodeSetContent(node, NULL);
    xmlNodeAddContent(node, (const xmlChar *)value);
}

static void survey_group(struct ore_config *config, xmlNode *group, struct ore_parameter common)
{
    for (xmlNode *node = xmlFirstElementChild(group); node; node = xmlNextElementSibling(node)) {
        struct ore_parameter *parameter = g_memdup2(&common, sizeof common);
        parameter->node = node;
        parameter->name = keep(config, xmlGetProp(node, (const xmlChar *)"name"));
        parameter->value = keep(config, xmlNodeGetContent(node));
        parameter->use = use_of(parameter);
        g_ptr_array_add(config->parameters, parameter);
    }
}

static const char *type_of(struct ore_config *config, const xmlNode *analytic)
{
    return keep(config, xmlGetProp(analytic, (const xmlChar *)"type"));
}

static bool says_active(struct ore_config *config, xmlNode *analytic)
{
    return ONE_OF(keep(config, xmlNodeGetContent(find_parameter(analytic, "active"))), "Y", "YES",
                  "TRUE", "True", "true", "1");
}

/* Of two analytics of one type, ORE reads only the last. */
static void survey_analytics(struct ore_config *config, xmlNode *section)
{
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    for (xmlNode *each = xmlFirstElementChild(section); each; each = xmlNextElementSibling(each))
        g_hash_table_insert(last, (char *)type_of(config, each), each);
    for (xmlNode *each = xmlFirstElementChild(section); each; each = xmlNextElementSibling(each)) {
        const char *type = type_of(config, each);
        bool is_active = g_hash_table_lookup(last, type) == each && says_active(config, each);
        survey_group(config, each,
                     (struct ore_parameter){.analytic = type, .is_active = is_active});
    }
    /* The curves are a by-product of npv. */
    if (says_active(config, g_hash_table_lookup(last, "npv")))
        return;
    for (guint i = 0; i < config->parameters->len; i++) {
        struct ore_parameter *each = config->parameters->pdata[i];
        if (each->use == ORE_REPORTS && g_str_equal(each->analytic, "curves"))
            each->use = ORE_WRITES;
    }
}

void ore_config_survey(struct ore_config *config)
{
    g_ptr_array_set_size(config->parameters, 0);
    for (xmlNode *section = xmlFirstElementChild(xmlDocGetRootElement(config->document)); section;
         section = xmlNextElementSibling(section)) {
        if (is_element(section, "Setup") && !config->setup)
            config->setup = section;
        if (is_element(section, "Logging") && !config->logging)
            config->logging = section;
        if (is_element(section, "Analytics"))
            survey_analytics(config, section);
        else
            survey_group(config, section, (struct ore_parameter){.is_active = true});
    }
}

/* Of two with one name, ORE would take one, and we might have checked or set the other. */
static bool check_names(const struct ore_config *config, struct sc_error *error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < config->parameters->len; i++) {
        const struct ore_parameter *parameter = config->parameters->pdata[i];
        const xmlNode *parent = parameter->node->parent;
        if (!g_hash_table_add(seen, g_strdup_printf("%p %s", (void *)parent, parameter->name)) &&
            (parameter->use != ORE_NO_FILE || parent == config->setup))
            return sc_fail(error, SC_CODE_INVALID, "line %d: the parameter %.80s is set twice",
                           parameter->node->line, parameter->name);
        if (ONE_OF(parameter->name, "inputPathMarket", "inputPathPortfolio"))
            return sc_fail(error, SC_CODE_INVALID,
                           "line %d: %s is not followed; name the files relative to inputPath",
                           parameter->node->line, parameter->name);
    }
    return true;
}

static bool parse(struct ore_config *config, const char *path, struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    if (file < 0)
        return false;
    xmlParserCtxt *parser = xmlNewParserCtxt();
    config->document = xmlCtxtReadFd(parser, file, NULL, NULL, ORE_XML_OPTIONS);
    const xmlError *fault = &parser->lastError;
    if (!config->document)
        sc_error_set(error, SC_CODE_INVALID, "line %d: it is not well-formed XML: %s", fault->line,
                     fault->message ? g_strchomp(fault->message) : "it is empty");
    xmlFreeParserCtxt(parser);
    return config->document &&
           (!config->document->intSubset ||
            sc_fail(error, SC_CODE_INVALID, "it has a <!DOCTYPE>, which ORE's files do not"));
}

struct ore_config *ore_config_read(const char *path, struct sc_error *error)
{
    xmlInitParser();
    g_autoptr(ore_config_t) config = g_new0(struct ore_config, 1);
    config->parameters = g_ptr_array_new_with_free_func(g_free);
    if (!parse(config, path, error))
        return NULL;
    ore_config_survey(config);
    if (!config->setup || !is_element(xmlDocGetRootElement(config->document), "ORE")) {
        sc_error_set(error, SC_CODE_INVALID, "it has no <ORE> with a <Setup> in it");
        return NULL;
    }
    return check_names(config, error) ? g_steal_pointer(&config) : NULL;
}

void ore_config_free(struct ore_config *config)
{
    if (!config)
        return;
    xmlFreeDoc(config->document);
    g_ptr_array_unref(config->parameters);
    sc_arena_release(&config->arena);
    g_free(config);
}

static const char *setting_in(const struct ore_config *config, const xmlNode *section,
                              const char *name, const char *otherwise)
{
    for (guint i = 0; i < config->parameters->len; i++) {
        const struct ore_parameter *parameter = config->parameters->pdata[i];
        if (parameter->node->parent == section && g_str_equal(parameter->name, name) &&
            *parameter->value)
            return parameter->value;
    }
    return otherwise;
}

const char *ore_config_setting(const struct ore_config *config, const char *name,
                               const char *otherwise)
{
    return setting_in(config, config->setup, name, otherwise);
}

const char *ore_config_log(const struct ore_config *config)
{
    return setting_in(config, config->logging, "logFile",
                      ore_config_setting(config, "logFile", "log.txt"));
}

const char *ore_config_structured_log(const struct ore_config *config)
{
    return setting_in(config, config->logging, "structuredLogFile", "log_structured.json");
}

/* ---- A package ---- */

bool ore_is_package(struct scratch *folder)
{
    return g_file_test(package_path(folder, ORE_CONFIG), G_FILE_TEST_IS_REGULAR);
}

static bool is_folder(const char *path, const char *name)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    return path_stays_below(path) && g_str_equal(plain + 1, name);
}

/* An inactive analytic may name what another run would leave, as ../Output/sensitivity.csv. */
static bool may_name(const struct ore_parameter *parameter, const char *file,
                     struct scratch *folder)
{
    if (!parameter->is_active) {
        g_autofree char *path = g_build_filename(PACKAGE_TOP, file, NULL);
        return !g_path_is_absolute(file) && !ore_path_climbs_out(path);
    }
    return path_stays_below(file) &&
           (parameter->use != ORE_READS ||
            g_file_test(package_path(folder, file), G_FILE_TEST_IS_REGULAR));
}

static bool check_parameter(const struct ore_parameter *parameter, struct scratch *folder,
                            struct sc_error *error)
{
    if ((g_str_equal(parameter->name, "inputPath") && !is_folder(parameter->value, PACKAGE_TOP)) ||
        (g_str_equal(parameter->name, "outputPath") && !is_folder(parameter->value, OUTPUT_TOP)))
        return sc_fail(error, SC_CODE_INVALID,
                       "inputPath must be " PACKAGE_TOP ", and outputPath " OUTPUT_TOP);
    if (parameter->use == ORE_NO_FILE)
        return true;
    g_auto(GStrv) files = ore_file_list(parameter->value);
    for (char **file = files; *file; file++) {
        if (!may_name(parameter, *file, folder))
            return sc_fail(error, SC_CODE_INVALID,
                           "%.80s names %.200s, which is not in the package", parameter->name,
                           *file);
    }
    return true;
}

struct ore_config *ore_config_of_package(struct scratch *folder, struct sc_error *error)
{
    g_autoptr(ore_config_t) config = ore_config_read(package_path(folder, ORE_CONFIG), error);
    bool sound = config != NULL;
    for (guint i = 0; sound && i < config->parameters->len; i++)
        sound = check_parameter(config->parameters->pdata[i], folder, error);
    if (sound)
        return g_steal_pointer(&config);
    sc_error_prefix(error, PACKAGE_TOP "/" ORE_CONFIG);
    return NULL;
}
