#include "tools/bench/load.h"

#include "tools/common/json.h"

struct sc_span put_under_load(struct server *server, const char *options, struct sc_arena *arena,
                              struct sc_error *error)
{
    g_autofree char *path = built_path(ENGINE_CTL);
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, path, "bench", "--data", server->data_dir, "--engine-only",
                            "--yes", "--json", "--rounds", "1", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *output = output_of((const char *const *)arguments, error);
    if (!output)
        return SC_NO_SPAN;
    struct sc_span figures = sc_span_of(sc_arena_copy(arena, sc_span_of(output)));
    return sc_answer_check(&figures, error) ? sc_json_member(figures, "engine") : SC_NO_SPAN;
}

bool time_load(struct server *server, int runs, bool labelled, struct pace *pace,
               struct sc_error *error)
{
    SC_ARENA(arena);
    const char *options = sc_arena_printf(&arena, "--runs %d%s", runs, labelled ? " --labels" : "");
    struct sc_span figures = put_under_load(server, options, &arena, error);
    if (!figures.text)
        return false;
    *pace = (struct pace){number_in(figures, "/runs_per_second"),
                          number_in(figures, "/server_cpu_ns/per_run") / 1e3,
                          number_in(figures, "/loaded/p99_ns") / 1e6, peak_mb_of(server->process)};
    return true;
}
