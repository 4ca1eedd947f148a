#include "reporting/sources/encoding.h"

#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>

struct conversion {
    const char *encoding;
    iconv_t converter;
    file_t converted;
    GString *pending; /* a chunk may end inside a character */
    int64_t done_bytes;
};

static bool open_converter(const char *encoding, iconv_t *converter)
{
    *converter = iconv_open("UTF-8", encoding);
    return (intptr_t)*converter != -1;
}

const char *encoding_fault(const char *text)
{
    iconv_t converter;
    /* To iconv, no name means the locale's, and a slash begins options that drop text. */
    if (text[0] == '\0' || strchr(text, '/') || !open_converter(text, &converter))
        return "must be an encoding that iconv --list names, such as windows-1252 or utf-16";
    iconv_close(converter);
    return NULL;
}

static bool refuse_bytes(const struct conversion *conversion, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID,
                   "byte %" PRId64 " is not text in %s; check the source's \"encoding\"",
                   conversion->done_bytes + 1, conversion->encoding);
}

static bool convert_chunk(void *context, struct sc_span chunk, struct sc_error *error)
{
    struct conversion *conversion = context;
    GString *pending = g_string_append_len(conversion->pending, chunk.text, (gssize)chunk.length);
    char *from = pending->str;
    size_t left = pending->len;
    int fault;
    do {
        char text[16 * 1024], *to = text;
        size_t room = sizeof text;
        fault = iconv(conversion->converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        if (!file_write(conversion->converted, (struct sc_span){text, sizeof text - room}, error))
            return false;
    } while (fault == E2BIG);
    conversion->done_bytes += from - pending->str;
    g_string_erase(pending, 0, from - pending->str);
    return fault != EILSEQ || refuse_bytes(conversion, error);
}

static file_t convert(file_t file, const char *encoding, const char *path, struct wanted wanted,
                      struct sc_error *error)
{
    g_auto(file_t) converted = file_create(path, error);
    g_autoptr(GString) pending = g_string_new("");
    struct conversion conversion = {encoding, .converted = converted, .pending = pending};
    if (converted < 0 || (!open_converter(encoding, &conversion.converter) &&
                          !fail_errno(error, "convert from", encoding)))
        return -1;
    bool whole = file_pour(file, convert_chunk, &conversion, wanted, error) &&
                 (pending->len == 0 || refuse_bytes(&conversion, error));
    iconv_close(conversion.converter);
    return whole ? g_steal_fd(&converted) : -1;
}

file_t encoding_open(file_t file, const char *encoding, const char *path, struct wanted wanted,
                     struct sc_error *error)
{
    lseek(file, 0, SEEK_SET);
    file_t text =
        encoding ? convert(file, encoding, path, wanted, error) : fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (text >= 0)
        lseek(text, 0, SEEK_SET);
    else if (!encoding)
        (void)fail_errno(error, "open", "it");
    return text;
}
