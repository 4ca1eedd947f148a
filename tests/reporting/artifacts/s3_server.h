/* s3_server.h: one real S3 server, MinIO on loopback, for all the tests of a suite. */
#pragma once

#include "reporting/artifacts/s3/client.h"
#include "tests/reporting/artifacts/minio.h"
#include "tests/support/suite.h"

/* For TEST_ROUNDS(): that number, or 0 with a notice where there is no `minio` on the PATH or in
 * .cache/minio/bin. It starts the server, and puts its keys in the environment. */
int with_s3(int rounds);
#define S3_TEST(name) TEST_ROUNDS(name, with_s3(1))

const char *s3_server_address(void); /* its IP address */
enum { S3_PORT = 19000 };

/* With a prefix that no other call gives. */
struct s3_settings new_s3_settings(void);

/* The names of the objects that begin so below the prefix, up to a NULL. Kept. */
const char *const *objects_in(const struct s3_settings *settings, const char *start);
int count_objects(const struct s3_settings *settings, const char *start);

/* Writes an object, or for NULL removes it. */
void set_object(const struct s3_settings *settings, const char *name, const char *content);
