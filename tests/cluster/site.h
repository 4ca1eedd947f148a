/* site.h: the installation under test. Each process has a host and a folder of its own, and
 * reaches the brokers over TLS as its user of the shipped nats.conf. */
#pragma once

#include "tests/chaos/cast.h"
#include "tests/cluster/network.h"

enum { BROKERS = 3, DASHBOARD_PORT = 8080 };

struct machine {
    struct actor *actor;
    struct station station;
    int slots; /* of a compute node */
};

struct site {
    struct machine brokers[BROKERS], s3, engine, reporting, dashboard;
    struct machine nodes[2]; /* those that are there from the start to the end */
    char *endpoint;          /* of S3 */
};
extern struct site site;

/* Starts everything, and makes the bucket. */
void site_open(const char *minio);

/* A further compute node. The name is borrowed; `drain` is that option's value, or NULL. */
struct machine site_add_node(const char *name, int slots, const char *drain);

/* Runs the script, every command of which must succeed. */
void shell(const char *script);

/* How often that text is in its log. */
int count_in_log(const struct machine *machine, const char *part);
