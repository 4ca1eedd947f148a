/* settings.h: a table of settings, each of which is a flag, a key of the configuration file and a
 * line of the help. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/error.h"

enum setting_kind {
    SETTING_TEXT,     /* const char * */
    SETTING_PATH,     /* const char *, made absolute */
    SETTING_FOLDER,   /* the same, and it must exist */
    SETTING_PROGRAM,  /* const char *: a path if it has a slash, or else a name for the PATH */
    SETTING_WORDS,    /* const char *const *, ending in NULL: split and unquoted as by a shell */
    SETTING_NUMBER,   /* int, from min to max */
    SETTING_DURATION, /* int64_t nanoseconds, from min to max */
};

/* A table ends with a row of zeroes. */
struct setting {
    const char *name, *placeholder;
    enum setting_kind kind;
    size_t offset; /* of its field in the struct that the table fills */
    const char *help;
    const char *otherwise; /* the default in words; NULL for a number or duration that is preset */
    int64_t min, max;
};

/* The sections of the file that are headed [KIND NAME]. A list ends with a row of zeroes. */
struct setting_section {
    const char *kind;
    const struct setting *table;
    /* Returns the struct for this section's table to fill, which need last only until the next
     * call. `name` is kept with the values. */
    void *(*add)(void *target, const char *name, struct sc_error *error);
};

struct settings {
    const struct setting *table;
    const struct setting_section *sections;
    void *target;
    GPtrArray *kept; /* with g_free: owns all text that the fields point to */
};

/* Where a value was written. */
struct setting_origin {
    const char *dashes; /* what precedes a setting's name there */
    const char *folder; /* what a path is relative to; NULL for the working folder */
};

/* Checks the text and stores its value in the setting's field of `target`. */
SC_MUST_CHECK bool setting_assign(const struct setting *setting, const char *text,
                                  struct setting_origin origin, void *target, GPtrArray *kept,
                                  struct sc_error *error);

/* The help, with the default that `target` holds. The caller frees it. */
char *setting_describe(const struct setting *setting, const void *target);

/* Assigns every key of a configuration file. */
SC_MUST_CHECK bool settings_read_file(const struct settings *settings, const char *path,
                                      struct sc_error *error);
