/* doc/limits.org against the code. Many constants are private to a file, so they are read from the
 * source, and SQLite works out their expressions. */
#include "tests/support/database.h"
#include "tests/support/doc.h"
#include "tests/support/process.h"

#define PAGE "doc/limits.org"

/* Each "PATH:TEXT" of the product's sources that a Perl pattern finds. */
static const char *const *search(const char *pattern)
{
    const char *script = "cd \"$1\" && grep -rzoP --include='*.[ch]' -- \"$2\" engine proto "
                         "reporting scheduler tools | tr '\\n\\0' ' \\n'";
    struct finished found = process_run(ARGS("sh", "-c", script, "-", source_path(""), pattern));
    ck_assert_str_eq(found.err, "");
    return captures("^(.+)$", found.out);
}

/* What follows "NAME =" or "#define NAME", in the one file that has it and whose path ends so. */
static const char *expression_of(const char *file, const char *name)
{
    const char *expression = NULL;
    const char *pattern =
        textf("(#define %s \\K[^\\n/]+|\\b%s =\\s+\\K(\\{[^}]+\\}|[^,;}]+))", name, name);
    for (const char *const *found = search(pattern); *found; found++) {
        const char *colon = strchr(*found, ':');
        if (!g_str_has_suffix(textf("%.*s", (int)(colon - *found), *found), file))
            continue;
        ck_assert_msg(!expression, "%s is defined twice: name its file in " PAGE, name);
        expression = colon + 1;
    }
    ck_assert_msg(expression, "the code has no %s", name);
    return expression;
}

static int64_t value_of(const char *expression);

static gboolean put_value(const GMatchInfo *match, GString *out, void *context G_GNUC_UNUSED)
{
    const char *name = keep(g_match_info_fetch(match, 0));
    static GHashTable *known;
    known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_str_equal(name, "INT64_C") && !g_hash_table_contains(known, name))
        g_hash_table_insert(known, (char *)name,
                            (char *)textf("%" G_GINT64_FORMAT, value_of(expression_of("", name))));
    g_string_append(out, g_str_equal(name, "INT64_C") ? "" : g_hash_table_lookup(known, name));
    return false;
}

static int64_t value_of(const char *expression)
{
    g_autoptr(GRegex) names = g_regex_new("[A-Z]\\w+", 0, 0, NULL);
    const char *sum =
        keep(g_regex_replace_eval(names, expression, -1, 0, 0, put_value, NULL, NULL));
    return sql_number(":memory:", textf("SELECT %s", sum));
}

/* "NAME", "FILE NAME" or "NAME[MEMBER]", in bytes, nanoseconds or a count. */
static int64_t constant_of(const char *cell)
{
    const char *space = strchr(cell, ' '), *name = space ? space + 1 : cell;
    const char *member = strchr(name, '[');
    const char *expression = expression_of(textf("%.*s", (int)(space ? space - cell : 0), cell),
                                           textf("%.*s", (int)strcspn(name, "["), name));
    if (member) {
        g_auto(GStrv) members = g_strsplit_set(expression + 1, ",}", -1);
        expression = textf("%s", members[member[1] - '0']);
    }
    return value_of(expression) * (strstr(name, "_MIB")                 ? 1 << 20
                                   : g_str_has_suffix(name, "_MS")      ? SC_MILLISECOND
                                   : g_str_has_suffix(name, "_SECONDS") ? SC_SECOND
                                                                        : 1);
}

static int64_t figure_of(const char *cell)
{
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {{"", 1},           {" bytes", 1},           {" KiB", 1 << 10},
                 {" MiB", 1 << 20}, {" GiB", 1 << 30},       {" seconds", SC_SECOND},
                 {" days", SC_DAY}, {" minutes", SC_MINUTE}, {" hours", SC_HOUR}};
    int64_t count = 0;
    for (; g_ascii_isdigit(*cell) || *cell == ','; cell++)
        count = *cell == ',' ? count : 10 * count + (*cell - '0');
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(cell, units[i].name))
            return count * units[i].size;
    }
    ck_abort_msg("\"%s\" is no unit", cell);
}

TEST(each_figure_is_that_of_its_constant)
{
    const char *const *what = doc_column(PAGE, "limits", 0);
    const char *const *figures = doc_column(PAGE, "limits", 1);
    const char *const *constants = doc_column(PAGE, "limits", 3);
    for (int i = 0; what[i]; i++) {
        if (what[i][0] != '*')
            ck_assert_msg(figure_of(figures[i]) == constant_of(constants[i]), "%s is not %s",
                          constants[i], figures[i]);
    }
}

/* Those of the contract, and any that a refusal as too large speaks of. */
TEST(the_table_lacks_no_limit)
{
    const char *listed =
        textf(" %s ", keep(g_strjoinv(" ", (char **)doc_column(PAGE, "limits", 3))));
    const char *const *uses = search("SC_CODE_TOO_LARGE[^;]*;|(?m)^    SC_\\w+_MAX =");
    ck_assert_ptr_nonnull(*uses);
    for (; *uses; uses++) {
        for (const char *const *name = captures("\\b([A-Z_]+_MAX)\\b", *uses); *name; name++)
            ck_assert_msg(strstr(listed, textf(" %s ", *name)), PAGE " lacks %s, of %s", *name,
                          *uses);
    }
}
