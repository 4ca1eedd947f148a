/* gather_market_data: reads every source but the trades, and warns if the market data is stale. */
#include "reporting/sources/freshness.h"
#include "reporting/steps/gather_sources.h"

/* Dates in the data say the most, then a date in the file's name, and last the day on which the
 * file was written. */
static bool warn_if_stale(struct step *step, const struct source *source,
                          const struct gathered *gathered)
{
    const char *as_of = step->instance.as_of;
    /* Where the data comes from, the next day may have begun. */
    struct sc_time_text horizon = report_date(&step->definition, gathered->modified_ns + SC_DAY);
    struct gathering gathering = step_gathering(step);
    struct freshness dates;
    if (!freshness_of(source, gathered, &gathering,
                      strcmp(horizon.text, as_of) > 0 ? horizon.text : as_of, &dates, &step->error))
        return false;
    g_autofree char *origin = source_origin(source, as_of);
    if (dates.newest[0]) {
        if (strcmp(dates.newest, as_of) < 0)
            step_warn(step, "market data is older than as_of %s: the newest date in %s is %s",
                      as_of, origin, dates.newest);
    } else if (dates.earliest[0]) {
        step_warn(step, "market data is newer than as_of %s: the earliest date in %s is %s", as_of,
                  origin, dates.earliest);
    } else if (source->file && gather_is_left_over(step, source, gathered->modified_ns)) {
        step_warn(step, "market data is older than as_of %s: %s was last written on %s", as_of,
                  origin, report_date(&step->definition, gathered->modified_ns).text);
    }
    return true;
}

bool gather_market_data(struct step *step)
{
    const struct report_definition *definition = &step->definition;
    size_t first = definition->trades != NULL, count = definition->source_count - first;
    g_autofree struct gathered *gathered = g_new(struct gathered, count);
    if (!sc_reader_finish(&step->input) ||
        !gather_sources(step, definition->sources + first, count, gathered))
        return false;
    return (!definition->market_data || warn_if_stale(step, definition->market_data, gathered)) &&
           step_commit(step, NULL, NULL);
}
