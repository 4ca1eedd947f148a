#include "reporting/compute/compute.h"

struct compute {
    struct host *host;
};

struct compute *compute_open(struct host *host,
                             const struct compute_settings *settings G_GNUC_UNUSED,
                             struct sc_error *error G_GNUC_UNUSED)
{
    struct compute *compute = g_new0(struct compute, 1);
    compute->host = host;
    return compute;
}

bool compute_start(struct compute *compute, struct sc_error *error G_GNUC_UNUSED)
{
    return compute->host != NULL;
}

void compute_close(struct compute *compute)
{
    g_free(compute);
}
