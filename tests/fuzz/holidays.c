/* A file of holidays: what is taken is a list of dates and plain names, however its lines end.
 * Input: a line with a date order, a space and a column's heading, each perhaps empty; then the
 * file. */
#include <sys/mman.h>

#include "proto/names.h"
#include "proto/times.h"
#include "reporting/artifacts/file.h"
#include "tests/fuzz/fuzz.h"
#include "tools/ctl/output.h"
#include "tools/ctl/schedules/holiday_file.h"

/* In place of engine-ctl's, which prints. */
void remark(const char *format G_GNUC_UNUSED, ...)
{
}

static void insist_is_holiday(const cJSON *holiday)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(holiday, "name"));
    insist(sc_date_valid(cJSON_GetStringValue(cJSON_GetObjectItem(holiday, "date"))));
    insist(!name || !sc_id_fault(name));
}

/* Gives the holidays as JSON, or NULL for a refusal. The caller frees it. */
static char *read_holidays(struct holiday_file settings, struct sc_span bytes)
{
    struct sc_error error;
    g_auto(file_t) file = memfd_create("holidays", 0);
    insist(file_write(file, bytes, &error));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    settings.path = path;
    cJSON *holidays = holiday_file_read(settings, &error);
    if (!holidays) {
        insist_explains(&error);
        return NULL;
    }
    insist(holidays->child);
    for (const cJSON *holiday = holidays->child; holiday; holiday = holiday->next)
        insist_is_holiday(holiday);
    char *text = cJSON_PrintUnformatted(holidays);
    cJSON_Delete(holidays);
    return text;
}

void fuzz(struct sc_span input)
{
    struct sc_span options = take_until(&input, "\n");
    g_autofree char *order_word = text_of(take_until(&options, " "));
    g_autofree char *column = text_of(options);
    int order = sc_word_value(&date_orders, order_word);
    struct holiday_file settings = {
        .column = *column && is_plain_text(column) ? column : NULL,
        .order = order < 0 ? DATE_ORDER_UNSTATED : (enum date_order)order,
    };
    g_autofree char *holidays = read_holidays(settings, input);
    if (!holidays || memchr(input.text, '\r', input.length) || memchr(input.text, 0, input.length))
        return;

    /* As Windows would have saved it. */
    g_autoptr(GString) saved = g_string_new_len(input.text, (gssize)input.length);
    g_string_replace(saved, "\n", "\r\n", 0);
    g_autofree char *again = read_holidays(settings, (struct sc_span){saved->str, saved->len});
    insist(g_strcmp0(holidays, again) == 0);
}
