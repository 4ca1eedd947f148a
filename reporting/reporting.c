#include "reporting/reporting.h"

struct reporting {
    struct host *host;
};

struct reporting *reporting_open(struct host *host,
                                 const struct reporting_settings *settings G_GNUC_UNUSED,
                                 struct sc_error *error G_GNUC_UNUSED)
{
    struct reporting *reporting = g_new0(struct reporting, 1);
    reporting->host = host;
    return reporting;
}

bool reporting_start(struct reporting *reporting, struct sc_error *error G_GNUC_UNUSED)
{
    return reporting->host != NULL;
}

void reporting_close(struct reporting *reporting)
{
    g_free(reporting);
}
