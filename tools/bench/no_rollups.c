/* Takes the place of engine/analytics/rollups.c in a server that exists only to be compared with
 * the real one. Its statistics are wrong, so it is run only on a copy that is then removed. */
#include "engine/analytics/rollups.h"

struct rollups *rollups_new(struct db *db G_GNUC_UNUSED, struct catalog *catalog G_GNUC_UNUSED)
{
    return NULL;
}

void rollups_free(struct rollups *rollups G_GNUC_UNUSED)
{
}

void rollups_count_run(struct rollups *rollups G_GNUC_UNUSED, const struct run *run G_GNUC_UNUSED,
                       int sign G_GNUC_UNUSED)
{
}

void rollups_count_task(struct rollups *rollups G_GNUC_UNUSED,
                        const struct task *task G_GNUC_UNUSED, int sign G_GNUC_UNUSED)
{
}

void rollups_note_purge(struct rollups *rollups G_GNUC_UNUSED, int64_t before_ns G_GNUC_UNUSED)
{
}

void rollups_rebuild(struct rollups *rollups G_GNUC_UNUSED)
{
}

bool rollups_are_rebuilding(const struct rollups *rollups G_GNUC_UNUSED)
{
    return false;
}

void rollups_end_turn(struct rollups *rollups G_GNUC_UNUSED)
{
}

bool rollups_have_more_to_do(const struct rollups *rollups G_GNUC_UNUSED)
{
    return false;
}
