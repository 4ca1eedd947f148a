#include "tools/ctl/output.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "proto/utf8.h"

#define CURSOR_UP "\033[%dA"
#define ERASE_RIGHT "\033[K"
#define ERASE_BELOW "\033[J"
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON "\033[?7h"

enum { INDENT = 2, DEFAULT_HEIGHT = 24 };

static int frame_lines;
static int lost_errno;

/* Beside the controls, the marks that make a terminal show text in another order than it has. */
static bool is_unsafe(gunichar character)
{
    return sc_is_control(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Escapes as JSON does, so that a JSON string keeps its value. Returns the next character. */
static const char *append_character(GString *out, const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (!is_unsafe(character))
        g_string_append_unichar(out, character);
    else if (character == '\n' || character == '\t')
        g_string_append(out, character == '\n' ? "\\n" : "\\t");
    else
        g_string_append_printf(out, "\\u%04x", character);
    return g_utf8_next_char(at);
}

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at;)
        at = append_character(out, at);
    return g_string_free(out, false);
}

/* Returns what follows the closing quote. */
static const char *append_string(GString *out, const char *at)
{
    g_string_append_c(out, *at++);
    while (*at != '"') {
        if (*at == '\\')
            g_string_append_c(out, *at++);
        at = append_character(out, at);
    }
    g_string_append_c(out, '"');
    return at + 1;
}

/* Starts a new line before `next`, if one belongs between it and the token that `out` ends in. */
static void indent_before(GString *out, char next, int *depth)
{
    int last = out->len > 0 ? out->str[out->len - 1] : '\0';
    bool opened = last == '{' || last == '[', closing = next == '}' || next == ']';
    *depth += opened - closing;
    if (last == ':')
        g_string_append_c(out, ' ');
    else if (last == ',' || opened != closing)
        g_string_append_printf(out, "\n%*s", INDENT * *depth, "");
}

char *json_layout(struct sc_span json, enum json_layout layout)
{
    GString *out = g_string_sized_new(json.length);
    int depth = 0;
    for (const char *at = json.text; at < json.text + json.length;) {
        if (g_ascii_isspace(*at)) {
            at++;
            continue;
        }
        if (layout == JSON_INDENTED)
            indent_before(out, *at, &depth);
        if (*at == '"')
            at = append_string(out, at);
        else
            g_string_append_c(out, *at++);
    }
    return g_string_free(out, false);
}

static bool is_capable_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool output_has_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return is_capable_terminal(stream) && (!refusal || !*refusal);
}

int frame_height_max(void)
{
    struct winsize size = {0};
    if (!is_capable_terminal(stderr) || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return 0;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_row > 0 ? size.ws_row : DEFAULT_HEIGHT) - 1;
}

/* libnats has SIGPIPE ignored, but `engine-ctl list | head` should end as any other tool does. */
static void note_loss(void)
{
    lost_errno = errno;
    if (errno == EPIPE) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
}

static void flush_results(void)
{
    if (fflush(stdout) != 0)
        note_loss();
}

/* One write, with wrapping off, so that lines can be counted and no kill leaves a mode behind.
 * Erasing first would flicker, and fill the scrollback of some terminals with old frames. */
void frame_draw(const char *text)
{
    flush_results();
    g_autoptr(GString) lines = g_string_new(text);
    g_autofree char *up = frame_lines > 0 ? g_strdup_printf(CURSOR_UP, frame_lines) : g_strdup("");
    frame_lines = (int)g_string_replace(lines, "\n", ERASE_RIGHT "\n", 0);
    fprintf(stderr, "%s\r" WRAPPING_OFF "%s" WRAPPING_ON ERASE_BELOW, up, lines->str);
}

static void erase_frame(void)
{
    if (frame_lines > 0)
        frame_draw("");
}

void print_prepared(const char *text)
{
    erase_frame();
    if (fputs(text, stdout) == EOF)
        note_loss();
}

void say_nothing(void)
{
    print_prepared("\n");
}

SC_PRINTF(1, 0) static char *printable_line(const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    return printable(line);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = printable_line(format, arguments);
    va_end(arguments);
    print_prepared(line);
    say_nothing();
}

SC_PRINTF(2, 0) static void tell(const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *line = printable_line(format, arguments);
    g_autoptr(GRegex) credentials = g_regex_new("(?<=://)\\S*@", 0, 0, NULL);
    g_autofree char *public = g_regex_replace_literal(credentials, line, -1, 0, "", 0, NULL);
    erase_frame();
    flush_results();
    fprintf(stderr, "%s%s\n", prefix, public);
}

void remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("", format, arguments);
    va_end(arguments);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("engine-ctl: ", format, arguments);
    va_end(arguments);
}

void hint(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (isatty(STDOUT_FILENO))
        tell("", format, arguments);
    va_end(arguments);
}

void print_json(struct sc_span json)
{
    g_autofree char *text =
        json_layout(json, isatty(STDOUT_FILENO) ? JSON_INDENTED : JSON_ON_ONE_LINE);
    print_prepared(text);
    say_nothing();
}

bool output_flush(struct sc_error *error)
{
    flush_results();
    return lost_errno == 0 || sc_fail(error, SC_CODE_UNAVAILABLE,
                                      "cannot write to standard output: %s", strerror(lost_errno));
}
