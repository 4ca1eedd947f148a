#include "tests/reporting/artifacts/minio.h"

#include "reporting/artifacts/s3/client.h"

char *minio_find(void)
{
    char *found = g_find_program_in_path("minio");
    return found ? found : g_find_program_in_path(SOURCE_ROOT "/.cache/minio/bin/minio");
}

void minio_set_environment(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "AWS_") || g_str_has_prefix(*name, "MINIO_"))
            g_unsetenv(*name);
    }
    g_setenv("AWS_ACCESS_KEY_ID", S3_KEY_ID, true);
    g_setenv("AWS_SECRET_ACCESS_KEY", S3_SECRET, true);
    g_setenv("no_proxy", "*", true);
}

void minio_make_bucket(const char *endpoint)
{
    struct sc_error error;
    struct s3 *s3 = s3_open(&(struct s3_settings){S3_BUCKET, .endpoint = endpoint}, NULL);
    if (!s3_do(s3, &(struct s3_request){.method = "PUT"},
               (struct s3_effort){.patience_ns = 2 * SC_MINUTE}, &error))
        g_error("%s", error.message);
    s3_close(s3);
}
