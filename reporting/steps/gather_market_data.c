/* gather_market_data: reads every source but the trades, and warns if the market data is stale. */
#include "reporting/steps/gather_sources.h"

/* Dates in the data say the most, then a date in the file's name, and last the day on which the
 * file was written. Nobody can have written it later than today, whatever as_of is. */
static void warn_if_stale(struct step *step, const struct source *source,
                          const struct gathered *gathered)
{
    const char *as_of = step->instance.as_of;
    g_autofree char *file = source_file_name(source->file, as_of);
    if (gathered->newest_date[0]) {
        if (strcmp(gathered->newest_date, as_of) < 0)
            step_warn(step, "market data is older than as_of %s: the newest date in %s is %s",
                      as_of, file, gathered->newest_date);
        return;
    }
    bool named_for_as_of = !g_str_equal(file, source->file);
    struct sc_time_text written = report_date(&step->definition, gathered->modified_ns);
    struct sc_time_text today = report_date(&step->definition, sc_wall_clock_ns());
    if (!named_for_as_of && strcmp(written.text, as_of) < 0 && strcmp(written.text, today.text) < 0)
        step_warn(step, "market data is older than as_of %s: %s was last written on %s", as_of,
                  file, written.text);
}

bool gather_market_data(struct step *step)
{
    const struct report_definition *definition = &step->definition;
    size_t first = definition->trades != NULL, count = definition->source_count - first;
    g_autofree struct gathered *gathered = g_new(struct gathered, count);
    if (!sc_reader_finish(&step->input) ||
        !gather_sources(step, definition->sources + first, count, gathered))
        return false;
    if (definition->market_data)
        warn_if_stale(step, definition->market_data, &gathered[0]);
    return step_commit(step, NULL, NULL);
}
