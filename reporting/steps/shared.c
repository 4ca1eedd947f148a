#include "reporting/steps/shared.h"

bool step_check_artifact(struct step *step, const char *key)
{
    g_autofree char *path = artifact_fetch(step->reporting->store, key, step->wanted, &step->error);
    return path != NULL;
}
