#include "reporting/render/provenance.h"

#include "proto/times.h"
#include "reporting/render/wording.h"

static const char *told(struct document *document, const char *pointer)
{
    return document_text(document, document->parts.instance, pointer);
}

static char *parameter_text(struct document *document, const char *name)
{
    struct sc_span parameters = sc_json_member(document->parts.instance, "parameters");
    return sc_arena_printf(&document->arena, "%s = %s", name,
                           document_text(document, sc_json_member(parameters, name), ""));
}

GPtrArray *document_cautions(struct document *document)
{
    struct sc_arena *arena = &document->arena;
    GPtrArray *cautions = g_ptr_array_new();
    if (strcmp(told(document, "/current"), "false") == 0)
        g_ptr_array_add(cautions, sc_arena_printf(arena, "A later run has replaced this report."));
    for (struct sc_json_walk name = document_walk(document, "/overridden"); sc_json_next(&name);)
        g_ptr_array_add(
            cautions,
            sc_arena_printf(arena, "Run with %s, which is not the report's usual value.",
                            parameter_text(document, document_text(document, name.value, ""))));
    for (struct sc_json_walk warning = document_walk(document, "/warnings");
         sc_json_next(&warning);)
        g_ptr_array_add(cautions, (char *)document_text(document, warning.value, "/message"));
    return cautions;
}

static void add_fact(GArray *facts, const char *label, const char *text, const char *digest)
{
    struct fact fact = {label, text, digest};
    if (*text)
        g_array_append_val(facts, fact);
}

static const char *instant_in_words(const char *text, struct sc_arena *arena)
{
    int64_t instant_ns;
    if (!sc_instant_parse(text, &instant_ns))
        return text;
    struct sc_time_text utc = sc_instant_text(instant_ns);
    struct sc_span date = {utc.text, strlen("YYYY-MM-DD")};
    return sc_arena_printf(arena, "%s, %.8s UTC", date_in_words(sc_arena_copy(arena, date), arena),
                           utc.text + date.length + strlen("T"));
}

/* "613 rows", "modified at 4 May 2026, 17:00:00 UTC", or "" for what says nothing. */
static const char *detail_of(struct document *document, const struct sc_json_walk *member)
{
    struct sc_arena *arena = &document->arena;
    const char *name = document_text(document, member->key, "");
    const char *value = document_text(document, member->value, "");
    if (!*value || g_strv_contains((const char *const[]){"source", "file", "sha256", NULL}, name))
        return "";
    const char *words = g_strdelimit(sc_arena_copy(arena, sc_span_of(name)), "_", ' ');
    if (sc_json_kind(member->value) == SC_JSON_ARRAY)
        return sc_json_count(member->value) > 0
                   ? sc_arena_printf(arena, "%s %.*s", words, (int)strlen(value) - 2, value + 1)
                   : "";
    int64_t count;
    if (!sc_json_integer(member->value, &count))
        return sc_arena_printf(arena, "%s %s", words, instant_in_words(value, arena));
    return count > 0 ? sc_arena_printf(arena, "%s %s", count_in_words(count, NULL, arena), words)
                     : "";
}

/* Each kind of source records what suits it, and all of that is told. */
static void add_input(GArray *facts, struct document *document, struct sc_span input)
{
    struct sc_arena *arena = &document->arena;
    const char *text = document_text(document, input, "/file");
    for (struct sc_json_walk member = sc_json_walk(input); sc_json_next(&member);) {
        const char *detail = detail_of(document, &member);
        text = sc_arena_printf(arena, "%s%s%s", text, *text && *detail ? " · " : "", detail);
    }
    add_fact(facts, sc_arena_printf(arena, "Input: %s", document_text(document, input, "/source")),
             text, document_text(document, input, "/sha256"));
}

GArray *document_facts(struct document *document)
{
    struct sc_arena *arena = &document->arena;
    GArray *facts = g_array_new(false, false, sizeof(struct fact));
    add_fact(facts, "Definition",
             sc_arena_printf(arena, "%s, version %s", document->name, told(document, "/version")),
             "");
    add_fact(facts, "Instance", told(document, "/report_instance_id"), "");
    add_fact(facts, "Completed", instant_in_words(told(document, "/ended_at"), arena), "");
    add_fact(facts, "Supersedes", told(document, "/rerun_of"), "");
    add_fact(facts, "Superseded by", told(document, "/superseded_by"), "");
    for (struct sc_json_walk walk = document_walk(document, "/parameters"); sc_json_next(&walk);)
        add_fact(facts, "Parameter",
                 parameter_text(document, document_text(document, walk.key, "")), "");
    for (struct sc_json_walk walk = document_walk(document, "/substituted"); sc_json_next(&walk);)
        add_fact(facts, "Substituted", document_text(document, walk.value, ""), "");
    for (struct sc_json_walk walk = document_walk(document, "/inputs"); sc_json_next(&walk);)
        add_input(facts, document, walk.value);
    return facts;
}
