#include "tools/ctl/ctl.h"

#include "tools/ctl/output.h"

struct ctl ctl_empty(void)
{
    return (struct ctl){
        .operands = g_ptr_array_new(),
        .flags =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
}

void ctl_release(struct ctl *ctl)
{
    session_free(ctl->session);
    g_ptr_array_unref(ctl->operands);
    g_hash_table_unref(ctl->flags);
    sc_arena_release(&ctl->arena);
}

void ctl_open_session(struct ctl *ctl)
{
    ctl->session = session_new(ctl_flag(ctl, "nats"), ctl_flag(ctl, "data"));
    if (ctl->session->broker.data_dir)
        return;
    struct sc_access *access = &ctl->session->broker.access;
#define TAKE_FLAG(member, option, ...) access->member = ctl_flag(ctl, option);
    SC_ACCESS_SETTINGS(TAKE_FLAG)
    sc_access_fill_from_environment(access);
}

const char *ctl_operand(const struct ctl *ctl, unsigned index)
{
    return index < ctl->operands->len ? ctl->operands->pdata[index] : NULL;
}

const GPtrArray *ctl_flag_values(const struct ctl *ctl, const char *name)
{
    return g_hash_table_lookup(ctl->flags, name);
}

const char *ctl_flag(const struct ctl *ctl, const char *name)
{
    const GPtrArray *values = ctl_flag_values(ctl, name);
    return values ? values->pdata[values->len - 1] : NULL;
}

struct sc_span ctl_ask(struct ctl *ctl, const char *subject, cJSON *body, struct sc_error *error)
{
    return session_ask(ctl->session, subject, body, &ctl->arena, error);
}

struct sc_span ctl_ask_by_name(struct ctl *ctl, const char *subject, struct sc_error *error)
{
    return ctl_ask(ctl, subject, body_with("name", ctl_operand(ctl, 0)), error);
}

struct sc_span ctl_remove_by_name(struct ctl *ctl, const char *get_subject,
                                  const char *remove_subject, struct sc_error *error)
{
    bool is_there = ctl_ask_by_name(ctl, get_subject, error).text != NULL;
    return is_there ? ctl_ask_by_name(ctl, remove_subject, error) : SC_NO_SPAN;
}

struct sc_span ctl_asker(void *asker, const char *subject, cJSON *body, struct sc_arena *arena,
                         struct sc_error *error)
{
    const struct ctl *ctl = asker;
    return session_ask(ctl->session, subject, body, arena, error);
}

struct paging ctl_paging(struct ctl *ctl, const char *subject, const char *member,
                         const cJSON *filter)
{
    return (struct paging){ctl_asker, ctl, subject, member, filter, .limit = ALL_ROWS};
}

bool say_outcome(const struct ctl *ctl, struct sc_span answer, const char *format, ...)
{
    if (!answer.text)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (ctl->json)
        print_json(answer);
    else
        say("%s", line);
    return true;
}

const char *shell_word(const char *text, struct sc_arena *arena)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-.,:/@%+";
    if (*text && text[strspn(text, plain)] == '\0')
        return text;
    g_autofree char *quoted = g_shell_quote(text);
    return sc_arena_copy(arena, sc_span_of(quoted));
}
