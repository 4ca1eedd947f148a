#include "tools/ctl/runs/run_view.h"

#include <glib.h>

#include "engine/core/run.h"
#include "proto/times.h"
#include "proto/vocabulary.h"
#include "tools/ctl/ctl.h"
#include "tools/ctl/output.h"

/* A frame's lines that are no step: its title and the headings. */
enum { FRAME_MARGIN = 2, SPIN_MS = 100 };

const char *failure_text(const char *reason, const char *step, const char *message,
                         struct sc_arena *arena)
{
    return joined(joined(reason, " at ", step, arena), ": ", message, arena);
}

static const char *failure_of(struct sc_span run, cell_format *format, struct sc_arena *arena)
{
    return failure_text(text_in(run, "/failure_reason", arena), text_in(run, "/failed_step", arena),
                        format(sc_json_member(run, "error"), arena), arena);
}

const char *as_run_failure(struct sc_span run, struct sc_arena *arena)
{
    return failure_of(run, as_text, arena);
}

static const char *as_brief_failure(struct sc_span run, struct sc_arena *arena)
{
    return failure_of(run, as_brief, arena);
}

static const char *as_workflow(struct sc_span run, struct sc_arena *arena)
{
    return joined(text_in(run, "/type", arena), ", version ", text_in(run, "/version", arena),
                  arena);
}

static const char *as_items(struct sc_span items, struct sc_arena *arena)
{
    if (!is_given(items))
        return "";
    const char *done =
        joined(text_in(items, "/completed", arena), "/", text_in(items, "/total", arena), arena);
    if (sc_json_integer_at(items, "/failed") == 0)
        return done;
    return sc_arena_printf(arena, "%s, %s failed", done, text_in(items, "/failed", arena));
}

/* Of a step that sends no command. */
static const char *kind_text(struct sc_span step, struct sc_arena *arena)
{
    bool open = is_given(sc_json_member(step, "waiting_for"));
    if (is_given(sc_json_member(step, "wakes_at")))
        return joined("sleeping until", " ", as_time(sc_json_member(step, "wakes_at"), arena),
                      arena);
    if (is_given(sc_json_member(step, "child")))
        return joined(open ? "waiting for the child run" : "child run", " ",
                      text_in(step, "/child", arena), arena);
    if (open && is_given(sc_json_member(step, "wait")))
        return joined("waiting for the signal", " ", text_in(step, "/wait", arena), arena);
    for (const char *const *kind = LINES("sleep", "wait", "workflow"); *kind; kind++) {
        if (is_given(sc_json_member(step, *kind)))
            return joined(*kind, " ", as_text(sc_json_member(step, *kind), arena), arena);
    }
    return "";
}

static const char *waiting_text(struct sc_span step, struct sc_arena *arena)
{
    static const struct {
        const char *cause, *words;
    } causes[] = {
        {"window", "waiting for its turn on"},  {"worker", "no worker serves"},
        {"answer", "waiting for an answer on"}, {"event", "accepted by a worker on"},
        {"backoff", "about to try again on"},   {"busy_worker", "put off for now by a worker on"},
    };
    const char *cause = text_in(step, "/waiting_for", arena);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (strcmp(cause, causes[i].cause) == 0)
            return joined(causes[i].words, " ", text_in(step, "/subject", arena), arena);
    }
    return cause;
}

static const char *as_note(struct sc_span step, struct sc_arena *arena)
{
    const char *said =
        joined(text_in(step, "/error", arena), "; ", text_in(step, "/warning", arena), arena);
    const char *kind = kind_text(step, arena);
    return *kind ? joined(kind, ": ", said, arena)
                 : joined(waiting_text(step, arena), ", after: ", said, arena);
}

static const char *as_undone(struct sc_span undo, struct sc_arena *arena)
{
    return joined(text_in(undo, "/name", arena), ", item ", text_in(undo, "/index", arena), arena);
}

const char *as_event_step(struct sc_span event, struct sc_arena *arena)
{
    const char *step =
        joined(text_in(event, "/step", arena), ", item ", text_in(event, "/index", arena), arena);
    bool is_undo =
        is_true_in(event, "/compensation") && g_strcmp0(step, TERMINAL_COMPENSATION) != 0;
    return is_undo ? joined("undo", " of ", step, arena) : step;
}

const char *as_precise_time(struct sc_span value, struct sc_arena *arena)
{
    const char *local = as_time(value, arena), *zone = strrchr(local, ' ');
    int64_t instant_ns;
    if (!zone || !sc_instant_parse(as_text(value, arena), &instant_ns))
        return local;
    return sc_arena_printf(arena, "%.*s.%03d%s", (int)(zone - local), local,
                           (int)(instant_ns % SC_SECOND / SC_MILLISECOND), zone);
}

static const char *as_pause(struct sc_span run, struct sc_arena *arena)
{
    if (!is_true_in(run, "/paused"))
        return "";
    return sc_arena_printf(arena, "nothing is sent until `engine-ctl resume %s`",
                           text_in(run, "/type", arena));
}

static const char *as_omission(struct sc_span run, struct sc_arena *arena G_GNUC_UNUSED)
{
    return is_true_in(run, "/request_omitted") || is_true_in(run, "/result_omitted")
               ? "payloads that the broker's max_payload has no room for"
               : "";
}

const struct column run_list_columns[] = {
    {"RUN", "/instance_id", as_text, PLAIN},
    {"TYPE", "/type", as_text, PLAIN},
    {"STATUS", "/status", as_text, STATUS},
    {"STARTED", "/started_at", as_time, PLAIN},
    {"TIME", "", as_time_taken, RIGHT},
    {"FAILURE", "", as_brief_failure, PLAIN},
    {0},
};

static const struct column run_fields[] = {
    {"Run", "/instance_id", as_text, PLAIN},    {"Workflow", "", as_workflow, PLAIN},
    {"Status", "/status", as_text, STATUS},     {"Paused", "", as_pause, PLAIN},
    {"Failure", "", as_run_failure, PLAIN},     {"Left in place", "/left_in_place", as_list, PLAIN},
    {"Started", "/started_at", as_time, PLAIN}, {"Time", "", as_time_taken, PLAIN},
    {"Parent", "/parent", as_text, PLAIN},      {"Priority", "/priority", as_nonzero, PLAIN},
    {"Labels", "/labels", as_list, PLAIN},      {"Correlation", "/correlation_id", as_text, PLAIN},
    {"Request", "/request", as_payload, PLAIN}, {"Result", "/result", as_payload, PLAIN},
    {"Omitted", "", as_omission, PLAIN},        {0},
};

static const struct column step_columns[] = {
    {"STEP", "/name", as_text, PLAIN},
    {"STATUS", "/status", as_text, STATUS},
    {"ATTEMPTS", "/attempts", as_nonzero, RIGHT},
    {"TIME", "", as_time_taken, RIGHT},
    {"ITEMS", "/items", as_items, PLAIN},
    {"NOTE", "", as_note, PLAIN},
    {0},
};

static const struct column undo_columns[] = {
    {"UNDO", "", as_undone, PLAIN},
    {"STATUS", "/status", as_text, STATUS},
    {"ATTEMPTS", "/attempts", as_nonzero, RIGHT},
    {"TIME", "", as_time_taken, RIGHT},
    {"NOTE", "", as_note, PLAIN},
    {0},
};

static const struct column log_columns[] = {
    {"LEVEL", "/level", as_text, PLAIN},
    {"MESSAGE", "/message", as_text, PLAIN},
    {"CONTEXT", "/context", as_text, PLAIN},
    {0},
};

const struct column history_columns[] = {
    {"WHEN", "/at", as_precise_time, PLAIN}, {"EVENT", "/event", as_text, STATUS},
    {"STEP", "", as_event_step, PLAIN},      {"SUBJECT", "/subject", as_text, PLAIN},
    {"MESSAGE", "/message", as_text, PLAIN}, {0},
};

void print_steps(struct sc_span run)
{
    print_section(step_columns, array_in(run, "/steps"));
    print_section(undo_columns, array_in(run, "/compensations"));
}

static void print_logs(struct sc_span steps)
{
    SC_ARENA(arena);
    for (struct sc_json_walk step = sc_json_walk(steps); sc_json_next(&step);) {
        struct sc_span log = array_in(step.value, "/log");
        if (sc_json_count(log) == 0)
            continue;
        say_nothing();
        say("The log of %s:", text_in(step.value, "/name", &arena));
        print_table(log_columns, log);
    }
}

void print_run(struct sc_span run)
{
    print_fields(run_fields, run);
    print_steps(run);
    print_logs(array_in(run, "/steps"));
    print_section(history_columns, array_in(run, "/history"));
}

static size_t first_unended(struct sc_span steps)
{
    SC_ARENA(arena);
    size_t index = 0;
    for (struct sc_json_walk step = sc_json_walk(steps); sc_json_next(&step); index++) {
        int status = sc_word_value(&sc_step_statuses, text_in(step.value, "/status", &arena));
        if (status <= SC_STEP_IN_PROGRESS)
            break;
    }
    return index;
}

void draw_progress(const char *title, struct sc_span run)
{
    static const char *const spinner[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
    SC_ARENA(arena);
    bool undoing =
        sc_word_value(&sc_run_statuses, text_in(run, "/status", &arena)) == SC_RUN_COMPENSATING;
    struct sc_span steps = array_in(run, undoing ? "/compensations" : "/steps");
    size_t count = sc_json_count(steps);
    size_t room = MIN(count, (size_t)MAX(frame_height_max() - FRAME_MARGIN, 0));
    size_t first = MIN(MAX(first_unended(steps), room / 2) - room / 2, count - room);

    g_autofree char *rows =
        table_text(undoing ? undo_columns : step_columns, steps, first, room, stderr);
    g_autofree char *heading = printable(title);
    size_t turn = (size_t)(sc_monotonic_ns() / SC_MILLISECOND / SPIN_MS) % G_N_ELEMENTS(spinner);
    frame_draw(sc_arena_printf(&arena, "%s %s%s\n%s", spinner[turn], heading,
                               is_true_in(run, "/paused") ? ", paused" : "", rows));
}
