/* definition.h: what a report is: its input, its computation, and when and how it runs. */
#pragma once

#include "engine/runtime/schedule.h"
#include "proto/reports.h"
#include "proto/times.h"
#include "reporting/compute/command.h"
#include "reporting/deliver/targets.h"
#include "reporting/render/presentation.h"
#include "reporting/sources/inputs.h"
#include "reporting/sql/parameters.h"

struct report_definition {
    const char *name;
    struct parameters parameters;
    const struct source *trades;         /* NULL only with a prepared input */
    const struct source *market_data;    /* may be NULL */
    const struct source *const *sources; /* all of them: those two first, then `sources` */
    size_t source_count;
    struct checks checks;
    struct computation computation;
    struct presentation presentation;
    struct targets targets;

    const char *prepared_input; /* NULL unless pre-processing is substituted */
    bool ignores_results;

    struct schedule schedule; /* zeroed if it has none */
    enum sc_report_policy policy;
};

/* Reads and finishes the reader's object. Its arena and its text own what the definition holds. */
SC_MUST_CHECK bool report_definition_read(struct sc_reader *reader,
                                          struct report_definition *definition);

/* The same for text, which must last as long as the arena. */
SC_MUST_CHECK bool report_definition_parse(const char *text, struct sc_arena *arena,
                                           struct report_definition *definition,
                                           struct sc_error *error);

/* The words of `run`, which select the chain, by whether the phase is substituted. */
extern const struct sc_vocabulary pre_processings, post_processings;

/* The date at that instant: in the schedule's zone, or without a schedule in the server's. */
struct sc_time_text report_date(const struct report_definition *definition, int64_t instant_ns);

/* Whether two valid definitions, as JSON, say the same. */
bool report_definitions_equal(struct sc_span a, struct sc_span b);
