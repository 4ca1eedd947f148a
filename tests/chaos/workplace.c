#include <sys/stat.h>
#include <unistd.h>

#include "tests/chaos/chaos.h"
#include "tests/support/machine.h"

void workplace_enter(void)
{
    g_autofree char *folder = g_dir_make_tmp("stepchain-chaos-XXXXXX", NULL);
    REQUIRE(folder && chdir(folder) == 0 && mkdir("sources", 0700) == 0 &&
                mkdir("deliveries", 0700) == 0 && mkdir("collected", 0700) == 0,
            "cannot make a folder to work in");
}

int workplace_remove(void)
{
    g_autofree char *folder = g_get_current_dir();
    return remove_tree(folder) ? EXIT_SUCCESS : EXIT_FAILURE;
}
