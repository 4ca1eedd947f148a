#include "tools/ctl/server/manifest.h"

#include "proto/answer.h"
#include "proto/bounds.h"
#include "reporting/artifacts/store.h"
#include "tools/ctl/cells.h"

enum { FORMAT = 1 };

struct manifest manifest_new(void)
{
    return (struct manifest){.files = g_array_new(false, false, sizeof(struct manifest_file))};
}

void manifest_release(struct manifest *manifest)
{
    g_array_unref(manifest->files);
}

bool manifest_write(const struct manifest *manifest, const char *backup_dir, struct sc_error *error)
{
    cJSON *object = body_with("version", STEPCHAIN_VERSION);
    sc_add_integer(object, "format", FORMAT);
    sc_add_instant(object, "taken_at", manifest->taken_at_ns);
    cJSON *rows = cJSON_AddArrayToObject(object, "files");
    for (unsigned i = 0; i < manifest->files->len; i++) {
        const struct manifest_file *file = &g_array_index(manifest->files, struct manifest_file, i);
        cJSON *row = sc_add_object_item(rows);
        sc_add_text(row, "path", file->path);
        sc_add_integer(row, "bytes", file->digest.bytes);
        sc_add_text(row, "sha256", file->digest.key);
    }
    SC_ARENA(arena);
    g_autoptr(GError) fault = NULL;
    return g_file_set_contents_full(
               path_in(backup_dir, BACKUP_MANIFEST, &arena), json_of(object, &arena).text, -1,
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, &fault) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

static bool is_database(const char *path)
{
    for (int i = 0; i < DATABASE_COUNT; i++) {
        if (strcmp(path, database_names[i]) == 0)
            return true;
    }
    return false;
}

static bool is_artifact(const char *path)
{
    return g_str_has_prefix(path, ARTIFACTS_FOLDER "/") &&
           !artifact_key_fault(path + strlen(ARTIFACTS_FOLDER "/"));
}

static bool parse(struct manifest *manifest, struct sc_span text, struct sc_arena *arena,
                  struct sc_error *error)
{
    if (!sc_json_validate(&text, SC_MESSAGE_DEPTH_MAX, error))
        return sc_fail_within(error, "it is damaged");
    struct sc_span rows = array_in(text, "/files");
    if (sc_json_integer_at(text, "/format") != FORMAT || sc_json_count(rows) == 0 ||
        !sc_instant_parse(text_in(text, "/taken_at", arena), &manifest->taken_at_ns))
        return sc_fail(error, SC_CODE_INVALID, "this version of Stepchain did not write it");
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row);) {
        struct manifest_file file = {text_in(row.value, "/path", arena),
                                     {.bytes = sc_json_integer_at(row.value, "/bytes")}};
        g_strlcpy(file.digest.key, text_in(row.value, "/sha256", arena), sizeof file.digest.key);
        if (!is_database(file.path) && !is_artifact(file.path))
            return sc_fail(error, SC_CODE_INVALID,
                           "\"%.200s\" is neither a database nor an artifact", file.path);
        g_array_append_val(manifest->files, file);
    }
    return true;
}

bool manifest_read(struct manifest *manifest, const char *backup_dir, struct sc_arena *arena,
                   struct sc_error *error)
{
    const char *path = path_in(backup_dir, BACKUP_MANIFEST, arena);
    if (!g_file_test(backup_dir, G_FILE_TEST_IS_DIR))
        return sc_fail(error, SC_CODE_INVALID, "there is no folder %s", backup_dir);
    if (!path_exists(path))
        return sc_fail(error, SC_CODE_INVALID,
                       "%s has no " BACKUP_MANIFEST ": it is no backup, or one that was cut short",
                       backup_dir);
    g_autoptr(GError) fault = NULL;
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &text, &length, &fault))
        return sc_fail(error, SC_CODE_INVALID, "%s", fault->message);
    return parse(manifest, (struct sc_span){text, length}, arena, error) ||
           sc_fail_within(error, "%s", path);
}

void manifest_print(struct ctl *ctl, const struct manifest *manifest, const char *verb,
                    const char *folder)
{
    struct sc_arena *arena = &ctl->arena;
    cJSON *answer = sc_answer_new(), *databases = cJSON_AddArrayToObject(answer, "databases");
    int64_t artifacts = 0, bytes = 0;
    for (unsigned i = 0; i < manifest->files->len; i++) {
        const struct manifest_file *file = &g_array_index(manifest->files, struct manifest_file, i);
        bytes += file->digest.bytes;
        if (is_database(file->path))
            cJSON_AddItemToArray(databases, cJSON_CreateString(file->path));
        else
            artifacts++;
    }
    sc_add_integer(answer, "artifacts", artifacts);
    sc_add_integer(answer, "bytes", bytes);
    sc_add_text(answer, "folder", folder);
    sc_add_instant(answer, "taken_at", manifest->taken_at_ns);
    struct sc_span json = json_of(answer, arena);
    say_outcome(ctl, json, "%s %s: %s and %s (%s), as of %s", verb, folder,
                as_list(array_in(json, "/databases"), arena),
                count_text(artifacts, "artifact", arena), size_text((uint64_t)bytes, arena),
                as_time(sc_json_member(json, "taken_at"), arena));
}
