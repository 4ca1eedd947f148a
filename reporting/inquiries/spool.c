#include "reporting/inquiries/spool.h"

#include <inttypes.h>
#include <stdio.h>

#include "reporting/artifacts/file.h"

/* A cursor is the id, and then an offset in the file. */
struct spool {
    char *id;
    FILE *file;
    int64_t items, bytes;
    bool has_more;
};

struct spool *spool_new(struct artifact_store *store, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    if (!scratch)
        return NULL;
    const char *path = scratch_path(scratch, "spool");
    FILE *file = fopen(path, "w+e");
    if (!file && !fail_errno(error, "create", path))
        return NULL;
    struct spool *spool = g_new(struct spool, 1);
    *spool = (struct spool){.id = g_uuid_string_random(), .file = file};
    return spool;
}

bool spool_add(struct spool *spool, struct sc_span item, struct sc_error *error)
{
    spool->bytes += (int64_t)item.length + 1;
    if (++spool->items > SPOOL_ITEMS_MAX || spool->bytes > (int64_t)SPOOL_MIB_MAX << 20)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "the answer is past its limit of %d rows or %d MiB; ask for less",
                       SPOOL_ITEMS_MAX, SPOOL_MIB_MAX);
    return (fwrite(item.text, 1, item.length, spool->file) == item.length &&
            fputc('\n', spool->file) != EOF) ||
           fail_errno(error, "write", "the answer");
}

bool spool_knows(const struct spool *spool, const char *cursor)
{
    return g_str_has_prefix(cursor, spool->id);
}

static bool seek_line(struct spool *spool, int64_t offset)
{
    if (offset == 0)
        return fseeko(spool->file, 0, SEEK_SET) == 0;
    return fseeko(spool->file, offset - 1, SEEK_SET) == 0 && fgetc(spool->file) == '\n';
}

bool spool_read(struct spool *spool, struct page *page)
{
    struct sc_error *error = &page->request->error;
    if (!page->cursor && fflush(spool->file) != 0)
        return fail_errno(error, "write", "the answer");
    int64_t offset = 0;
    if ((page->cursor && !g_ascii_string_to_signed(page->cursor + strlen(spool->id), 10, 0,
                                                   spool->bytes, &offset, NULL)) ||
        !seek_line(spool, offset))
        return page_refuse_cursor(page);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    for (spool->has_more = false; offset < spool->bytes && !spool->has_more;) {
        ssize_t length = getline(&line, &capacity, spool->file);
        if (length <= 0)
            return fail_errno(error, "read", "the answer");
        line[length - 1] = '\0';
        offset += length;
        g_autofree char *cursor = g_strdup_printf("%s%" PRId64, spool->id, offset);
        spool->has_more = !page_add(page, cJSON_CreateRaw(line), cursor);
    }
    return true;
}

bool spool_has_more(const struct spool *spool)
{
    return spool->has_more;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    (void)fclose(spool->file);
    g_free(spool->id);
    g_free(spool);
}
