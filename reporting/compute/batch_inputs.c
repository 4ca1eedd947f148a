/* The user's files that a batch reads, so that its numbers can be traced to them. */
#include <inttypes.h>

#include "proto/answer.h"
#include "reporting/artifacts/digest.h"
#include "reporting/compute/batch.h"
#include "reporting/sources/arrival.h"

void batch_list_input(struct compute_batch *batch, const char *source, const char *file,
                      const struct artifact *digest)
{
    cJSON *input = sc_add_object_item(cJSON_GetObjectItemCaseSensitive(batch->result, "inputs"));
    sc_add_text(input, "source", source);
    sc_add_text(input, "file", file);
    sc_add_text(input, "sha256", digest->key);
    sc_add_integer(input, "bytes", digest->bytes);
}

bool batch_copy_input(struct compute_batch *batch, const char *source, const char *file,
                      int64_t bytes_max, const char *path, struct sc_error *error)
{
    struct source_file opened;
    if (!arrival_open_other(batch->sources_dir, file, &opened, error))
        return sc_fail_within(error, "%.200s", file);
    struct artifact digest = {0};
    bool copied = (opened.status.st_size <= bytes_max ||
                   sc_fail(error, SC_CODE_TOO_LARGE,
                           "it is larger than the limit of %" PRId64 " KiB", bytes_max >> 10)) &&
                  file_copy(opened.file, path, batch->wanted, error) &&
                  file_digest(opened.file, batch->wanted, &digest, error);
    if (!folder_close(&opened, copied, error))
        return sc_fail_within(error, "%.200s", file);
    g_autofree char *plain = g_canonicalize_filename(file, "/");
    batch_list_input(batch, source, plain + 1, &digest);
    return true;
}
