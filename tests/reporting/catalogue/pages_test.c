/* The catalogue's pages, against the definitions in reporting/examples. */
#include <glob.h>

#include "tests/support/doc.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

#define INDEX "doc/catalogue.org"

/* Its items end in NULL. */
struct list {
    const char *items[64];
    size_t count;
};

static void add(struct list *list, const char *item)
{
    ck_assert_uint_lt(list->count + 1, G_N_ELEMENTS(list->items));
    list->items[list->count++] = item;
}

/* What matches below a folder of the project, as paths from that folder. */
static void add_files(struct list *list, const char *folder, const char *pattern)
{
    glob_t found;
    const char *root = textf("%s/", source_path(folder));
    ck_assert_int_eq(glob(textf("%s%s", root, pattern), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add(list, textf("%s", found.gl_pathv[i] + strlen(root)));
    globfree(&found);
}

static struct list members(const char *definition, const char *pointer)
{
    struct list names = {0};
    const char *object = json_at(definition, pointer);
    for (struct sc_json_walk walk = sc_json_walk(sc_span_of(object ? object : "{}"));
         sc_json_next(&walk);)
        add(&names, keep(g_strndup(walk.key.text + 1, walk.key.length - 2)));
    return names;
}

/* A page says "None." in place of an empty table. */
static void assert_lists(const char *page, const char *table, const struct list *list)
{
    if (list->count > 0)
        assert_table_lists(page, table, list->items);
    else
        ck_assert_ptr_null(strstr(read_file(source_path(page)), textf("#+name: %s\n", table)));
}

static void assert_inputs(const char *page, const char *definition)
{
    struct list sources = members(definition, "/sources");
    for (const char *const *name = ARGS("trades", "market_data"); *name; name++) {
        if (json_at(definition, textf("/%s", *name)))
            add(&sources, *name);
    }
    assert_lists(page, "inputs", &sources);
    const char *const *origins = doc_column(page, "inputs", 1);
    for (const char *const *name = doc_column(page, "inputs", 0); *name; name++) {
        const char *source = json_at(definition, textf("/sources/%s", *name));
        source = source ? source : json_at(definition, textf("/%s", *name));
        const char *file = text_at(source, "/file");
        ck_assert_str_eq(
            *origins++,
            file ? file : textf("%s of %s", text_at(source, "/table"), text_at(source, "/report")));
    }
}

static void assert_parameters(const char *page, const char *definition)
{
    struct list parameters = members(definition, "/parameters");
    assert_lists(page, "parameters", &parameters);
    for (size_t i = 0; i < parameters.count; i++) {
        const char *name = doc_column(page, "parameters", 0)[i];
        ck_assert_str_eq(doc_column(page, "parameters", 1)[i],
                         text_at(definition, textf("/parameters/%s/default", name)));
    }
}

static void assert_measures(const char *page, const char *definition)
{
    struct list queries = members(definition, "/queries"), kept = {0};
    for (const char *const *name = queries.items; *name; name++) {
        if (!json_at(definition, textf("/queries/%s/keep", *name)))
            add(&kept, *name);
    }
    assert_lists(page, "measures", &kept);
}

TEST(each_page_has_the_inputs_parameters_checks_and_tables_of_its_definition)
{
    const char *const *files = doc_column(INDEX, "definitions", 0);
    for (size_t i = 0; files[i]; i++) {
        const char *definition = read_file(source_path(textf("reporting/examples/%s", files[i])));
        const char *name = text_at(definition, "/name");
        const char *page = textf("doc/catalogue/%s.org", name);
        ck_assert_str_eq(doc_column(INDEX, "definitions", 1)[i], text_at(definition, "/app"));
        assert_contains(read_file(source_path(INDEX)), textf("[[file:catalogue/%s.org]", name));
        const char *text = read_file(source_path(page));
        assert_contains(text, textf("#+title: %s\n", text_at(definition, "/presentation/title")));
        for (const char *const *heading =
                 ARGS("Audience", "Purpose", "Inputs", "Parameters", "Measures", "Limits");
             *heading; heading++)
            assert_contains(text, textf("\n* %s\n", *heading));

        struct list checks = members(definition, "/checks");
        assert_lists(page, "checks", &checks);
        assert_inputs(page, definition);
        assert_parameters(page, definition);
        assert_measures(page, definition);
    }
}

TEST(the_index_has_every_definition_and_there_is_no_other_page)
{
    struct list definitions = {0}, pages = {0};
    add_files(&definitions, "reporting/examples", "*.json");
    add_files(&definitions, "reporting/examples", "funds/*.json");
    assert_lists(INDEX, "definitions", &definitions);
    add_files(&pages, "doc/catalogue", "*");
    ck_assert_uint_eq(pages.count, definitions.count);
}

TEST(the_batch_runs_every_report_on_the_book)
{
    const char *batch = read_file(source_path("reporting/examples/batch/end-of-day.json"));
    struct list definitions = {0}, steps = {0};
    add_files(&definitions, "reporting/examples", "*.json");
    for (int i = 0; i < count_at(batch, "/steps"); i++)
        add(&steps, textf("%s.json", text_at(batch, textf("/steps/%d/input/definition", i))));
    for (const char *const *file = definitions.items; *file; file++)
        ck_assert_msg(g_strv_contains(steps.items, *file), "the batch lacks %s", *file);
}
