#include "reporting/sql/ration.h"

#include <sqlite3.h>
#include <stddef.h>

enum { SMALL_BYTES_MAX = 32 * 1024 };

static sqlite3_mem_methods usual;

static _Thread_local struct ration {
    bool applies, ran_out;
    int64_t bytes_left;
} ration;

void ration_begin(int64_t bytes)
{
    ration = (struct ration){.applies = true, .bytes_left = bytes};
}

bool ration_end(void)
{
    ration.applies = false;
    return !ration.ran_out;
}

static bool draw(int bytes, void *in_place_of)
{
    if (!ration.applies)
        return true;
    int64_t more = bytes - (in_place_of ? usual.xSize(in_place_of) : 0);
    if (bytes > SMALL_BYTES_MAX && more > ration.bytes_left) {
        ration.ran_out = true;
        return false;
    }
    ration.bytes_left -= more;
    return true;
}

static void *allocate(int bytes)
{
    return draw(bytes, NULL) ? usual.xMalloc(bytes) : NULL;
}

static void *resize(void *memory, int bytes)
{
    return draw(bytes, memory) ? usual.xRealloc(memory, bytes) : NULL;
}

static void release(void *memory)
{
    draw(0, memory);
    usual.xFree(memory);
}

/* SQLite takes an allocator only before its first use. */
__attribute__((constructor)) static void install(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual);
    sqlite3_mem_methods rationed = usual;
    rationed.xMalloc = allocate;
    rationed.xRealloc = resize;
    rationed.xFree = release;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &rationed);
}
