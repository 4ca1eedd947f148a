/* files.get: how whoever hears an announcement gets the files, from any machine. */
#include <inttypes.h>

#include "reporting/artifacts/file.h"
#include "reporting/deliver/deliveries.h"

enum { PART_BYTES_MAX = 512 * 1024, OTHER_MEMBERS_BYTES = 128 };

static bool add_part(struct request *request, const char *path, int64_t offset)
{
    g_auto(file_t) file = file_open(path, &request->error);
    if (file < 0)
        return false;
    size_t room = request_room(request);
    room = room > OTHER_MEMBERS_BYTES ? (room - OTHER_MEMBERS_BYTES) / 4 * 3 : 0;
    room = CLAMP(room, 1, PART_BYTES_MAX);
    g_autofree unsigned char *part = g_malloc(room);
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t length = size < 0 ? -1 : pread(file, part, room, MIN(offset, size));
    if (length < 0)
        return fail_errno(&request->error, "read", path);
    if (offset > size)
        return sc_fail(&request->error, SC_CODE_INVALID,
                       "offset: is past the end of the file, which has %" PRId64 " bytes",
                       (int64_t)size);
    g_autofree char *data = g_base64_encode(part, (size_t)length);
    sc_add_text(request->answer, "data", data);
    if (offset + length < size)
        sc_add_integer(request->answer, "next_offset", offset + length);
    else
        cJSON_AddNullToObject(request->answer, "next_offset");
    return true;
}

bool deliveries_get_file(void *context, struct request *request)
{
    const struct reporting *reporting = context;
    const char *id = sc_read_text(&request->reader, "delivery_id", SC_REQUIRED, sc_id_fault);
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_id_fault);
    int64_t offset = sc_read_integer(&request->reader, "offset", 0, INT64_MAX, 0);
    if (!sc_reader_finish(&request->reader))
        return false;
    g_auto(db_rows) row =
        db_query(request->db,
                 "SELECT value ->> 'sha256' FROM deliveries, json_each(manifest, '$.files')"
                 " WHERE deliveries.id = ? AND value ->> 'name' = ?",
                 DB_TEXT(id), DB_TEXT(name));
    if (!db_next(&row))
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "there is no delivery \"%s\" with a file \"%s\"", id, name);
    g_autofree char *path = artifact_fetch(reporting->store, db_text(&row, 0),
                                           wanted_by_host(reporting->host), &request->error);
    return path && add_part(request, path, offset);
}
