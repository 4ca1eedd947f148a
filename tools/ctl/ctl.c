#include "tools/ctl/ctl.h"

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

const char *shell_word(const char *text, struct sc_arena *arena)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-.,:/@%+";
    if (*text && text[strspn(text, plain)] == '\0')
        return text;
    g_autofree char *quoted = g_shell_quote(text);
    return sc_arena_copy(arena, sc_span_of(quoted));
}
