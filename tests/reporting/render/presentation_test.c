/* What a definition may declare about the look of its results. */
#include "reporting/render/presentation.h"
#include "tests/reporting/render/sample.h"
#include "tests/support/doc.h"

static const char *const faults[][2] = {
    {"'titel':'x'", "presentation.tables.t: unknown member \"titel\""},
    {"'title':'two\\nlines'", "presentation.tables.t.title: must be one line"},
    {"'rows':100001", "presentation.tables.t.rows"},
    {"'columns':{'v':3}", "presentation.tables.t.columns.v"},
    {"'columns':{'v':{},'V':{}}", "presentation.tables.t.columns: names \"V\" twice"},
    {"'columns':{'v':{'decimals':13}}", "presentation.tables.t.columns.v.decimals"},
    {"'columns':{'v':{'format':'money'}}", "number, percent or plain"},
    {"'columns':{'v':{'format':'percent','scale':'millions'}}", "v.scale: does not go with"},
    {"'charts':[{'type':'pie','x':'v','y':'v'}]", "bar, line or histogram"},
    {"'charts':[{'type':'bar','y':'v'}]", "presentation.tables.t.charts[0].x"},
    {"'charts':[{'type':'bar','x':'v','y':[]}]", "charts[0].y: must name the columns"},
    {"'charts':[{'type':'bar','x':'v','y':[1]}]", "charts[0].y"},
    {"'charts':[{'type':'bar','x':'v','y':['a','b','c','d','e','f','g','h','i']}]", "at most 8"},
    {"'charts':[{'type':'line','x':'v','y':['a','b'],'by':'c'}]", "by: needs y to be one column"},
    {"'charts':[{'type':'line','x':'v','y':'a','bins':3}]", "bins: is only for a histogram"},
    {"'charts':[{'type':'histogram','x':'v','y':'a'}]", "y: is not for a histogram"},
};

TEST_ROUNDS(a_wrong_presentation_is_refused_by_its_member, G_N_ELEMENTS(faults))
{
    struct sc_error error;
    ck_assert(
        !try_to_render((struct sample){"'v'", "[1]", .look = faults[_i][0]}, FILE_HTML, &error));
    assert_contains(error.message, faults[_i][1]);
}

static const char *misfit(const char *tables)
{
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_reader reader;
    sc_reader_open(&reader, sc_span_of(json("{'presentation':{'tables':{%s}}}", tables)), &arena,
                   &error);
    struct presentation presentation = presentation_read(&reader);
    ck_assert(sc_reader_finish(&reader));
    char *text =
        presentation_misfit(&presentation, sc_span_of(json("[{'name':'t','columns':['a','B']}]")));
    return text ? keep(text) : NULL;
}

TEST(names_that_the_results_lack_are_each_told_once)
{
    ck_assert_ptr_null(
        misfit("'T':{'columns':{'b':{}},'charts':[{'type':'bar','x':'A','y':'b'}]}"));
    ck_assert_str_eq(
        misfit("'u':{},'t':{'columns':{'c':{}},"
               "'charts':[{'type':'bar','x':'a','y':'c','by':'d'}]}"),
        "the presentation does not fit the results: the report has no table \"u\" (it "
        "has t); t has no column \"c\" (it has a, B); t has no column \"d\" (it has a, B)");
}

TEST(the_manual_lists_every_format_and_chart)
{
    assert_table_lists_words("doc/results.org", "formats", &file_formats);
    assert_table_lists_words("doc/results.org", "charts", &chart_types);
}
