/* An nkey is the base32 of a prefix, an Ed25519 key, and the CRC-16 of both, low byte first. */
#include "proto/client/nkey.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_BYTES = 32,
    SEED_PREFIX_BYTES = 2,
    SEED_LETTERS = 58,
    USER_PREFIX = ('U' - 'A') << 3,
    PUBLIC_LETTERS = 56,
    FILE_BYTES_MAX = 1 << 20,
};

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

struct key_file {
    char seed[SEED_LETTERS + 1], public[PUBLIC_LETTERS + 1];
    char *jwt; /* or NULL */
};

static unsigned crc16(const uint8_t *bytes, size_t count)
{
    unsigned crc = 0;
    for (size_t i = 0; i < count; i++) {
        crc ^= (unsigned)bytes[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
    }
    return crc;
}

static void decode(const char *letters, uint8_t *bytes, size_t count)
{
    unsigned bits = 0, held = 0;
    for (size_t i = 0; i < count; i++) {
        for (; held < 8; held += 5)
            bits = bits << 5 | (unsigned)(strchr(alphabet, *letters++) - alphabet);
        held -= 8;
        bytes[i] = (uint8_t)(bits >> held);
    }
}

/* `count` is a multiple of five. */
static void encode(const uint8_t *bytes, size_t count, char *letters)
{
    unsigned bits = 0, held = 0;
    for (size_t i = 0; i < count; i++) {
        bits = bits << 8 | bytes[i];
        for (held += 8; held >= 5; held -= 5)
            *letters++ = alphabet[(bits >> (held - 5)) & 31];
    }
    *letters = '\0';
}

const char *sc_nkey_find_seed(const char *text)
{
    for (const char *at = text; (at = strstr(at, "SU")); at++) {
        if ((at == text || !isalnum((unsigned char)at[-1])) && strspn(at, alphabet) == SEED_LETTERS)
            return at;
    }
    return NULL;
}

static bool derive_public(struct key_file *file)
{
    uint8_t seed[SEED_PREFIX_BYTES + KEY_BYTES + 2], public[1 + KEY_BYTES + 2] = {USER_PREFIX};
    decode(file->seed, seed, sizeof seed);
    const uint8_t *stated = seed + SEED_PREFIX_BYTES + KEY_BYTES;
    bool sound = crc16(seed, sizeof seed - 2) == (unsigned)(stated[0] | stated[1] << 8);
    EVP_PKEY *key =
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed + SEED_PREFIX_BYTES, KEY_BYTES);
    sound = sound && key && EVP_PKEY_get_raw_public_key(key, public + 1, &(size_t){KEY_BYTES});
    EVP_PKEY_free(key);
    explicit_bzero(seed, sizeof seed);

    unsigned crc = crc16(public, 1 + KEY_BYTES);
    public[1 + KEY_BYTES] = (uint8_t)crc;
    public[2 + KEY_BYTES] = (uint8_t)(crc >> 8);
    encode(public, sizeof public, file->public);
    return sound;
}

static void key_file_release(struct key_file *file)
{
    free(file->jwt);
    explicit_bzero(file, sizeof *file);
}

#define KEY_FILE(name) struct key_file name __attribute__((cleanup(key_file_release))) = {0}

static bool parse(const char *text, struct key_file *file)
{
    const char *seed = sc_nkey_find_seed(text), *jwt = strstr(text, "eyJ"); /* {" in base64 */
    if (seed)
        memcpy(file->seed, seed, SEED_LETTERS);
    if (jwt)
        file->jwt = strndup(jwt, strcspn(jwt, " \t\r\n"));
    return seed != NULL;
}

static bool read_file(const char *path, struct key_file *file, struct sc_error *error)
{
    FILE *stream = fopen(path, "re");
    char *text = stream ? calloc(FILE_BYTES_MAX + 1, 1) : NULL;
    size_t length = text ? fread(text, 1, FILE_BYTES_MAX, stream) : 0;
    bool has_seed = text && parse(text, file);
    if (text)
        explicit_bzero(text, length);
    free(text);
    if (stream)
        fclose(stream);
    if (!has_seed)
        return sc_fail(
            error, SC_CODE_INVALID,
            "%s holds no user's seed: 58 letters and digits that begin with SU, in ASCII", path);
    return derive_public(file) ||
           sc_fail(error, SC_CODE_INVALID, "the seed in %s is damaged", path);
}

static natsStatus give_jwt(char **jwt, char **complaint, void *path)
{
    KEY_FILE(file);
    struct sc_error error;
    if (read_file(path, &file, &error))
        return (*jwt = strdup(file.jwt ? file.jwt : "")) ? NATS_OK : NATS_NO_MEMORY;
    *complaint = strdup(error.message);
    return NATS_ERR;
}

static natsStatus sign(char **complaint, unsigned char **signature, int *length, const char *nonce,
                       void *path)
{
    KEY_FILE(file);
    struct sc_error error;
    if (!read_file(path, &file, &error)) {
        *complaint = strdup(error.message);
        return NATS_ERR;
    }
    natsStatus status = nats_Sign(file.seed, nonce ? nonce : "", signature, length);
    if (status != NATS_OK || (*signature)[0] != 0)
        return status;
    free(*signature);
    *signature = NULL;
    return SC_NKEY_WANTS_ANOTHER_NONCE;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* libnats does not say when it is done with a callback's context, so each path is kept for good. */
static char *lasting(const char *path)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *paths;
    char *copy = strdup(path);
    pthread_mutex_lock(&lock);
    char **node = copy ? (char **)tsearch(copy, &paths, compare_paths) : NULL;
    char *kept = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    if (kept != copy)
        free(copy);
    return kept;
}

bool sc_nkey_use(natsOptions *options, const char *path, bool with_jwt, struct sc_error *error)
{
    KEY_FILE(file);
    if (!read_file(path, &file, error))
        return false;
    if (with_jwt != (file.jwt != NULL))
        return sc_fail(error, SC_CODE_INVALID, "%s is %s", path,
                       file.jwt ? "a credentials file; give it with --creds (NATS_CREDS)"
                                : "a seed alone; give it with --nkey (NATS_NKEY)");
    char *kept = lasting(path);
    return (kept &&
            (with_jwt ? natsOptions_SetUserCredentialsCallbacks(options, give_jwt, kept, sign, kept)
                      : natsOptions_SetNKey(options, file.public, sign, kept)) == NATS_OK) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "out of memory");
}
