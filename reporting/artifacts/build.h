/* build.h: tells apart all that could make one program give two results for one input. */
#pragma once

enum { BUILD_ID_LENGTH = 32 };

struct build_id {
    char text[BUILD_ID_LENGTH + 1];
};

/* Changes with the program, with any library of its, and with the machine's time zone. The first
 * call must come as the program starts, while those files are still the ones that it loaded. */
struct build_id build_id(void);
