/* published.h: other people's data, which is not ours to copy into the project. It is looked for in
 * the folder that $PUBLISHED_DATA names, or else in shared/data beside the project's. */
#pragma once

/* The path of a file or folder there, which is kept (suite.h). If it is absent, says that the test
 * is skipped, and gives NULL. */
const char *published_path(const char *relative);
