/* minio.h: how the suites and the cluster test run MinIO. */
#pragma once

#define S3_KEY_ID "test-key-id"
#define S3_SECRET "not/a+real-secret"
#define S3_BUCKET "reports"

/* Its variables: those keys, no console, no look for an update, and no report to its makers. */
#define MINIO_VARIABLES                                                                            \
    ("MINIO_ROOT_USER=" S3_KEY_ID), ("MINIO_ROOT_PASSWORD=" S3_SECRET), "MINIO_BROWSER=off",       \
        "MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off"

/* On the PATH, or where tools/check puts it; NULL if in neither. The caller frees it. */
char *minio_find(void);

/* Gives this process and its children those keys, and none of the user's own settings. */
void minio_set_environment(void);

/* Waits for the server to come up. Failure is fatal. */
void minio_make_bucket(const char *endpoint);
