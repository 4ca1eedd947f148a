#include "reporting/artifacts/digest.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static bool digest_went(int result, struct sc_error *error)
{
    return result == 1 || sc_fail(error, SC_CODE_UNAVAILABLE, "OpenSSL cannot compute SHA-256");
}

static bool digest_chunk(void *context, struct sc_span chunk, struct sc_error *error)
{
    return digest_went(EVP_DigestUpdate(context, chunk.text, chunk.length), error);
}

bool file_digest(file_t file, struct wanted wanted, struct artifact *digest, struct sc_error *error)
{
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    lseek(file, 0, SEEK_SET);
    if (!digest_went(context && EVP_DigestInit(context, EVP_sha256()), error) ||
        !file_pour(file, digest_chunk, context, wanted, error) ||
        !digest_went(EVP_DigestFinal(context, bytes, NULL), error))
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(digest->key + 2 * i, 3, "%02x", bytes[i]);
    digest->bytes = lseek(file, 0, SEEK_CUR);
    return true;
}
