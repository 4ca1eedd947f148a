/* The fuzz targets hold on their seeds, and on each input that once broke them. */
#include "tests/support/process.h"

static const char *const targets[] = {"cells",  "cron", "holidays", "json",    "messages",
                                      "report", "rows", "times",    "workflow"};

TEST_ROUNDS(each_target_holds_on_its_corpus, G_N_ELEMENTS(targets))
{
    const char *folder = source_path(textf("tests/fuzz/corpus/%s", targets[_i]));
    g_autoptr(GDir) corpus = g_dir_open(folder, 0, NULL);
    ck_assert_ptr_nonnull(corpus);
    const char *const *command = ARGS(build_path(textf("tests/fuzz/%s", targets[_i])));
    for (const char *name; (name = g_dir_read_name(corpus));)
        command = args_join(command, ARGS(textf("%s/%s", folder, name)));
    struct finished replay = process_run(command);
    ck_assert_msg(replay.status == 0, "%s%.2000s", replay.out, replay.err);
    assert_contains(replay.out, folder);
}
