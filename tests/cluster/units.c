#include "tests/cluster/units.h"

#include <sys/file.h>

#include "reporting/artifacts/file.h"
#include "tests/chaos/questions.h"

enum { HOST, UNIT, PROCESS, START_TIME, WORDS };

static file_t gate = -1;

void gate_shut(void)
{
    struct sc_error error;
    gate = file_create("gate", &error);
    REQUIRE(gate >= 0 && flock(gate, LOCK_EX) == 0, "cannot shut the gate");
}

void gate_open(void)
{
    close(g_steal_fd(&gate));
}

/* Of the words of each line. */
static GPtrArray *read_beginnings(void)
{
    GPtrArray *beginnings = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents("units", &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; line[0] && line[1]; line++)
        g_ptr_array_add(beginnings, g_strsplit(*line, " ", WORDS));
    return beginnings;
}

/* A process id alone is soon used again on a busy machine. */
static bool is_still_running(char **words)
{
    enum { STAT_START_TIME = 21 };
    g_autofree char *path = g_strdup_printf("/proc/%s/stat", words[PROCESS]);
    g_autofree char *text = NULL;
    g_auto(GStrv) stat =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", " ", -1);
    return g_strv_length(stat) > STAT_START_TIME &&
           g_str_equal(stat[STAT_START_TIME], words[START_TIME]);
}

GStrv units_on(const struct machine *node)
{
    g_autoptr(GPtrArray) beginnings = read_beginnings();
    g_autoptr(GStrvBuilder) units = g_strv_builder_new();
    int count = 0;
    for (unsigned i = 0; i < beginnings->len; i++) {
        char **words = beginnings->pdata[i];
        if (g_str_equal(words[HOST], node->actor->name) && is_still_running(words)) {
            g_strv_builder_add(units, words[UNIT]);
            count++;
        }
    }
    REQUIRE(count <= node->slots, "%s runs %d units in %d slots", node->actor->name, count,
            node->slots);
    return g_strv_builder_end(units);
}

static int count_on(const struct machine *node)
{
    g_auto(GStrv) units = units_on(node);
    return (int)g_strv_length(units);
}

GStrv await_full(const struct machine *node)
{
    AWAIT(count_on(node) == node->slots, "units wait, yet %s has %d in its %d slots",
          node->actor->name, count_on(node), node->slots);
    return units_on(node);
}

int times_begun(const char *unit)
{
    g_autoptr(GPtrArray) beginnings = read_beginnings();
    int count = 0;
    for (unsigned i = 0; i < beginnings->len; i++)
        count += g_str_equal(((char **)beginnings->pdata[i])[UNIT], unit);
    return count;
}
