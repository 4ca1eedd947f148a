/* A project to start from. Its files are built in, so the program needs nothing installed. */
#include <fcntl.h>
#include <sys/stat.h>

#include "reporting/artifacts/file.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"
#include "tools/ctl/server/data_folder.h"
#include "tools/ctl/verbs.h"

extern const char tools_schemas_report_schema_json[], tools_schemas_workflow_schema_json[],
    tools_ctl_project_template_README[], tools_ctl_project_template_gitignore[],
    tools_ctl_project_template_reports_exposure_json[],
    tools_ctl_project_template_sources_holdings_csv[],
    tools_ctl_project_template_sources_rates_csv[], tools_ctl_project_template_stepchain_conf[],
    tools_ctl_project_template_workers_greet_sh[],
    tools_ctl_project_template_workflows_hello_json[];

static const struct template
{
    const char *path, *content;
    mode_t mode;
}
templates[] = {
    {".gitignore", tools_ctl_project_template_gitignore, 0666},
    {"README", tools_ctl_project_template_README, 0666},
    {"reports/exposure.json", tools_ctl_project_template_reports_exposure_json, 0666},
    {"schemas/report.schema.json", tools_schemas_report_schema_json, 0666},
    {"schemas/workflow.schema.json", tools_schemas_workflow_schema_json, 0666},
    {"sources/holdings.csv", tools_ctl_project_template_sources_holdings_csv, 0666},
    {"sources/rates.csv", tools_ctl_project_template_sources_rates_csv, 0666},
    {"stepchain.conf", tools_ctl_project_template_stepchain_conf, 0666},
    {"workers/greet.sh", tools_ctl_project_template_workers_greet_sh, 0777},
    {"workflows/hello.json", tools_ctl_project_template_workflows_hello_json, 0666},
    {0},
};

static bool check_vacant(const char *folder, struct sc_arena *arena, struct sc_error *error)
{
    for (const struct template *template = templates; template->path; template ++) {
        const char *path = path_in(folder, template->path, arena);
        if (lstat(path, &(struct stat){0}) == 0)
            return sc_fail(error, SC_CODE_CONFLICT,
                           "%s is there already, so nothing was written; name a new folder", path);
    }
    return true;
}

static bool write_out(const struct template *template, const char *path, struct sc_error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, "make", folder);
    g_auto(file_t) file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, template->mode);
    if (file < 0)
        return fail_errno(error, "write", path);
    return file_write(file, sc_span_of(template->content), error);
}

static bool init(struct ctl *ctl, struct sc_error *error)
{
    if (!*ctl_operand(ctl, 0))
        return misuse(ctl, error, "DIR is empty; for the working folder, write .");
    g_autofree char *folder = g_canonicalize_filename(ctl_operand(ctl, 0), NULL);
    if (!check_vacant(folder, &ctl->arena, error))
        return false;
    for (const struct template *template = templates; template->path; template ++) {
        if (!write_out(template, path_in(folder, template->path, &ctl->arena), error))
            return false;
    }
    if (ctl->json) {
        print_json(json_of(body_with("folder", folder), &ctl->arena));
    } else {
        say("Made %s. Its README says:", folder);
        say_nothing();
        print_prepared(tools_ctl_project_template_README);
    }
    return true;
}

const struct verb project_verbs[] = {
    {
        .name = "init",
        .operands = "DIR",
        .summary = "lay out a working project to start from",
        .details =
            LINES("It has a workflow with its worker, a report with its data, and a server's",
                  "settings. DIR may exist, but no file in it is ever replaced."),
        .examples = LINES("engine-ctl init my-project"),
        .run = init,
    },
    {0},
};
