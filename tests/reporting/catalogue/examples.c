#include "tests/reporting/catalogue/examples.h"

struct world *examples_open(void)
{
    struct world *world = world_open(NULL);
    const char *const *copy = ARGS("cp", "-r", source_path("reporting/examples/."), world->sources);
    const char *smoke = textf("%s/smoke", world->sources);
    const char *const *pack = ARGS("tar", "-C", smoke, "-czf", textf("%s.tar.gz", smoke), "Input");
    ck_assert_int_eq(process_run(copy).status, 0);
    ck_assert_int_eq(process_run(pack).status, 0);
    return world;
}

void example_define(struct world *world, const char *path)
{
    g_autoptr(GString) text = g_string_new(read_file(textf("%s/%s.json", world->sources, path)));
    for (const char *const *folder = ARGS("data", "funds"); *folder; folder++) {
        const char *file = json("'file': '%s/", *folder);
        g_string_replace(text, file, json("'settle': '0s', %s", file), 0);
    }
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, text->str);
}

const char *example_run(struct world *world, const char *path, const char *as_of,
                        const char *parameters)
{
    example_define(world, path);
    return ended_report(world,
                        trigger_with(world, keep(g_path_get_basename(path)), as_of, parameters));
}

const char *example_table(struct world *world, const char *instance, const char *table)
{
    assert_json(instance, "/failure", "null");
    assert_json(instance, "/warnings", "[]");
    return world_ok(world, SC_REPORT_SUBJECT_RESULTS_GET,
                    json("{'report_instance_id':'%s','table':'%s','limit':1000}",
                         text_at(instance, "/report_instance_id"), table));
}

static bool begins_with(const char *row, const char *const *keys)
{
    for (int i = 0; keys && keys[i]; i++) {
        if (!g_str_equal(text_at(row, textf("/%d", i)), keys[i]))
            return false;
    }
    return true;
}

double figure(const char *table, const char *const *keys, const char *column)
{
    const char *columns = json_at(table, "/columns"), *found = NULL;
    int position = 0;
    while (!json_is(columns, textf("/%d", position), textf("'%s'", column)))
        ck_assert_msg(++position < count_at(columns, ""), "there is no column %s", column);
    for (struct sc_json_walk rows = sc_json_walk(sc_span_of(json_at(table, "/rows")));
         sc_json_next(&rows);) {
        const char *row = keep(g_strndup(rows.value.text, rows.value.length));
        if (begins_with(row, keys)) {
            ck_assert_msg(!found, "a second row has that key: %s", row);
            found = json_at(row, textf("/%d", position));
        }
    }
    ck_assert_msg(found && !g_str_equal(found, "null"), "there is no %s in that row", column);
    return g_ascii_strtod(found, NULL);
}
