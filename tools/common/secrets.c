#include "tools/common/secrets.h"

#include <stdbool.h>

/* An option may be cut short. */
static bool names_option(const char *argument, const char *option)
{
    size_t length = strcspn(argument, "=");
    return length > strlen("--") && strncmp(argument, option, length) == 0;
}

static void overwrite(char *from, const char *to)
{
    memset(from, 'x', (size_t)(to - from));
}

GStrv conceal_arguments(char **argv)
{
    GStrv copy = g_strdupv(argv);
    for (int i = 0; copy[i]; i++) {
        char *equals = strchr(argv[i], '=');
        char *value = equals ? equals + 1 : argv[i + 1];
        if (!value)
            break;
        const char *secret_end = strrchr(value, '@');
        /* A user with no password is a token. */
        if (names_option(copy[i], "--password") || names_option(copy[i], "--token") ||
            names_option(copy[i], "--user"))
            overwrite(value, value + strlen(value));
        else if (names_option(copy[i], "--nats") && secret_end)
            overwrite(value, secret_end);
    }
    return copy;
}
