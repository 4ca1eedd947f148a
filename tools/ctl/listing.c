#include "tools/ctl/listing.h"

#include "proto/answer.h"
#include "proto/bounds.h"
#include "tools/ctl/output.h"

struct gathered {
    GString *rows; /* with commas between them */
    int64_t count;
    const char *cursor; /* NULL at either end of the list */
};

static bool gather_page(struct ctl *ctl, const struct listing *listing, cJSON *body,
                        struct gathered *gathered, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_span page = session_ask(ctl->session, listing->subject, body, &arena, error);
    if (!page.text)
        return false;
    struct sc_span rows = array_in(sc_json_member(page, listing->member), "");
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row);)
        g_string_append_printf(gathered->rows, "%s%.*s", gathered->count++ > 0 ? "," : "",
                               SC_SPAN_ARGS(row.value));
    gathered->cursor = sc_json_text(sc_json_member(page, "cursor"), &ctl->arena);
    return true;
}

static void print_gathered(struct ctl *ctl, const struct listing *listing,
                           const struct gathered *gathered)
{
    struct sc_span rows = sc_span_of(sc_arena_printf(&ctl->arena, "[%s]", gathered->rows->str));
    if (ctl->json) {
        cJSON *answer = sc_answer_new();
        sc_add_json(answer, listing->member, rows);
        sc_add_text(answer, "cursor", gathered->cursor);
        print_json(json_of(answer, &ctl->arena));
        return;
    }
    print_table(listing->columns, rows);
    if (gathered->count == 0)
        remark("%s", listing->if_empty);
    else if (gathered->cursor)
        remark("There may be more than these %ld; raise --limit to see them.",
               (long)gathered->count);
}

bool print_listing(struct ctl *ctl, const struct listing *listing, cJSON *filter,
                   struct sc_error *error)
{
    int64_t limit = flag_count(ctl, "limit", listing->limit);
    g_autoptr(GString) rows = g_string_new(NULL);
    struct gathered gathered = {.rows = rows, .cursor = ctl_flag(ctl, "cursor")};
    bool answered;
    do {
        cJSON *body = filter ? cJSON_Duplicate(filter, true) : cJSON_CreateObject();
        sc_add_integer(body, "limit", MIN(limit - gathered.count, SC_PAGE_MAX));
        sc_add_text(body, "cursor", gathered.cursor);
        answered = gather_page(ctl, listing, body, &gathered, error);
    } while (answered && gathered.cursor && gathered.count < limit);
    cJSON_Delete(filter);
    if (answered)
        print_gathered(ctl, listing, &gathered);
    return answered;
}
