#include "proto/names.h"

#include "proto/alerts.h"
#include "proto/bounds.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "proto/utf8.h"

const char *sc_name_fault(const char *text)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    size_t length = strspn(text, allowed);
    if (length == 0 || length > SC_NAME_BYTES_MAX || text[length] != '\0')
        return "must be 1 to 64 of A-Z a-z 0-9 _ -";
    return NULL;
}

const char *sc_id_fault(const char *text)
{
    size_t length = strlen(text);
    if (length == 0 || length > SC_ID_BYTES_MAX)
        return "must be 1 to 200 bytes long";
    if (!sc_is_plain_text(sc_span_of(text)))
        return "must be UTF-8 with no control character";
    if (text[0] == ' ' || text[length - 1] == ' ')
        return "must have no space at either end";
    return NULL;
}

const char *sc_note_fault(const char *text)
{
    return *text && strlen(text) <= SC_MESSAGE_BYTES_MAX ? NULL : "must be 1 to 4096 bytes long";
}

const char *sc_subject_fault(const char *text)
{
    size_t length = strlen(text);
    if (length == 0 || length > SC_SUBJECT_BYTES_MAX)
        return "must be a subject of 1 to 255 bytes";
    if (!sc_is_plain_text(sc_span_of(text)) || strpbrk(text, " *>"))
        return "must be a literal subject, with no space, control character or wildcard";
    if (text[0] == '.' || text[length - 1] == '.' || strstr(text, ".."))
        return "must be a subject with no empty part between its dots";
    return NULL;
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *sc_command_subject_fault(const char *text)
{
    if (begins_with(text, SC_WORKFLOW_PREFIX) || begins_with(text, "_INBOX.") || text[0] == '$')
        return "must not be under " SC_WORKFLOW_PREFIX ", _INBOX. or $";
    return sc_subject_fault(text);
}

const char *sc_outbound_subject_fault(const char *text)
{
    if (begins_with(text, SC_SCHEDULER_PREFIX) || begins_with(text, SC_REPORTING_PREFIX) ||
        begins_with(text, SC_ALERTS_PREFIX) || begins_with(text, "compute.v1."))
        return "must not be one of the server's own subjects";
    return sc_command_subject_fault(text);
}
