/* assets.h: the files of web/, as the build embeds them. */
#pragma once

struct asset {
    const char *path, *text;
};

/* Ends in a zeroed one. */
extern const struct asset assets[];
