/* The engine's handlers, on any bodies and headers. Input: messages with a line of "--" between
 * them. Each has a line that says what it is, its headers, an empty line and its body:
 *
 *     instances.get    a request on that subject below workflow.v1.
 *     reply 1          a worker's reply to the last command but one
 *     pass 30s         time goes by
 *     restart
 *
 * In a body, @1 stands for the step id of the last command but one. */
#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/buffer.h"
#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/names.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/lone_engine.h"
#include "tests/simulator/bare_service.h"

enum { MESSAGES_MAX = 40 };

static GPtrArray *commands;  /* of natsMsg, as they were sent */
static GHashTable *promised; /* the bodies that ask for each run whose start was acknowledged */

static void check_headers(natsMsg *message)
{
    const char **names = NULL;
    int count = 0;
    natsMsgHeader_Keys(message, &names, &count);
    for (int i = 0; i < count; i++)
        insist(is_plain_text(sc_message_header(message, names[i])));
    free(names);
}

/* Whatever came in, what goes out is well formed. */
static void check_outgoing(natsMsg *message)
{
    struct sc_error error;
    struct sc_span body = sc_message_body(message);
    insist(!sc_subject_fault(natsMsg_GetSubject(message)));
    insist(body.length <= BARE_MAX_PAYLOAD);
    insist(sc_json_validate(&body, SC_MESSAGE_DEPTH_MAX, &error));
    check_headers(message);
}

static void see_sent(natsMsg *message)
{
    check_outgoing(message);
    if (!sc_message_header(message, SC_HEADER_STEP_ID)) {
        natsMsg_Destroy(message);
        return;
    }
    insist(!sc_command_subject_fault(natsMsg_GetSubject(message)));
    g_ptr_array_add(commands, message);
}

static natsMsg *command_before_last(char digit)
{
    unsigned back = (unsigned)(digit - '0');
    return back < MIN(commands->len, 10) ? commands->pdata[commands->len - 1 - back] : NULL;
}

static void add_with_step_ids(struct sc_buffer *out, struct sc_span body)
{
    for (size_t i = 0; i < body.length; i++) {
        natsMsg *command = body.text[i] == '@' && i + 1 < body.length
                               ? command_before_last(body.text[i + 1])
                               : NULL;
        if (command)
            sc_buffer_add_text(out, sc_message_header(command, SC_HEADER_STEP_ID));
        else
            sc_buffer_add(out, (struct sc_span){body.text + i, 1});
        i += command != NULL;
    }
}

/* Whether it was a success. */
static bool ask(const char *subject, struct sc_span headers, struct sc_span body)
{
    natsMsg *reply = lone_engine_hear(subject, headers, body);
    if (!reply)
        return false;
    check_outgoing(reply);
    struct sc_error error;
    struct sc_span answer = sc_message_body(reply);
    bool success = sc_answer_check(&answer, &error);
    insist(success == !sc_message_header(reply, SC_HEADER_SERVICE_ERROR));
    insist(success || error.message[0]);
    insist(success || error.code != SC_CODE_UNAVAILABLE || strstr(error.message, "being rebuilt"));
    struct sc_span id = sc_json_member(answer, "instance_id");
    if (success && sc_json_member(answer, "duplicate").text)
        g_hash_table_add(promised, g_strdup_printf("{\"instance_id\":%.*s}", SC_SPAN_ARGS(id)));
    natsMsg_Destroy(reply);
    return success;
}

static void play(struct sc_span message)
{
    struct sc_span headers = take_until(&message, "\n\n");
    g_autofree char *what = text_of(take_until(&headers, "\n"));
    g_autofree char *subject = g_strconcat(SC_WORKFLOW_PREFIX, what, NULL);
    SC_BUFFER(body);
    add_with_step_ids(&body, message);
    int64_t duration_ns;
    if (g_str_has_prefix(what, "reply ") && command_before_last(what[6]))
        ask(natsMsg_GetReply(command_before_last(what[6])), headers, sc_buffer_span(&body));
    else if (g_str_has_prefix(what, "pass ") && sc_duration_parse(what + 5, &duration_ns))
        lone_engine_pass(MIN(duration_ns, SC_HOUR));
    else if (g_str_equal(what, "restart"))
        lone_engine_restart();
    else
        ask(subject, headers, sc_buffer_span(&body));
}

static void destroy_message(void *message)
{
    natsMsg_Destroy(message);
}

void fuzz(struct sc_span input)
{
    commands = g_ptr_array_new_with_free_func(destroy_message);
    promised = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    lone_engine_begin(see_sent);
    for (int i = 0; i < MESSAGES_MAX && input.length > 0; i++)
        play(take_until(&input, "\n--\n"));

    /* No message leaves a database that cannot be opened, or a run that cannot be read. */
    lone_engine_restart();
    GHashTableIter runs;
    g_hash_table_iter_init(&runs, promised);
    for (void *run; g_hash_table_iter_next(&runs, &run, NULL);) {
        insist(ask(SC_SUBJECT_INSTANCES_GET, SC_LITERAL(""), sc_span_of(run)));
        insist(ask(SC_SUBJECT_INSTANCES_WHY, SC_LITERAL(""), sc_span_of(run)));
        insist(ask(SC_SUBJECT_INSTANCES_HISTORY, SC_LITERAL(""), sc_span_of(run)));
    }
    lone_engine_end();
    g_hash_table_unref(promised);
    g_ptr_array_unref(commands);
}
