/* The JSON Schemas against the validators. compare.mjs does the work. */
#include "tests/support/node.h"
#include "tests/support/process.h"

#define FOLDER "tests/tools/schemas"

static void compare(const char *kind)
{
    struct finished node = process_run(
        ARGS("node", source_path(FOLDER "/compare.mjs"), kind, build_path("tools/engine-ctl")));
    fputs(node.out, stdout);
    ck_assert_msg(node.status == 0, "%.2000s%.1500s", node.out, node.err);
}

TEST(the_workflow_schema_and_the_validator_agree)
{
    NEEDS_NODE_MODULES(FOLDER);
    compare("workflow");
}

TEST(the_report_schema_and_the_validator_agree)
{
    NEEDS_NODE_MODULES(FOLDER);
    compare("report");
}
