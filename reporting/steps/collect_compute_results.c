/* collect_compute_results: loads the app's output into the instance's result tables. */
#include "reporting/slice.h"
#include "reporting/steps/shared.h"

struct load {
    struct slice *slice;
    bool needed;
};

static void write_slice(void *argument, struct db *db)
{
    struct load *load = argument;
    load->needed = slice_write(load->slice, db);
}

static bool write_last_slice(struct step *step G_GNUC_UNUSED, struct db *db, void *slice)
{
    slice_write_last(slice, db);
    return true;
}

bool collect_compute_results(struct step *step)
{
    if (!step_take_output(step))
        return false;
    g_autoptr(output_t) output =
        output_open(step->reporting->store, step->artifact.key, step->wanted, &step->error);
    if (!output)
        return false;
    g_autoptr(slice_t) slice = slice_new(&step->instance);
    struct load load = {slice, true};
    while (load.needed && slice_fill(slice, output)) {
        if (!step_call(step, write_slice, &load))
            return false;
    }
    /* Where the load is no longer needed, the commit finds out why, and writes nothing. */
    return (!load.needed || output_finish(output, &step->error)) &&
           step_commit(step, write_last_slice, slice);
}
