/* An nkey is the base32 of a prefix, an Ed25519 key, and the CRC-16 of both, low byte first. */
#include "proto/client/nkey.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    KEY_BYTES = 32,
    SEED_PREFIX_BYTES = 2,
    SEED_LETTERS = 58,
    USER_PREFIX = ('U' - 'A') << 3,
    LINE_BYTES_MAX = 4096,
};

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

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

static bool derive(const char *letters, struct sc_nkey *nkey)
{
    uint8_t seed[SEED_PREFIX_BYTES + KEY_BYTES + 2], public[1 + KEY_BYTES + 2] = {USER_PREFIX};
    decode(letters, seed, sizeof seed);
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
    encode(public, sizeof public, nkey->text);
    return sound;
}

bool sc_nkey_read(const char *path, struct sc_nkey *nkey, struct sc_error *error)
{
    FILE *file = fopen(path, "re");
    char line[LINE_BYTES_MAX];
    const char *seed = NULL;
    nkey->follows_jwt = false;
    while (file && !seed && fgets(line, sizeof line, file)) {
        nkey->follows_jwt |= strstr(line, "BEGIN NATS USER JWT") != NULL;
        seed = sc_nkey_find_seed(line);
    }
    bool sound = seed && derive(seed, nkey);
    bool is_alone = seed && seed == line + strspn(line, " \t");
    explicit_bzero(line, sizeof line);
    if (file)
        fclose(file);
    if (!seed)
        return sc_fail(
            error, SC_CODE_INVALID,
            "%s holds no user's seed: 58 letters and digits that begin with SU, in ASCII", path);
    if (!is_alone)
        return sc_fail(error, SC_CODE_INVALID,
                       "the seed in %s must begin its line, with no byte order mark or quote",
                       path);
    return sound || sc_fail(error, SC_CODE_INVALID, "the seed in %s is damaged", path);
}
