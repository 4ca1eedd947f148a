#include "reporting/artifacts/bucket_note.h"

#define NOTE_NAME "bucket"
#define GROUP "s3"

static char *note_path(const char *data_dir)
{
    return g_build_filename(data_dir, NOTE_NAME, NULL);
}

/* Empty if there is no such file. */
static GKeyFile *note_read(const char *data_dir, struct sc_error *error)
{
    g_autofree char *path = note_path(data_dir);
    g_autoptr(GKeyFile) note = g_key_file_new();
    g_autoptr(GError) fault = NULL;
    if (g_key_file_load_from_file(note, path, G_KEY_FILE_NONE, &fault) ||
        g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return g_steal_pointer(&note);
    sc_error_set(error, SC_CODE_INVALID, "cannot read %s: %s", path, fault->message);
    return NULL;
}

static char *value_of(GKeyFile *note, const char *key)
{
    return g_key_file_get_string(note, GROUP, key, NULL);
}

static char *new_user(void)
{
    char *user = g_strdup_printf("%.63s-%08x", g_get_host_name(), g_random_int());
    return g_strcanon(user, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '-');
}

/* A mistyped prefix is as good as any to S3, and would split the artifacts between two places. */
static bool check_same_place(GKeyFile *note, const char *data_dir,
                             const struct s3_settings *settings, struct sc_error *error)
{
    g_autofree char *noted = value_of(note, "bucket"), *path = note_path(data_dir);
    if (!noted)
        return true;
    g_auto(GStrv) before = s3_name_and_prefix(&(struct s3_settings){.bucket = noted});
    g_auto(GStrv) now = s3_name_and_prefix(settings);
    return g_strv_equal((const char *const *)before, (const char *const *)now) ||
           sc_fail(error, SC_CODE_INVALID,
                   "the artifacts of %s are in the bucket %s, but s3-bucket is %s; if they have "
                   "been copied there, change the bucket in %s too",
                   data_dir, noted, settings->bucket, path);
}

char *bucket_note_write(const char *data_dir, const struct s3_settings *settings,
                        struct sc_error *error)
{
    g_autoptr(GKeyFile) old = note_read(data_dir, error), note = g_key_file_new();
    if (!old || !check_same_place(old, data_dir, settings, error))
        return NULL;
    g_autofree char *user = value_of(old, "user"), *path = note_path(data_dir);
    user = user ? user : new_user();
    g_key_file_set_string(note, GROUP, "user", user);
    g_key_file_set_string(note, GROUP, "bucket", settings->bucket);
    g_key_file_set_string(note, GROUP, "endpoint", settings->endpoint);
    g_key_file_set_string(note, GROUP, "region", s3_region(settings));
    if (settings->credentials_file)
        g_key_file_set_string(note, GROUP, "credentials", settings->credentials_file);
    g_autofree char *text = g_key_file_to_data(note, NULL, NULL);
    g_autoptr(GError) fault = NULL;
    if (g_file_set_contents_full(path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 &fault))
        return g_steal_pointer(&user);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
    return NULL;
}

bool bucket_note_check_absent(const char *data_dir, struct sc_error *error)
{
    g_autoptr(GKeyFile) note = note_read(data_dir, error);
    if (!note)
        return false;
    g_autofree char *bucket = value_of(note, "bucket"), *path = note_path(data_dir);
    return !bucket || sc_fail(error, SC_CODE_INVALID,
                              "the artifacts of %s are in the bucket %s, so it needs s3-bucket and "
                              "s3-endpoint; to leave S3, restore a backup to a new folder, or give "
                              "the artifacts up by removing %s",
                              data_dir, bucket, path);
}

bool bucket_note_open(const char *data_dir, struct bucket **bucket, struct sc_error *error)
{
    g_autoptr(GKeyFile) note = note_read(data_dir, error);
    if (!note)
        return false;
    g_autofree char *name = value_of(note, "bucket"), *endpoint = value_of(note, "endpoint");
    g_autofree char *region = value_of(note, "region"), *file = value_of(note, "credentials");
    /* Such as one that a service manager shows only to the server. */
    bool is_out_of_reach = file && access(file, R_OK) != 0;
    const struct s3_settings settings = {name, endpoint, region,
                                         .credentials_file = is_out_of_reach ? NULL : file};
    if (!s3_settings_check(&settings, error))
        return sc_fail_within(error, "%s/" NOTE_NAME, data_dir);
    *bucket = name ? bucket_open(&settings, NULL) : NULL;
    return true;
}
