#include "reporting/compute/output.h"

#include "reporting/artifacts/tarball.h"
#include "reporting/compute/child.h"

enum { LINE_BYTES_MAX = 380 };

struct results *output_open(struct artifact_store *store, const char *key, struct wanted wanted,
                            struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    if (!path)
        return NULL;
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    struct results *results = scratch && tarball_unpack(path, OUTPUT_TOP, scratch, wanted, error)
                                  ? results_open_file(scratch_path(scratch, OUTPUT_RESULTS), error)
                                  : NULL;
    if (!results)
        sc_error_prefix(error, "output %s", key);
    return results;
}

/* ---- A program's log ---- */

static bool is_fault(struct sc_span line)
{
    static const char *const levels[] = {"ALERT", "CRITICAL", "ERROR"};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (line.length >= strlen(levels[i]) &&
            memcmp(line.text, levels[i], strlen(levels[i])) == 0)
            return true;
    }
    return false;
}

/* From the end backwards, until there are enough. */
static void gather_faults(struct sc_span log, GString *tail)
{
    for (size_t end = log.length; end > 0 && tail->len < CHILD_TAIL_BYTES_MAX;) {
        const char *before = memrchr(log.text, '\n', end - 1);
        size_t start = before ? (size_t)(before - log.text) + 1 : 0;
        struct sc_span line = {log.text + start, end - start};
        if (is_fault(line)) {
            g_string_prepend(tail, line.length > LINE_BYTES_MAX ? "\n" : "");
            g_string_prepend_len(tail, line.text, (gssize)MIN(line.length, LINE_BYTES_MAX));
        }
        end = start;
    }
}

char *output_log_tail(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    if (!file || g_mapped_file_get_length(file) == 0)
        return NULL;
    struct sc_span log = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    GString *tail = g_string_new("");
    gather_faults(log, tail);
    size_t last = MIN(log.length, CHILD_TAIL_BYTES_MAX + 1);
    if (tail->len == 0)
        g_string_append_len(tail, log.text + log.length - last, (gssize)last);
    child_tidy_tail(tail);
    return g_string_free(tail, tail->len == 0);
}
