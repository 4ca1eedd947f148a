#include "reporting/sources/gathered.h"

#include "proto/answer.h"
#include "proto/utf8.h"

struct sandbox *gathering_sandbox(const struct gathering *gathering, sqlite3 *db,
                                  struct sc_error *error)
{
    return sandbox_open(db, (struct bindings){gathering->as_of, gathering->parameters},
                        &sandbox_limits, gathering->wanted, error);
}

/* No source's name has a space. */
char *gathered_omissions_table(const char *table)
{
    return g_strconcat(table, " left out", NULL);
}

void gathered_pass_over(struct gathered *gathered, int64_t line)
{
    if (gathered->passed_over < PASSED_OVER_LINES_MAX)
        gathered->passed_over_lines[gathered->passed_over] = line;
    gathered->passed_over++;
}

void gathered_warn(struct gathered *gathered, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (gathered->warning[0])
        g_strlcat(gathered->warning, "; ", sizeof gathered->warning);
    g_strlcat(gathered->warning, text, sizeof gathered->warning);
    sc_utf8_repair(gathered->warning);
}

void gathered_reset(struct gathered *gathered)
{
    gathered->rows = gathered->left_out = gathered->out_of_scope = gathered->passed_over = 0;
    gathered->warning[0] = '\0';
}

void gathered_add_counts(const struct gathered *gathered, cJSON *object)
{
    sc_add_integer(object, "rows", gathered->rows);
    sc_add_integer(object, "left_out", gathered->left_out);
    sc_add_integer(object, "out_of_scope", gathered->out_of_scope);
    sc_add_integer(object, "passed_over", gathered->passed_over);
    cJSON *lines = cJSON_AddArrayToObject(object, "passed_over_lines");
    for (int64_t i = 0; i < MIN(gathered->passed_over, PASSED_OVER_LINES_MAX); i++)
        cJSON_AddItemToArray(lines, cJSON_CreateNumber((double)gathered->passed_over_lines[i]));
}

/* ---- Reuse ---- */

/* Only SQL sees the date and the parameters, so any other source is reused across them. */
struct work gathered_work(const struct source *source, const struct gathering *gathering,
                          const char *digest, const char *wal_digest)
{
    bool has_sql = source->where || source->query;
    g_autofree char *declared = g_strndup(source->json.text, source->json.length);
    return WORK(gathering->reuse, "source", source->table, declared, digest, wal_digest,
                has_sql ? gathering->as_of : NULL, has_sql ? gathering->parameters : NULL);
}

bool gathered_recall(const struct work *work, const struct source *source,
                     struct gathered *gathered)
{
    SC_ARENA(arena);
    struct sc_span account = work_recall(work, sc_arena_printf(&arena, "source %s", source->table));
    if (!account.text)
        return false;
    g_strlcpy(gathered->artifact.key, work_artifact(account, 0, &arena),
              sizeof gathered->artifact.key);
    gathered->artifact.bytes = sc_json_integer_at(account, "/bytes");
    gathered->rows = sc_json_integer_at(account, "/rows");
    gathered->left_out = sc_json_integer_at(account, "/left_out");
    gathered->out_of_scope = sc_json_integer_at(account, "/out_of_scope");
    gathered->passed_over = sc_json_integer_at(account, "/passed_over");
    int64_t *line = gathered->passed_over_lines;
    for (struct sc_json_walk walk = sc_json_walk(sc_json_member(account, "passed_over_lines"));
         sc_json_next(&walk);)
        sc_json_integer(walk.value, line++);
    g_strlcpy(gathered->warning, sc_json_text(sc_json_member(account, "warning"), &arena),
              sizeof gathered->warning);
    return true;
}

void gathered_keep(const struct work *work, const struct gathered *gathered)
{
    cJSON *account = work_account((const char *[]){gathered->artifact.key}, 1);
    sc_add_integer(account, "bytes", gathered->artifact.bytes);
    gathered_add_counts(gathered, account);
    sc_add_text(account, "warning", gathered->warning);
    work_keep(work, account);
}
