#include "reporting/sources/gather.h"

#include "proto/times.h"
#include "proto/utf8.h"
#include "reporting/sources/folder.h"
#include "reporting/sources/load.h"

static bool digest_chunk(void *checksum, struct sc_span chunk, struct sc_error *error G_GNUC_UNUSED)
{
    g_checksum_update(checksum, (const guchar *)chunk.text, (gssize)chunk.length);
    return true;
}

static bool make_tables(const struct source *source, const char *sources_dir, const char *name,
                        const char *path, const char *spare_path, struct wanted wanted,
                        struct gathered *gathered, struct sc_error *error)
{
    g_autoptr(sqlite3) db = tables_create(path, error);
    struct source_file opened;
    if (!db || !folder_open(sources_dir, name, &opened, error))
        return false;
    struct timespec modified = opened.status.st_mtim;
    gathered->modified_ns =
        CLAMP(modified.tv_sec, 0, INT64_MAX / SC_SECOND - 1) * SC_SECOND + modified.tv_nsec;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    bool loaded = file_pour(opened.file, digest_chunk, checksum, wanted, error) &&
                  lseek(opened.file, 0, SEEK_SET) == 0 &&
                  csv_load(source, opened.file, spare_path, db, wanted, gathered, error);
    g_strlcpy(gathered->sha256, g_checksum_get_string(checksum), sizeof gathered->sha256);
    gathered->bytes = opened.status.st_size;
    return folder_close(&opened, loaded, error);
}

bool source_gather(const struct source *source, const struct gathering *gathering,
                   struct gathered *gathered, struct sc_error *error)
{
    const char *sources_dir = gathering->sources_dir, *as_of = gathering->as_of;
    struct artifact_store *store = gathering->store;
    struct wanted wanted = gathering->wanted;
    *gathered = (struct gathered){0};
    g_autofree char *name = source_file_name(source->file, as_of);
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    if (!scratch)
        return false;
    const char *path = scratch_path(scratch, "table.sqlite");
    if (!make_tables(source, sources_dir, name, path, scratch_path(scratch, "utf-8.csv"), wanted,
                     gathered, error))
        return sc_fail_within(error, "%.200s", name);
    if (gathered->warning[0]) {
        g_autofree char *warning = g_strdup_printf("%.200s: %s", name, gathered->warning);
        g_strlcpy(gathered->warning, warning, sizeof gathered->warning);
        sc_utf8_repair(gathered->warning);
    }
    return artifact_put(store, path, wanted, &gathered->artifact, error);
}
