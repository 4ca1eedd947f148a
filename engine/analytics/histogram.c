#include "engine/analytics/histogram.h"

#include <inttypes.h>

enum {
    BITS = 5,
    BINS_PER_DOUBLING = 1 << BITS,
    BIN_COUNT = 48 * BINS_PER_DOUBLING,
    UNIT_NS = 1000
};

/* So that no bin's end overflows: some 140 years. */
static const uint64_t longest_units = (UINT64_C(1) << 52) - 1;

static int bin_of(int64_t duration_ns)
{
    uint64_t units = MIN((uint64_t)duration_ns / UNIT_NS, longest_units);
    int shift = MAX((int)g_bit_storage(units) - BITS - 1, 0);
    return shift * BINS_PER_DOUBLING + (int)(units >> shift);
}

static int64_t bin_start(int bin)
{
    int shift = MAX(bin / BINS_PER_DOUBLING - 1, 0);
    return ((int64_t)(bin - shift * BINS_PER_DOUBLING) << shift) * UNIT_NS;
}

void histogram_release(struct histogram *histogram)
{
    g_free(histogram->counts);
}

void histogram_clear(struct histogram *histogram)
{
    for (int i = 0; i < histogram->length; i++)
        histogram->counts[i] = 0;
}

/* By whole doublings, so that it seldom has to grow again. */
static void widen(struct histogram *histogram, int bin)
{
    int first = bin - bin % BINS_PER_DOUBLING, end = first + BINS_PER_DOUBLING;
    if (histogram->length > 0) {
        first = MIN(first, histogram->first);
        end = MAX(end, histogram->first + histogram->length);
    }
    int64_t *counts = g_new0(int64_t, (size_t)(end - first));
    for (int i = 0; i < histogram->length; i++)
        counts[histogram->first - first + i] = histogram->counts[i];
    g_free(histogram->counts);
    *histogram = (struct histogram){counts, first, end - first};
}

static inline void add_to_bin(struct histogram *histogram, int bin, int64_t count)
{
    if (bin < histogram->first || bin >= histogram->first + histogram->length)
        widen(histogram, bin);
    histogram->counts[bin - histogram->first] += count;
}

void histogram_add(struct histogram *histogram, int64_t duration_ns, int64_t count)
{
    add_to_bin(histogram, bin_of(duration_ns), count);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
    for (int i = 0; i < other->length; i++)
        add_to_bin(histogram, other->first + i, other->counts[i]);
}

int64_t histogram_quantile(const struct histogram *histogram, int thousandths)
{
    int64_t total = 0;
    for (int i = 0; i < histogram->length; i++)
        total += histogram->counts[i];
    int64_t rank = MAX((total * thousandths + 999) / 1000, 1);
    for (int i = 0; i < histogram->length; i++) {
        int bin = histogram->first + i;
        rank -= histogram->counts[i];
        if (rank <= 0)
            return bin_start(bin) + (bin_start(bin + 1) - bin_start(bin)) / 2;
    }
    return -1;
}

void histogram_write_json(const struct histogram *histogram, struct sc_buffer *json)
{
    const char *comma = "";
    sc_buffer_add_text(json, "[");
    for (int i = 0, bin = histogram->first; i < histogram->length; i++, bin++) {
        if (histogram->counts[i] == 0)
            continue;
        sc_buffer_printf(json, "%s[%" PRId64 ",%" PRId64 ",%" PRId64 "]", comma, bin_start(bin),
                         bin_start(bin + 1), histogram->counts[i]);
        comma = ",";
    }
    sc_buffer_add_text(json, "]");
}

/* ---- Stored ---- */

static void write_number(GString *bytes, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(bytes, (char)(number | 0x80));
    g_string_append_c(bytes, (char)number);
}

void histogram_write(const struct histogram *histogram, GString *bytes)
{
    g_string_truncate(bytes, 0);
    for (int i = 0, last = 0; i < histogram->length; i++) {
        if (histogram->counts[i] == 0)
            continue;
        write_number(bytes, (uint64_t)(histogram->first + i - last));
        write_number(bytes, (uint64_t)histogram->counts[i]);
        last = histogram->first + i;
    }
}

/* -1 if it is cut short, or is too large to be a count. */
static inline int64_t read_number(struct sc_span bytes, size_t *at)
{
    int64_t number = 0;
    for (int shift = 0; *at < bytes.length && shift < 49; shift += 7) {
        unsigned char byte = (unsigned char)bytes.text[(*at)++];
        number |= (int64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return -1;
}

bool histogram_merge_stored(struct histogram *histogram, struct sc_span bytes, int sign)
{
    int64_t bin = 0;
    for (size_t at = 0; at < bytes.length;) {
        int64_t gap = read_number(bytes, &at), count = read_number(bytes, &at);
        bin += gap;
        if (gap < 0 || count < 0 || bin >= BIN_COUNT)
            return false;
        add_to_bin(histogram, (int)bin, sign * count);
    }
    return true;
}
