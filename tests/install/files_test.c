/* The files that an installation takes from the build. */
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

#define LIBRARY "proto/client/libstepchain.so"

/* As a term in bold, or with `before` ahead of it. */
static void assert_page_has(const char *page, const char *before, const char *term)
{
    g_autoptr(GString) escaped = g_string_new(term);
    g_string_replace(escaped, "-", "\\-", 0);
    assert_contains(page, textf("%s\\&%s", before, escaped->str));
}

TEST(the_clients_man_page_has_every_verb_with_its_options_and_examples)
{
    const char *page = read_file(build_path("tools/packaging/engine-ctl.1"));
    for (const char *const *verb = doc_column("doc/engine-ctl.org", "verbs", 0); *verb; verb++)
        assert_page_has(page, "\n.SS ", textf("%s\n", *verb));
    assert_page_has(page, ".TP\n\\fB", "--correlation-id ID\\fR\n\\&passed on to every worker\n");
    assert_page_has(page, ".EX\n", "engine-ctl start order \\(aq{");
}

TEST(the_servers_man_page_has_every_option)
{
    const char *page = read_file(build_path("tools/packaging/engine-server.1"));
    struct finished help =
        process_run(ARGS("sh", "-c", "\"$0\" --help | grep -oP '^  \\K-.*?(?=  )'",
                         build_path("tools/engine-server")));
    assert_contains(help.out, "--data=DIR\n");
    g_auto(GStrv) options = g_strsplit(help.out, "\n", -1);
    for (char **option = options; **option; option++)
        assert_page_has(page, ".TP\n\\fB", *option);
}

TEST(the_library_is_versioned)
{
    assert_contains(squeezed(process_run(ARGS("objdump", "-p", build_path(LIBRARY))).out),
                    "SONAME libstepchain.so.0\n");
}

TEST(the_library_exports_each_function_of_its_header_and_only_sc_names)
{
    struct finished exported =
        process_run(ARGS("sh", "-c", "nm -D --defined-only -j \"$0\" | sort", build_path(LIBRARY)));
    struct finished declared = process_run(
        ARGS("sh", "-c", "grep -v ^typedef \"$0\" | grep -oP '\\bsc_\\w+(?=\\()' | sort -u",
             source_path("proto/client/stepchain.h")));
    assert_contains(exported.out, "sc_serve\n");
    ck_assert_str_eq(exported.out, declared.out);
}
