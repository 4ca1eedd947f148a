/* asker.h: the requests of one round of evaluation. Each question goes out once, however many
 * rules have it, and a subject that kept silent is not waited for again. */
#pragma once

#include "engine/runtime/service.h"

struct asker;

/* Borrows both. Its requests block, so it is not for the writer's thread. */
struct asker *asker_new(struct service *service, struct host *host);
void asker_free(struct asker *asker);

/* Takes the body. Gives the answer, which the asker owns, if it is a success; and otherwise the
 * absent span. `role` is who should answer, for the message. */
struct sc_span asker_ask(struct asker *asker, const char *role, const char *subject, cJSON *body,
                         struct sc_error *error);
