#include "tools/ctl/runs/one_run.h"

#include "tools/ctl/output.h"
#include "tools/ctl/runs/run_view.h"
#include "tools/ctl/watch.h"

bool read_payload_operand(struct ctl *ctl, unsigned index, const char *name,
                          struct sc_span *payload, struct sc_error *error)
{
    const char *operand = ctl_operand(ctl, index);
    if (!operand)
        return true;
    *payload = sc_span_of(operand);
    if (sc_payload_validate(payload, error))
        return true;
    if (!names_a_file(operand) && strpbrk(operand, "{[\""))
        return misuse(ctl, error, "%s: %s", name, error->message);
    if (!names_a_file(operand))
        return misuse(ctl, error,
                      "%s: \"%.200s\" is neither JSON nor a file; text is written '\"like this\"'",
                      name, operand);
    *payload = read_json_file(operand, &ctl->arena, error);
    return payload->text != NULL;
}

void print_answered_run(const struct ctl *ctl, struct sc_span answer)
{
    if (ctl->json)
        print_json(answer);
    else
        print_run(sc_json_member(answer, "instance"));
}

static void tell_warnings(struct sc_span run, struct sc_arena *arena)
{
    for (struct sc_json_walk step = sc_json_walk(array_in(run, "/steps")); sc_json_next(&step);) {
        const char *warning = text_in(step.value, "/warning", arena);
        if (*warning)
            complain("warning from %s: %s", text_in(step.value, "/name", arena), warning);
    }
}

bool judge_end(struct sc_span run, end_test *is_wanted, struct sc_error *error)
{
    SC_ARENA(arena);
    const char *word = text_in(run, "/status", &arena);
    return is_wanted(sc_word_value(&sc_run_statuses, word)) ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "the run ended %s (%.500s); `engine-ctl why %s` says what can be done", word,
                   as_run_failure(run, &arena),
                   shell_word(text_in(run, "/instance_id", &arena), &arena));
}

bool await_end(struct ctl *ctl, const char *id, end_test *is_wanted, struct sc_error *error)
{
    struct sc_span answer = watch_run(ctl, id, error), run = sc_json_member(answer, "instance");
    if (!answer.text)
        return false;
    print_answered_run(ctl, answer);
    tell_warnings(run, &ctl->arena);
    return judge_end(run, is_wanted, error);
}
