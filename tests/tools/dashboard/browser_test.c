/* The pages: their types, their layout as source, and their behaviour in Chromium. */
#include "tests/support/node.h"

#define FOLDER "tests/tools/dashboard"

TEST(the_scripts_agree_with_their_types)
{
    NEEDS_NODE_MODULES(FOLDER);
    run_node(ARGS(source_path(FOLDER "/node_modules/.bin/tsc"), "-p", source_path(FOLDER)));
}

TEST(the_web_files_are_formatted)
{
    NEEDS_NODE_MODULES(FOLDER);
    run_node(ARGS(source_path(FOLDER "/node_modules/.bin/prettier"), "--check", "--config",
                  source_path("tools/dashboard/.prettierrc"), source_path("tools/dashboard/web"),
                  source_path(FOLDER "/*.mjs")));
}

TEST(json_and_numbers_are_shown_as_they_are)
{
    NEEDS_NODE_MODULES(FOLDER);
    run_node(ARGS(source_path(FOLDER "/text.mjs")));
}

TEST_ROUNDS(the_pages_work_in_a_browser, 2)
{
    NEEDS_NODE_MODULES(FOLDER);
    run_node(ARGS(source_path(ARGS(FOLDER "/pages.mjs", FOLDER "/live.mjs")[_i]),
                  build_path("tools"), scratch_folder()));
}
