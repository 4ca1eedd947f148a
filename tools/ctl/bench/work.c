#include "tools/ctl/bench/work.h"

enum {
    NOISE_STARTS = 4096,
    ITEM_VALUES = 9999,
    DIGITS_MAX = 9,
    ROW_BYTES = 100,
    CUSTOMERS = 50000
};

struct work work_of_steps(int steps, int bytes)
{
    static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    char *noise = g_malloc((size_t)bytes + NOISE_STARTS);
    for (int i = 0; i < bytes + NOISE_STARTS; i++)
        noise[i] = letters[g_random_int() % (sizeof letters - 1)];
    return (struct work){.steps = steps,
                         .bytes = bytes,
                         .type = g_strdup_printf(WORK_TYPE_PREFIX "%d-steps", steps),
                         .noise = noise};
}

struct work work_of_items(int items)
{
    return (struct work){.steps = 1, .items = items, .type = g_strdup(WORK_TYPE_PREFIX "items")};
}

void work_release(struct work *work)
{
    g_free(work->type);
    g_free(work->noise);
}

int work_commands(const struct work *work)
{
    return work->items ? work->items : work->steps;
}

int64_t work_stored_bytes(const struct work *work)
{
    return (int64_t)(work_commands(work) + 1) * (work->bytes + ROW_BYTES);
}

/* The deadline is what ends the runs of a benchmark that was killed. */
void work_write_definition(const struct work *work, struct sc_buffer *definition)
{
    sc_buffer_printf(definition, "{\"type\":\"%s\",\"steps\":[", work->type);
    for (int step = 1; step <= work->steps; step++) {
        sc_buffer_printf(
            definition, "%s{\"name\":\"s%d\",\"subject\":\"" WORK_SUBJECT "\",\"deadline\":\"2m\",",
            step > 1 ? "," : "", step);
        if (work->items)
            sc_buffer_printf(definition, "\"for_each\":\"$/request\",\"parallel\":%d}",
                             WORK_PARALLEL);
        else if (step == 1)
            sc_buffer_add_text(definition, "\"input\":\"$/request\"}");
        else
            sc_buffer_printf(definition, "\"input\":\"$/results/s%d\"}", step - 1);
    }
    sc_buffer_add_text(definition, "]}");
}

static void write_items(const struct work *work, const char *id, int added, struct sc_buffer *out)
{
    unsigned first = g_str_hash(id) % ITEM_VALUES;
    for (unsigned i = 0; i < (unsigned)work->items; i++)
        sc_buffer_printf(out, "%c%d", i == 0 ? '[' : ',', (int)((first + i) % ITEM_VALUES) + added);
    sc_buffer_add_text(out, "]");
}

/* No longer than `bytes`, even when its number has grown to that of the steps. */
static void write_record(const struct work *work, const char *id, int added, struct sc_buffer *out)
{
    static const char frame[] = "{\"id\":\"\",\"data\":\"\",\"n\":2000}";
    size_t length = (size_t)work->bytes - WORK_ID_BYTES - (sizeof frame - 1);
    sc_buffer_printf(out, "{\"id\":\"%s\",\"data\":\"", id);
    sc_buffer_add(out, (struct sc_span){work->noise + g_str_hash(id) % NOISE_STARTS, length});
    sc_buffer_printf(out, "\",\"n\":%d}", added);
}

static void write_payload(const struct work *work, const char *id, int added, struct sc_buffer *out)
{
    sc_buffer_clear(out);
    (work->items ? write_items : write_record)(work, id, added, out);
}

void work_write_request(const struct work *work, const char *id, struct sc_buffer *request)
{
    write_payload(work, id, 0, request);
}

void work_write_result(const struct work *work, const char *id, struct sc_buffer *result)
{
    write_payload(work, id, work->steps, result);
}

/* Two with few values, and one with more than the statistics follow. */
struct work_labels work_labels(const struct work *work, const char *id)
{
    struct work_labels labels = {""};
    unsigned hash = g_str_hash(id);
    if (work->labelled)
        g_snprintf(
            labels.text, sizeof labels.text,
            "{\"bench-region\":\"%s\",\"bench-channel\":\"%s\",\"bench-customer\":\"c%05u\"}",
            hash % 3 ? "eu" : "us", hash % 7 ? "web" : "api", hash % CUSTOMERS);
    return labels;
}

void work_do(struct sc_span input, struct sc_buffer *output)
{
    size_t end = input.length - (input.length > 0 && input.text[input.length - 1] == '}');
    size_t begin = end;
    int number = 0;
    for (int unit = 1; begin > 0 && end - begin < DIGITS_MAX; unit *= 10, begin--) {
        if (!g_ascii_isdigit(input.text[begin - 1]))
            break;
        number += unit * (input.text[begin - 1] - '0');
    }
    sc_buffer_clear(output);
    sc_buffer_add(output, (struct sc_span){input.text, begin});
    sc_buffer_printf(output, "%d%s", number + 1, end < input.length ? "}" : "");
}
