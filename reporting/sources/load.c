#include "reporting/sources/load.h"

#include "reporting/sources/encoding.h"
#include "reporting/sources/sorter.h"

static bool take_rows(struct filling *filling, void *records, struct sc_error *error)
{
    if (!header_pass(filling->header, records, error))
        return false;
    g_auto(sorter_t) sorter;
    sorter_init(&sorter, filling);
    for (const struct record *record; (record = records_next(records, error));) {
        filling_look(filling, record);
        enum row_kind kind = sorter_sort(&sorter, record, error);
        if (kind == ROW_FAULT || (kind == ROW_DATA && !filling_add(filling, record, error)) ||
            (kind == ROW_BAD && !filling_leave_out(filling, record, error)))
            return false;
    }
    return error->code == SC_CODE_NONE && sorter_finish(&sorter, error);
}

static bool take_none(struct filling *filling G_GNUC_UNUSED, void *context G_GNUC_UNUSED,
                      struct sc_error *error G_GNUC_UNUSED)
{
    return true;
}

bool csv_read(const struct source *source, file_t file, sqlite3 *db, struct wanted wanted,
              struct gathered *gathered, struct sc_error *error)
{
    struct filling filling = {source, .db = db, .gathered = gathered};
    if (source->allow_empty && lseek(file, 0, SEEK_END) == 0)
        return filling_run(&filling, take_none, NULL, error);
    g_autoptr(records_t) records = records_new(file, wanted);
    g_auto(header_t) header = {0};
    filling.header = &header;
    return header_find(records, source, &header, error) &&
           filling_run(&filling, take_rows, records, error);
}

bool csv_load(const struct source *source, file_t file, const char *spare_path, sqlite3 *db,
              struct wanted wanted, struct gathered *gathered, struct sc_error *error)
{
    *gathered = (struct gathered){0};
    if (source->format != SOURCE_CSV || source->where)
        return sc_fail(error, SC_CODE_INVALID,
                       "a prepared package's file is read whole and as CSV, so the source %s can "
                       "have neither \"where\" nor another format",
                       source->table);
    g_auto(file_t) text = encoding_open(file, source->encoding, spare_path, wanted, error);
    return text >= 0 && csv_read(source, text, db, wanted, gathered, error);
}
