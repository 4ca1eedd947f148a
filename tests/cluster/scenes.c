#include "tests/cluster/scenes.h"

#include "proto/subjects.h"
#include "tests/chaos/questions.h"
#include "tests/chaos/reports.h"
#include "tests/chaos/sagas.h"
#include "tests/cluster/stream.h"
#include "tests/cluster/units.h"

enum { HOUR_S = 3600, CAUGHT_STARTS = 20 };

static const struct machine *const small = &site.nodes[0], *const large = &site.nodes[1];

static void pass_days(int days)
{
    reports_advance(days, HOUR_S);
}

/* Shuts the gate on more units than that many slots can take, and waits for both lasting nodes. */
static void hold_units(int further_slots)
{
    gate_shut();
    pass_days((small->slots + large->slots + further_slots) / UNITS_A_DAY + 1);
    g_strfreev(await_full(small));
    g_strfreev(await_full(large));
}

static void await_progress(void)
{
    int ended = sagas_ended();
    reports_finish();
    AWAIT(sagas_ended() > ended, "no saga ends");
}

static void require_begun(GStrv units, int least, int most, const char *when)
{
    for (char **unit = units; *unit; unit++)
        REQUIRE(times_begun(*unit) >= least && times_begun(*unit) <= most,
                "the unit %s began %d times, %s", *unit, times_begun(*unit), when);
    tally((int)g_strv_length(units), "units %s", when);
}

/* Until the next cast_revive(). */
static void kill_machine(const struct machine *machine)
{
    REQUIRE(actor_kill(machine->actor, SC_DAY), "%s was not running", machine->actor->name);
}

static void cut_machine_off(const struct machine *machine)
{
    network_cut(&machine->station);
}

/* ---- Compute nodes ---- */

static void join_and_leave(void)
{
    hold_units(3 + 2);
    struct machine patient = site_add_node("node-patient", 3, "1h");
    struct machine hasty = site_add_node("node-hasty", 2, NULL);
    g_auto(GStrv) drained = await_full(&patient);
    g_auto(GStrv) dropped = await_full(&hasty);

    actor_dismiss(patient.actor);
    actor_dismiss(hasty.actor);
    AWAIT(!hasty.actor->process, "a node with no drain waits for its units");
    AWAIT(count_in_log(&patient, "draining") > 0, "a node does not begin to drain");
    gate_open();
    AWAIT(!patient.actor->process, "a drained node stays");
    await_progress();
    require_begun(drained, 1, 1, "on a node that drained");
    require_begun(dropped, 2, INT_MAX, "on a node that stopped");
}

static void cut_node_off(void)
{
    hold_units(0);
    g_auto(GStrv) stranded = units_on(large);
    cut_machine_off(large);
    gate_open();
    await_progress();
    require_begun(stranded, 2, INT_MAX, "on a node that was cut off");

    /* It still has their outputs to store, and their answers to give. */
    network_mend(&large->station);
    hold_units(0);
    gate_open();
    await_progress();
}

/* ---- Brokers ---- */

/* Every client is on one of the three, so each loses its broker at least once. */
static void lose_each_broker(void (*lose)(const struct machine *), const char *how)
{
    ptrdiff_t first = await_replicas() - site.brokers;
    for (int i = 0; i < BROKERS; i++) {
        const struct machine *broker = &site.brokers[(first + i) % BROKERS];
        tally(1, "brokers %s that %s", how, broker == await_replicas() ? "led" : "followed");
        hold_units(0);
        lose(broker);
        gate_open();
        pass_days(1);
        await_other_leader(broker);
        await_progress();
        network_mend(&broker->station);
        cast_revive();
    }
    await_replicas();
}

static void kill_each_broker(void)
{
    lose_each_broker(kill_machine, "killed");
}

static void cut_each_broker_off(void)
{
    lose_each_broker(cut_machine_off, "cut off");
}

static int count_caught(const char *filter)
{
    g_autoptr(cJSON) runs = ask_instances(SC_SUBJECT_INSTANCES_LIST, filter);
    return cJSON_GetArraySize(runs);
}

static void lose_engine_and_leader(void)
{
    cJSON_Delete(ask(SC_SUBJECT_DEFINITIONS_PUT,
                     "{'type':'caught','steps':[{'name':'nap','sleep':'1ms'}]}"));
    hold_units(0);
    const struct machine *leader = await_replicas();
    kill_machine(&site.engine);
    gate_open();
    for (int i = 0; i < CAUGHT_STARTS; i++) {
        g_autofree char *start =
            g_strdup_printf("{\"type\":\"caught\",\"instance_id\":\"caught-%d\"}", i);
        publish_to_stream(SC_SUBJECT_START, start);
    }
    kill_machine(leader);
    site.engine.actor->due_ns = 0;
    AWAIT(count_caught("'type':'caught','status':'completed'") == CAUGHT_STARTS,
          "%d of the %d starts that the stream had have run", count_caught("'type':'caught'"),
          CAUGHT_STARTS);
    tally(CAUGHT_STARTS, "starts that outlasted the engine and the stream's leader");
    await_progress();
    cast_revive();
    await_replicas();
}

/* ---- S3 ---- */

static void kill_s3(void)
{
    static const char warning[] = "fails, and is tried again";
    hold_units(0);
    int before = count_in_log(&site.reporting, warning), on_node = count_in_log(large, warning);
    kill_machine(&site.s3);
    gate_open();
    pass_days(1);
    AWAIT(count_in_log(&site.reporting, warning) > before && count_in_log(large, warning) > on_node,
          "the logs do not say that S3 is down");
    cast_revive();
    await_progress();
}

const struct scene scenes[] = {
    {"nodes", "units fill every free slot, as nodes join, drain and stop", join_and_leave},
    {"cut-node", "others do the units of a node that is cut off, and it comes back", cut_node_off},
    {"brokers", "work goes on without any one broker, the stream's leader first", kill_each_broker},
    {"cut-broker", "and while any one is cut off, with its clients not told", cut_each_broker_off},
    {"catch", "published starts outlast the engine and the leader together",
     lose_engine_and_leader},
    {"s3", "reports wait for S3", kill_s3},
    {0},
};
