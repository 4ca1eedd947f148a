/* In place of libFuzzer: gives a target each file that is named, once. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        g_autofree char *contents = NULL;
        size_t length;
        puts(paths[i]);
        fflush(stdout);
        insist(g_file_get_contents(paths[i], &contents, &length, NULL));
        g_autofree char *exact = g_memdup2(contents, length);
        LLVMFuzzerTestOneInput((const uint8_t *)exact, length);
    }
    return 0;
}
