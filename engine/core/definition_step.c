#include "engine/core/definition_step.h"

#include "engine/core/memory.h"
#include "proto/bounds.h"
#include "proto/times.h"

enum { PARALLEL_DEFAULT = 64, ATTEMPTS_MAX = 1000000, UNTIL_THE_DEADLINE = INT32_MAX };

static const char *const kind_words[] = {
    [STEP_COMMAND] = "subject",   [STEP_SLEEP] = "sleep", [STEP_WAIT] = "wait",
    [STEP_WORKFLOW] = "workflow", [STEP_FAIL] = "fail",
};
const struct sc_vocabulary step_kinds = SC_VOCABULARY(kind_words);

static struct policy read_policy(struct sc_reader *reader, const char *subject,
                                 int default_attempts)
{
    struct policy policy = {.subject = subject};
    policy.deadline_ns = sc_read_duration(reader, "deadline", SC_MILLISECOND, 10 * SC_MINUTE);
    policy.heartbeat_ns = sc_read_duration(reader, "heartbeat", SC_MILLISECOND, 0);

    struct sc_reader retry;
    sc_reader_enter(&retry, reader, sc_read_value(reader, "retry", SC_OPTIONAL, SC_JSON_OBJECT),
                    "retry");
    policy.attempts = (int)sc_read_integer(&retry, "attempts", 1, ATTEMPTS_MAX, default_attempts);
    policy.backoff_ns = sc_read_duration(&retry, "backoff", 0, SC_SECOND);
    policy.max_backoff_ns =
        sc_read_duration(&retry, "max_backoff", 0, MAX(SC_MINUTE, policy.backoff_ns));
    sc_reader_finish(&retry);
    return policy;
}

const struct policy *read_compensation(struct sc_reader *parent, const char *member,
                                       bool *if_warned)
{
    struct sc_span object = sc_read_value(parent, member, SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return NULL;
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "%s", member);
    const char *subject = sc_read_text(&reader, "subject", SC_REQUIRED, sc_command_subject_fault);
    struct policy *policy = arena_new(reader.arena, sizeof *policy);
    *policy = read_policy(&reader, subject, UNTIL_THE_DEADLINE);
    if (if_warned)
        *if_warned = sc_read_boolean(&reader, "if_warned", false);
    sc_reader_finish(&reader);
    return policy;
}

const struct pointer *read_pointer(struct sc_reader *reader, const char *member, enum sc_need need)
{
    const char *text = sc_read_text(reader, member, need, NULL);
    return text ? pointer_parse(text, reader, member) : NULL;
}

static const struct condition *read_condition(struct sc_reader *parent)
{
    struct sc_span object = sc_read_value(parent, "when", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return NULL;
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "when");
    const struct pointer *pointer = read_pointer(&reader, "pointer", SC_REQUIRED);
    struct sc_span equals = sc_read_payload(&reader, "equals");
    struct sc_span not_equals = sc_read_payload(&reader, "not_equals");
    if (sc_reader_finish(&reader) && !equals.text == !not_equals.text)
        sc_reader_refuse(&reader, NULL, SC_CODE_INVALID, "must have either equals or not_equals");
    struct condition *condition = arena_new(reader.arena, sizeof *condition);
    *condition = (struct condition){pointer, equals.text ? equals : not_equals, !equals.text};
    return condition;
}

static void read_for_each(struct sc_reader *reader, struct step *step)
{
    step->for_each = read_pointer(reader, "for_each", SC_OPTIONAL);
    int64_t parallel = sc_read_integer(reader, "parallel", 1, SC_ITEMS_MAX, -1);
    int64_t tolerate = sc_read_integer(reader, "tolerate", 0, SC_ITEMS_MAX, -1);
    if (!step->for_each && (parallel >= 0 || tolerate >= 0))
        sc_reader_refuse(reader, parallel >= 0 ? "parallel" : "tolerate", SC_CODE_INVALID,
                         "has a meaning only beside for_each");
    step->parallel = parallel >= 0 ? (size_t)parallel : PARALLEL_DEFAULT;
    step->tolerate = tolerate >= 0 ? (size_t)tolerate : 0;
}

static void read_input(struct sc_reader *reader, struct step *step)
{
    read_for_each(reader, step);
    struct sc_span input = sc_read_payload(reader, "input");
    if (!input.text && step->for_each)
        input = SC_LITERAL("\"$/item\"");
    if (input.text)
        step->input = template_parse(input, reader, "input");
}

static const char *duration_fault(const char *text)
{
    int64_t ns;
    return sc_duration_parse(text, &ns)
               ? NULL
               : "must be a duration such as 250ms, 30s, 5m, 2h or 7d, of at most 3650d";
}

static void read_kind(struct sc_reader *reader, struct step *step)
{
    static sc_text_check *const checks[] = {
        [STEP_COMMAND] = sc_command_subject_fault,
        [STEP_SLEEP] = duration_fault,
        [STEP_WAIT] = sc_name_fault,
        [STEP_WORKFLOW] = sc_name_fault,
        [STEP_FAIL] = sc_note_fault,
    };
    for (int kind = 0; kind < step_kinds.count; kind++) {
        const char *target = sc_read_text(reader, kind_words[kind], SC_OPTIONAL, checks[kind]);
        if (!target)
            continue;
        if (step->target)
            sc_reader_refuse(reader, kind_words[kind], SC_CODE_INVALID,
                             "cannot stand beside %s: a step does one thing",
                             kind_words[step->kind]);
        step->kind = (enum step_kind)kind;
        step->target = target;
    }
}

/* What has no meaning for a step's kind is not asked for, and so is refused. */
static void read_by_kind(struct sc_reader *reader, struct step *step)
{
    if (step->kind == STEP_FAIL)
        return;
    if (step->kind == STEP_COMMAND)
        step->command = read_policy(reader, step->target, 1);
    else
        step->command.deadline_ns = sc_read_duration(reader, "deadline", SC_MILLISECOND, 0);
    step->compensation = read_compensation(reader, "compensation", &step->undo_if_warned);

    if (step->kind == STEP_COMMAND || step->kind == STEP_WORKFLOW)
        read_input(reader, step);
    if (step->kind == STEP_SLEEP && !sc_duration_parse(step->target, &step->sleep_ns))
        g_assert_not_reached();
    if (step->kind == STEP_WAIT)
        step->otherwise = sc_read_payload(reader, "otherwise");
}

struct step *read_step(struct sc_reader *reader, const struct branch *within)
{
    struct step *step = arena_new(reader->arena, sizeof *step);
    step->path = reader->path;
    step->within = within;
    step->name = sc_read_text(reader, "name", SC_REQUIRED, sc_name_fault);
    const char *result = sc_read_text(reader, "result", SC_OPTIONAL, sc_name_fault);
    step->result = result ? result : step->name;
    step->when = read_condition(reader);
    read_kind(reader, step);
    read_by_kind(reader, step);
    if (sc_reader_finish(reader) && !step->target)
        sc_reader_refuse(reader, NULL, SC_CODE_INVALID, "must have %s",
                         sc_word_list(&step_kinds).text);
    if (step->otherwise.text && step->command.deadline_ns == 0)
        sc_reader_refuse(reader, "otherwise", SC_CODE_INVALID,
                         "has a meaning only beside deadline");
    return step;
}
