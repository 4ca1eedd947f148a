/* The order saga's stock service, on libstepchain. A file in stock/ stands for a row in a database,
 * under the id of the step that reserved the item. */
#include <cjson/cJSON.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stepchain.h>
#include <string.h>
#include <sys/stat.h>

/* With the mode "wx", a record that is there already stands. */
static void record(struct sc_step *step, const char *hold, const char *mode, const char *state)
{
    if (!hold || strchr(hold, '/')) {
        sc_step_fail_for_good(step, "the command names no usable step id");
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "stock/%s", hold);
    FILE *file = fopen(path, mode);
    if (file)
        fprintf(file, "%s: stock %s\n", sc_step_instance_id(step), state);
    if (file ? fclose(file) == 0 : errno == EEXIST)
        sc_step_complete(step, NULL);
    else
        sc_step_fail(step, strerror(errno));
}

/* Does nothing for a repeat, nor for a late copy of a command that has been undone. */
static void reserve(struct sc_step *step, void *context)
{
    (void)context;
    sc_step_log(step, "info", sc_step_input(step));
    record(step, sc_step_id(step), "wx", "held");
}

static void release(struct sc_step *step, void *context)
{
    (void)context;
    cJSON *undo = cJSON_Parse(sc_step_input(step));
    const cJSON *hold = cJSON_GetObjectItemCaseSensitive(undo, "step_id");
    record(step, cJSON_GetStringValue(hold), "w", "released");
    cJSON_Delete(undo);
}

int main(void)
{
    mkdir("stock", 0777);
    struct sc_client *client;
    if (sc_connect(NULL, &client) || sc_serve(client, "stock.reserve", reserve, NULL, NULL, NULL) ||
        sc_serve(client, "stock.release", release, NULL, NULL, NULL)) {
        fprintf(stderr, "%s\n", sc_last_error());
        sc_close(client);
        return 1;
    }
    sc_wait_for_signal();
    sc_close(client);
}
