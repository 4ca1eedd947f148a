/* tone.h: how good a status, a state or an event is. Tables and drawings colour by it, as the
 * dashboard does by its own list, which a test holds against this one. */
#pragma once

enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_WARNED,
    TONE_BAD,
    TONE_UNDONE,
    TONE_OPEN,
    TONE_UNUSED,
    TONE_COUNT,
};

/* By the text's first word. */
enum tone tone_of(const char *text);
