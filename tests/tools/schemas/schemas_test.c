/* The JSON Schemas against the validators. compare.mjs does the work. */
#include "tests/support/node.h"

#define FOLDER "tests/tools/schemas"

static void compare(const char *kind)
{
    run_node(ARGS(source_path(FOLDER "/compare.mjs"), kind, build_path("tools/engine-ctl")));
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
