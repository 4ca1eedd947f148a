#include "tools/ctl/tone.h"

#include "tools/ctl/ctl.h"

static const char *const *const words[TONE_COUNT] = {
    [TONE_GOOD] = LINES("completed", "accepted", "delivered", "ok", "resolved", "taken", "active",
                        "sighted", "up"),
    [TONE_WARNED] = LINES("completed_with_warnings", "warning", "warn", "paused", "blind",
                          "no_responder", "busy", "silent", "attempt_failed", "unanswered",
                          "waiting", "timed_out", "late_success"),
    [TONE_BAD] = LINES("failed", "compensation_failed", "refused", "firing", "error", "abandoned",
                       "no_worker", "down"),
    [TONE_UNDONE] = LINES("compensating", "compensated"),
    [TONE_OPEN] = LINES("in_progress", "running", "announcing", "signalled", "retried"),
    [TONE_UNUSED] = LINES("cancelled", "skipped"),
};

enum tone tone_of(const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, " :,"));
    for (enum tone tone = TONE_GOOD; tone < TONE_COUNT; tone++) {
        if (g_strv_contains(words[tone], word))
            return tone;
    }
    return TONE_PLAIN;
}
