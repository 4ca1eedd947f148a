/* assemble_bundle: writes the one row that says which input the instance computes on. */
#include "reporting/steps/shared.h"

enum { BUNDLE_ID_LENGTH = 32 };

struct bundle {
    const char *id, *trades, *market_data;
};

static bool write_bundle(struct step *step, struct db *db, void *argument)
{
    const struct bundle *bundle = argument;
    db_run(db, "INSERT INTO bundles VALUES (?, ?, ?, ?)", DB_INT(step->instance.serial),
           DB_TEXT(bundle->id), DB_TEXT(bundle->trades), DB_TEXT(bundle->market_data));
    return true;
}

bool assemble_bundle(struct step *step)
{
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, step->id, -1);
    id[BUNDLE_ID_LENGTH] = '\0';
    struct bundle bundle = {.id = id};
    bundle.trades = sc_read_text(&step->input, "trades", SC_REQUIRED, artifact_key_fault);
    bundle.market_data = sc_read_text(&step->input, "market_data", SC_OPTIONAL, artifact_key_fault);
    if (!sc_reader_finish(&step->input) || !step_check_artifact(step, bundle.trades) ||
        (bundle.market_data && !step_check_artifact(step, bundle.market_data)))
        return false;
    sc_add_text(step->result, "bundle_id", bundle.id);
    sc_add_text(step->result, "trades", bundle.trades);
    sc_add_text(step->result, "market_data", bundle.market_data);
    return step_commit(step, write_bundle, &bundle);
}
