#include "tools/introspection/relation.h"

#include <glib.h>

#include "tools/common/guess.h"

static const char *const type_words[] = {
    [FIELD_TEXT] = "text",           [FIELD_INTEGER] = "integer", [FIELD_REAL] = "real",
    [FIELD_BOOLEAN] = "boolean",     [FIELD_INSTANT] = "instant", [FIELD_DURATION] = "duration",
    [FIELD_HISTOGRAM] = "histogram", [FIELD_JSON] = "json",
};
const struct sc_vocabulary field_types = SC_VOCABULARY(type_words);

static const char *const role_words[] = {
    [ORIGIN_ENGINE] = "engine",
    [ORIGIN_REPORTING] = "reporting",
    [ORIGIN_SCHEDULER] = "scheduler",
    [ORIGIN_ALERTS] = "alerts",
};
const struct sc_vocabulary origin_roles = SC_VOCABULARY(role_words);

const struct relation *relation_at(int index)
{
    static const struct relation *const lists[] = {
        statistics_relations, run_relations,      task_relations,   definition_relations,
        process_relations,    schedule_relations, report_relations, alert_relations};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const struct relation *relation = lists[i]; relation->name; relation++) {
            if (index-- == 0)
                return relation;
        }
    }
    return NULL;
}

const struct relation *relation_named(const char *name)
{
    const struct relation *relation;
    for (int i = 0; (relation = relation_at(i)) && g_ascii_strcasecmp(relation->name, name) != 0;)
        i++;
    return relation;
}

bool relation_unknown(const char *typed, struct sc_error *error)
{
    struct guess guess = {.typed = typed};
    for (int i = 0; relation_at(i); i++)
        guess_offer(&guess, relation_at(i)->name);
    if (guess.best)
        return sc_fail(error, SC_CODE_NOT_FOUND, "there is no relation %s; did you mean %s?", typed,
                       guess.best);
    return sc_fail(error, SC_CODE_NOT_FOUND, "there is no relation %s", typed);
}

int field_position(const struct relation *relation, const char *name)
{
    for (int i = 0; relation->fields[i].name; i++) {
        if (g_str_equal(relation->fields[i].name, name))
            return i;
    }
    return -1;
}

int field_count(const struct relation *relation)
{
    int count = 0;
    while (relation->fields[count].name)
        count++;
    return count;
}
