/* A status has one colour, in a table, in a drawing and on the dashboard. */
#include "tests/support/doc.h"
#include "tools/ctl/tone.h"

/* The class of the dashboard's list that has the word. */
static const char *on_the_dashboard(const char *word)
{
    const char *script = read_file(source_path("tools/dashboard/web/parts/widgets.js"));
    const char *class = *captures(textf("(\\w+): \\[[^]]*'%s'", word), script);
    return class ? class : "idle";
}

static const struct {
    const char *page, *table;
} vocabularies[] = {
    {"doc/protocol.org", "run-statuses"}, {"doc/protocol.org", "step-statuses"},
    {"doc/protocol.org", "events"},       {"doc/alerts.org", "states"},
    {"doc/alerts.org", "events"},         {"doc/alerts.org", "deliveries"},
};

TEST_ROUNDS(the_terminal_and_the_dashboard_agree, G_N_ELEMENTS(vocabularies))
{
    static const char *const classes[TONE_COUNT] = {
        [TONE_PLAIN] = "idle",  [TONE_GOOD] = "good", [TONE_WARNED] = "warn", [TONE_BAD] = "bad",
        [TONE_UNDONE] = "undo", [TONE_OPEN] = "busy", [TONE_UNUSED] = "idle",
    };
    for (const char *const *word = doc_column(vocabularies[_i].page, vocabularies[_i].table, 0);
         *word; word++)
        ck_assert_str_eq(textf("%s is %s", *word, classes[tone_of(*word)]),
                         textf("%s is %s", *word, on_the_dashboard(*word)));
}

TEST(a_cell_has_the_tone_of_its_first_word)
{
    ck_assert_int_eq(tone_of("failed: no such type"), TONE_BAD);
    ck_assert_int_eq(tone_of("upstream"), TONE_PLAIN);
}
