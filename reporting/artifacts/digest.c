#include "reporting/artifacts/digest.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static bool digest_went(int result, struct sc_error *error)
{
    return result == 1 || sc_fail(error, SC_CODE_UNAVAILABLE, "OpenSSL cannot compute SHA-256");
}

struct digesting {
    EVP_MD_CTX *context;
    int64_t bytes, bytes_max;
};

static bool digest_chunk(void *context, struct sc_span chunk, struct sc_error *error)
{
    struct digesting *digesting = context;
    size_t length = (size_t)MIN((int64_t)chunk.length, digesting->bytes_max - digesting->bytes);
    if (!digest_went(EVP_DigestUpdate(digesting->context, chunk.text, length), error))
        return false;
    digesting->bytes += (int64_t)length;
    return digesting->bytes < digesting->bytes_max;
}

bool file_digest_range(file_t file, int64_t offset, int64_t bytes_max, struct wanted wanted,
                       struct artifact *digest, struct sc_error *error)
{
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    struct digesting digesting = {context, 0, bytes_max};
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    lseek(file, offset, SEEK_SET);
    if (!digest_went(context && EVP_DigestInit(context, EVP_sha256()), error) ||
        (!file_pour(file, digest_chunk, &digesting, wanted, error) &&
         digesting.bytes < bytes_max) ||
        !digest_went(EVP_DigestFinal(context, bytes, NULL), error))
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(digest->key + 2 * i, 3, "%02x", bytes[i]);
    digest->bytes = digesting.bytes;
    return true;
}

bool file_digest(file_t file, struct wanted wanted, struct artifact *digest, struct sc_error *error)
{
    return file_digest_range(file, 0, INT64_MAX, wanted, digest, error);
}
