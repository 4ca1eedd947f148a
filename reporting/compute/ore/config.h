/* config.h: ORE's ore.xml, as the list of its parameters, and what those say about files. */
#pragma once

#include <libxml/tree.h>

#include "proto/arena.h"
#include "reporting/artifacts/scratch.h"

#define ORE_CONFIG "ore.xml"

/* libxml2 then fetches nothing, expands no entity, and prints nothing. */
#define ORE_XML_OPTIONS (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING)

enum ore_use {
    ORE_NO_FILE,
    ORE_READS,   /* one file, or several with commas or semicolons between */
    ORE_WRITES,  /* perhaps, in the output folder */
    ORE_REPORTS, /* there too, whenever its analytic succeeds */
};

struct ore_parameter {
    xmlNode *node;
    const char *analytic; /* its type; NULL in <Setup> and the other sections */
    bool is_active;       /* false only in an analytic that will not run */
    const char *name, *value;
    enum ore_use use;
};

typedef struct ore_config {
    xmlDoc *document;
    xmlNode *setup, *logging; /* the second may be NULL */
    GPtrArray *parameters;    /* a change to the document shows after ore_config_survey() */
    struct sc_arena arena;
} ore_config_t;

/* Messages leave it to the caller to name the file. */
struct ore_config *ore_config_read(const char *path, struct sc_error *error);

/* Accepts NULL. */
void ore_config_free(struct ore_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ore_config_t, ore_config_free)

void ore_config_survey(struct ore_config *config);

/* The value of a parameter of <Setup>. */
const char *ore_config_setting(const struct ore_config *config, const char *name,
                               const char *otherwise);

/* The names of the logs in the output folder: the one for people, and the one of JSON lines. */
const char *ore_config_log(const struct ore_config *config);
const char *ore_config_structured_log(const struct ore_config *config);

/* Sets a parameter of a section or an analytic, and adds it if it is not there. */
void ore_config_set(xmlNode *parent, const char *name, const char *value);

/* The file that ORE writes for a report of that name, which gets .csv unless it ends in that or in
 * .txt. The caller frees it. */
char *ore_report_file(const char *value);

/* The files of a value, without the spaces around them. The caller frees the vector. */
GStrv ore_file_list(const char *value);

/* Whether a path leaves the folder that it starts from, by its spelling alone, so that a refusal
 * tells nothing of what lies outside. */
bool ore_path_climbs_out(const char *path);

/* Whether a folder's Input/ is for ORE. */
bool ore_is_package(struct scratch *folder);

/* Reads its ore.xml, which must name nothing that the package lacks. */
struct ore_config *ore_config_of_package(struct scratch *folder, struct sc_error *error);
