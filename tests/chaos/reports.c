#include "tests/chaos/reports.h"

#include <stdio.h>
#include <sys/stat.h>
#include <utime.h>

#include "tests/chaos/clock.h"
#include "tests/chaos/questions.h"

#define DAILY "'cron':'@daily','time_zone':'UTC','catch_up':'all','catch_up_limit':1000"
#define INSTANCES_LIST "reporting.v1.instances.list"

enum { BOOKS = 5, TRADES = 30, AMOUNT_MAX = 1000000 };

static int sum(int so_far, int amount)
{
    return so_far + amount;
}

static int doubled_sum(int so_far, int amount)
{
    return so_far + 2 * amount;
}

static int largest(int so_far, int amount)
{
    return MAX(so_far, amount);
}

static int smallest(int so_far, int amount)
{
    return so_far == 0 ? amount : MIN(so_far, amount);
}

static const struct report {
    const char *name, *members, *figure_from;
    int (*fold)(int so_far, int amount);
    bool scheduled, delivered; /* those that are not scheduled are steps of the batch */
} reports[] = {
    {"totals", "'app':'sql','schedule':{" DAILY "}", "sum(amount) as figure from trades", sum, true,
     false},
    {"doubled",
     "'app':'double','split':{'workunits':3},'concurrency_policy':'allow','schedule':{" DAILY "},"
     "'deliver':{'folder':'.','formats':['csv']}",
     "sum(amount) as figure from doubles", doubled_sum, true, true},
    {"largest", "'app':'sql','concurrency_policy':'allow'", "max(amount) as figure from trades",
     largest, false, false},
    {"smallest", "'app':'sql','concurrency_policy':'allow'", "min(amount) as figure from trades",
     smallest, false, false},
};
enum { REPORTS = G_N_ELEMENTS(reports) };

static int trades_seed, collected;

/* ---- The input, and what must come of it ---- */

static int amount_of(int day, int trade)
{
    return 1 + seeded(trades_seed, day * TRADES + trade, AMOUNT_MAX);
}

static void write_trades(int day)
{
    g_autoptr(GString) trades = g_string_new("Book,Amount\n");
    for (int trade = 0; trade < TRADES; trade++)
        g_string_append_printf(trades, "%c,%d\n", 'A' + trade % BOOKS, amount_of(day, trade));
    g_autofree char *path = g_strdup_printf("sources/%s.csv", day_text(day).text);
    REQUIRE(g_file_set_contents(path, trades->str, -1, NULL) &&
                utime(path, &(struct utimbuf){1, 1}) == 0,
            "cannot write %s", path);
}

/* As CSV. The caller frees it. */
static char *expected_table(const struct report *report, int day)
{
    GString *table = g_string_new("book,figure\n");
    for (int book = 0; book < BOOKS; book++) {
        int figure = 0;
        for (int trade = book; trade < TRADES; trade += BOOKS)
            figure = report->fold(figure, amount_of(day, trade));
        g_string_append_printf(table, "%c,%d\n", 'A' + book, figure);
    }
    return g_string_free(table, false);
}

/* ---- Running them ---- */

static bool has_job(const struct report *report)
{
    g_autoptr(cJSON) job = ask("scheduler.v1.jobs.get", "{'name':'report:%s'}", report->name);
    return job != NULL;
}

void reports_begin(int seed)
{
    trades_seed = seed;
    for (const struct report *report = reports; report < reports + REPORTS; report++) {
        cJSON_Delete(ask("reporting.v1.definitions.put",
                         "{'name':'%s',%s,'trades':{'file':'{as_of}.csv','settle':'0s',"
                         "'columns':{'Book':'text','Amount':'number'}},"
                         "'queries':{'figures':'select book, %s group by book order by book'}}",
                         report->name, report->members, report->figure_from));
        AWAIT(!report->scheduled || has_job(report), "%s gets no job", report->name);
    }
    define_workflow("batch");
    cJSON_Delete(ask("scheduler.v1.jobs.put",
                     "{'name':'batch'," DAILY ",'subject':'workflow.v1.trigger',"
                     "'body':{'type':'batch'}}"));
}

void reports_advance(int days, int seconds)
{
    for (int day = 1; day <= days; day++)
        write_trades(clock_last_day() + day);
    clock_advance(days, seconds);
}

void reports_collect(void)
{
    g_autoptr(GDir) entries = g_dir_open("deliveries", 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (*name == '.')
            continue;
        g_autofree char *from = g_build_filename("deliveries", name, NULL);
        g_autofree char *to = g_build_filename("collected", name, NULL);
        REQUIRE(!g_file_test(to, G_FILE_TEST_EXISTS), "%s was delivered twice", name);
        REQUIRE(rename(from, to) == 0, "cannot collect %s", from);
        collected++;
    }
}

static int count_instances(const char *subject, const char *filter)
{
    g_autoptr(cJSON) instances = ask_instances(subject, filter);
    return cJSON_GetArraySize(instances);
}

int reports_completed(void)
{
    return count_instances(INSTANCES_LIST, "'limit':1000,'state':'completed'");
}

/* Of instances, batches and deliveries together. */
static int count_done(void)
{
    g_autoptr(cJSON) failed = ask_instances(INSTANCES_LIST, "'state':'failed'");
    g_autofree char *failure = cJSON_PrintUnformatted(failed->child);
    REQUIRE(!failed->child, "a report failed: %s", failure);
    reports_collect();
    return reports_completed() + collected +
           count_instances("workflow.v1.instances.list", "'type':'batch','status':'completed'");
}

void reports_finish(void)
{
    int owed = (REPORTS + 2) * clock_last_day();
    for (int done = 0, before = 0; done < owed; before = done) {
        AWAIT((done = count_done()) > before,
              "%d of the %d instances, batches and deliveries that are owed do not come",
              owed - done, owed);
    }
}

/* ---- The audit ---- */

static const cJSON *named(const cJSON *list, const char *name)
{
    const cJSON *each;
    cJSON_ArrayForEach (each, list) {
        if (g_str_equal(text_of(each, "name"), name))
            return each;
    }
    return NULL;
}

static const cJSON *step_of(const cJSON *run_answer, const char *name)
{
    return named(member(member(run_answer, "instance"), "steps"), name);
}

/* The firing's id, or that of the step in the firing's batch. The caller frees it. */
static char *expected_key(const struct report *report, int day)
{
    if (report->scheduled)
        return g_strdup_printf("report:%s@%sT00:00:00Z", report->name, day_text(day).text);
    g_autoptr(cJSON) batch = ask("workflow.v1.instances.get",
                                 "{'instance_id':'batch@%sT00:00:00Z'}", day_text(day).text);
    REQUIRE(batch, "the batch of %s is missing", day_text(day).text);
    return g_strdup(text_of(step_of(batch, report->name), "step_id"));
}

/* Reporting and the engine each keep a record of the bundle, and a second one would part them. */
static void audit_bundle(const char *id)
{
    g_autoptr(cJSON) answer = ask("reporting.v1.instances.get", "{'report_instance_id':'%s'}", id);
    g_autoptr(cJSON) run = ask("workflow.v1.instances.get", "{'instance_id':'%s'}", id);
    const cJSON *instance = member(answer, "instance");
    const char *kept = text_of(member(instance, "bundle"), "bundle_id");
    const char *used = text_of(member(step_of(run, "assemble_bundle"), "result"), "bundle_id");
    REQUIRE(*kept && g_str_equal(kept, used), "%s keeps the bundle \"%s\", and its run used \"%s\"",
            id, kept, used);
    REQUIRE(cJSON_GetArraySize(member(instance, "inputs")) == 1, "%s has not read one file", id);
}

static void audit_numbers(const char *id, const char *expected)
{
    g_autoptr(cJSON) answer =
        ask("reporting.v1.results.get", "{'report_instance_id':'%s','table':'figures'}", id);
    g_autoptr(GString) table = g_string_new("book,figure\n");
    const cJSON *row;
    cJSON_ArrayForEach (row, member(answer, "rows"))
        g_string_append_printf(table, "%s,%.17g\n", cJSON_GetStringValue(row->child),
                               cJSON_GetNumberValue(cJSON_GetArrayItem(row, 1)));
    REQUIRE(g_str_equal(table->str, expected), "%s has the numbers\n%sand not\n%s", id, table->str,
            expected);
}

static void audit_delivery(const struct report *report, int day, const char *expected)
{
    g_autofree char *path =
        g_strdup_printf("collected/%s_%s/figures.csv", report->name, day_text(day).text);
    g_autofree char *content = NULL;
    REQUIRE(g_file_get_contents(path, &content, NULL, NULL), "%s is missing", path);
    g_autoptr(GString) table = g_string_new(content);
    g_string_replace(table, "\r\n", "\n", 0);
    REQUIRE(g_str_equal(table->str, expected), "%s has\n%sand not\n%s", path, content, expected);
    tally(1, "reports delivered");
}

static void audit_firing(const struct report *report, int day)
{
    g_autofree char *filter =
        g_strdup_printf("'definition':'%s','as_of':'%s'", report->name, day_text(day).text);
    g_autoptr(cJSON) instances = ask_instances(INSTANCES_LIST, filter);
    REQUIRE(cJSON_GetArraySize(instances) == 1, "there are %d instances with %s",
            cJSON_GetArraySize(instances), filter);
    const cJSON *instance = instances->child;
    const char *id = text_of(instance, "report_instance_id");
    g_autofree char *key = expected_key(report, day);
    REQUIRE(g_str_equal(text_of(instance, "state"), "completed") &&
                g_str_equal(text_of(instance, "trigger_run"), key),
            "%s is %s with the key %s, not completed with %s", id, text_of(instance, "state"),
            text_of(instance, "trigger_run"), key);

    g_autofree char *expected = expected_table(report, day);
    audit_bundle(id);
    audit_numbers(id, expected);
    if (report->delivered)
        audit_delivery(report, day, expected);
    tally(1, "reports of %s", report->name);
}

void reports_audit(void)
{
    int days = clock_last_day();
    reports_collect();
    for (int day = 1; day <= days; day++) {
        for (const struct report *report = reports; report < reports + REPORTS; report++)
            audit_firing(report, day);
    }
    int instances = count_instances(INSTANCES_LIST, "'limit':1000");
    int runs = count_instances("workflow.v1.instances.list", "'type':'report_execution'");
    int batches = count_instances("workflow.v1.instances.list", "'type':'batch'");
    REQUIRE(instances == REPORTS * days && runs == instances && batches == days &&
                collected == days,
            "%d days made %d instances, %d runs of them, %d batches and %d deliveries", days,
            instances, runs, batches, collected);
    tally(instances, "reports");
    tally(days, "days");
}
