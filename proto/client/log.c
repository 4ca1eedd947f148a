#include "proto/client/log.h"

#include <stdio.h>

#include "proto/bounds.h"

#define SEPARATOR ",\n"

/* The engine's limit is over all of a step's attempts, so one attempt takes only a share. */
enum { KEPT_BYTES_MAX = SC_LOG_BYTES_MAX / 4 };

/* The entries that fit. Adds the others to *dropped. */
static struct sc_span newest(const struct sc_log *log, size_t *dropped)
{
    struct sc_span kept = sc_buffer_span(&log->entries);
    for (; kept.length > KEPT_BYTES_MAX; ++*dropped) {
        size_t oldest = strcspn(kept.text, "\n") + 1;
        kept = (struct sc_span){kept.text + oldest, kept.length - oldest};
    }
    return kept;
}

static void add_entry(struct sc_buffer *entries, const char *level, const char *message)
{
    char short_level[SC_NAME_BYTES_MAX + 1], short_message[SC_LOG_MESSAGE_BYTES_MAX + 1];
    snprintf(short_level, sizeof short_level, "%s", level);
    snprintf(short_message, sizeof short_message, "%s", message);
    sc_buffer_add_text(entries, "{\"level\":");
    sc_buffer_add_string(entries, short_level);
    sc_buffer_add_text(entries, ",\"message\":");
    sc_buffer_add_string(entries, short_message);
    sc_buffer_add_text(entries, "}" SEPARATOR);
}

void sc_log_add(struct sc_log *log, const char *level, const char *message)
{
    struct sc_buffer *entries = &log->entries;
    add_entry(entries, level, message);
    if (entries->failed || entries->length <= 2 * KEPT_BYTES_MAX)
        return;
    struct sc_span kept = newest(log, &log->dropped);
    memmove(entries->text, kept.text, kept.length + 1);
    entries->length = kept.length;
}

void sc_log_write(const struct sc_log *log, struct sc_buffer *object)
{
    if (log->entries.failed || log->entries.length == 0)
        return;
    size_t dropped = log->dropped;
    struct sc_span kept = newest(log, &dropped);
    sc_buffer_add_text(object, ",\"log\":[");
    if (dropped > 0)
        sc_buffer_printf(object,
                         "{\"level\":\"warning\",\"message\":\"earlier entries left out: %zu\"},",
                         dropped);
    sc_buffer_add(object, (struct sc_span){kept.text, kept.length - strlen(SEPARATOR)});
    sc_buffer_add_text(object, "]");
}
