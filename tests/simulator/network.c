#include "tests/simulator/network.h"

#include "proto/subjects.h"
#include "tests/simulator/actors.h"
#include "tests/simulator/process.h"

static GPtrArray *stream;
static bool is_up;

void network_begin(void)
{
    stream = g_ptr_array_new();
    is_up = true;
}

void network_end(void)
{
    g_ptr_array_unref(stream);
}

bool network_is_up(void)
{
    return is_up;
}

const GPtrArray *network_stream(void)
{
    return stream;
}

static void come_back(void *context G_GNUC_UNUSED)
{
    is_up = true;
    process_change_link(true);
}

void network_break(void)
{
    is_up = false;
    process_change_link(false);
    after_ms(below(3000), come_back, NULL);
}

static void reach_broker(void *context)
{
    struct packet *packet = context;
    if (!is_up)
        return;
    if (g_str_equal(packet->subject, SC_SUBJECT_START) ||
        g_str_equal(packet->subject, SC_SUBJECT_STEP_COMPLETED)) {
        g_ptr_array_add(stream, packet);
        process_stream_grew();
    }
    if (!fault_one_in(60, "message dropped by a full mailbox"))
        process_receive(packet);
}

/* Calls `arrive` no times, once or twice, each with a copy of its own. */
static void carry(void (*arrive)(void *context), const void *load, size_t size)
{
    int copies = fault_one_in(25, "message lost") ? 0 : 1 + fault_one_in(25, "message repeated");
    for (int i = 0; i < copies; i++)
        after_ms(fault_one_in(12, "message held up") ? below(2000) : below(4), arrive,
                 memcpy(sim_allocate(size), load, size));
}

void network_send(struct packet packet)
{
    carry(reach_broker, &packet, sizeof packet);
}

void network_carry_echo(struct packet packet)
{
    after_ms(0, reach_broker, memcpy(sim_new(struct packet), &packet, sizeof packet));
}

void network_carry_command(const struct command *command)
{
    if (is_up)
        carry(worker_receive, command, sizeof *command);
}
