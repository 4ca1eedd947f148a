/* upload.h: a file of any size as one object, which appears whole or not at all. */
#pragma once

#include "reporting/artifacts/s3/client.h"

/* Anything larger goes in parts, so that a broken connection costs only one of them. */
enum { S3_PART_BYTES_MIN = 16 << 20 };

/* `payload` is the whole of a file. No other upload may have the same name. */
SC_MUST_CHECK bool s3_upload(struct s3 *s3, const char *object, struct s3_payload payload,
                             struct s3_effort effort, struct sc_error *error);
