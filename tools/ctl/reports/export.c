#include "tools/ctl/reports/export.h"

#include <fcntl.h>

#include "reporting/artifacts/file.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"

/* A file that is written under a hidden name, beside the one that it will replace. */
struct draft {
    char *path, *hidden_path;
};

static void draft_discard(void *draft)
{
    struct draft *self = draft;
    if (self->hidden_path)
        unlink(self->hidden_path);
    g_free(self->hidden_path);
    g_free(self->path);
}

static bool draft_write(struct draft *draft, struct document *document,
                        const struct rendition *rendition, const char *folder,
                        struct sc_error *error)
{
    if (g_file_test(draft->path, G_FILE_TEST_IS_DIR))
        return sc_fail(error, SC_CODE_CONFLICT, "cannot write %s: it is a folder", draft->path);
    g_autofree char *hidden_path = g_build_filename(folder, ".engine-ctl-XXXXXX", NULL);
    g_auto(file_t) file = g_mkstemp_full(hidden_path, O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_errno(error, "write", draft->path);
    draft->hidden_path = g_steal_pointer(&hidden_path);
    return render_to_file(document, rendition, draft->hidden_path, error) &&
           (fsync(file) == 0 || fail_errno(error, "write", draft->path));
}

bool export_files(struct ctl *ctl, struct document *document, const struct rendition *renditions,
                  const char *folder, const char *path, struct sc_error *error)
{
    interrupt_defer();
    g_autoptr(GArray) drafts = g_array_new(false, false, sizeof(struct draft));
    g_array_set_clear_func(drafts, draft_discard);
    for (unsigned i = 0; renditions[i].name; i++) {
        struct draft draft = {.path = path ? g_strdup(path)
                                           : g_build_filename(folder, renditions[i].name, NULL)};
        bool written = draft_write(&draft, document, &renditions[i], folder, error);
        g_array_append_val(drafts, draft);
        if (!written)
            return false;
    }
    for (unsigned i = 0; i < drafts->len; i++) {
        struct draft *draft = &g_array_index(drafts, struct draft, i);
        if (rename(draft->hidden_path, draft->path) != 0)
            return fail_errno(error, "write", draft->path);
        g_clear_pointer(&draft->hidden_path, g_free);
        if (!ctl->json)
            say("Wrote %s (%s)", draft->path, count_text(renditions[i].rows, "row", &ctl->arena));
    }
    return true;
}

static bool print_piece(void *unused G_GNUC_UNUSED, struct sc_span piece, struct sc_error *error)
{
    g_autofree char *text = g_strndup(piece.text, piece.length);
    if (!isatty(STDOUT_FILENO)) {
        print_prepared(text);
        return output_flush(error);
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *shown = printable(*line);
        print_prepared(shown);
        print_prepared(line[1] ? "\n" : "");
    }
    return output_flush(error);
}

bool export_to_output(struct document *document, const struct rendition *rendition,
                      struct sc_error *error)
{
    return render_in_pieces(document, rendition, print_piece, NULL, error);
}
