#include "reporting/artifacts/tarball.h"
#include "tests/reporting/artifacts/helpers.h"

#define MAKE_INPUT "mkdir -p Input/fx; echo one > Input/a.csv; echo two > Input/fx/é.csv; "

TEST(the_same_content_gives_the_same_archive_which_tar_can_read)
{
    const char *data = scratch_folder();
    g_autoptr(store_t) store = open_store(data);
    shell(data, "echo rows > a; echo rows > b; touch -d 2001-01-01 b; chmod 700 b");
    struct sc_error error = {0};
    struct artifact first, second;
    assert_went(tarball_store(store, &(struct tarball_entry){"Input/t", textf("%s/a", data)}, 1,
                              ALWAYS_WANTED, &first, &error));
    assert_went(tarball_store(store, &(struct tarball_entry){"Input/t", textf("%s/b", data)}, 1,
                              ALWAYS_WANTED, &second, &error));
    ck_assert_str_eq(first.key, second.key);
    ck_assert_str_eq(shell(data, "tar -xzOf artifacts/* Input/t"), "rows\n");
    const char *gzip_time = shell(data, "od -An -j4 -N4 -tx1 artifacts/*");
    ck_assert_str_eq(gzip_time, " 00 00 00 00\n");
}

static const char *const tar_commands[] = {
    "tar -czf ../p Input",
    "tar -czf ../p ./Input/",
    "echo other > README; mkdir Inputs; touch Inputs/x; tar -czf ../p .",
    "tar -czf ../p Input/a.csv Input/fx/*",
    "tar --format=pax -czf ../p Input",
    "tar -cf ../p Input",
};

TEST_ROUNDS(an_archive_that_tar_made_unpacks_to_its_input_alone, G_N_ELEMENTS(tar_commands))
{
    const char *folder = scratch_folder();
    shell(folder, textf("mkdir from to; cd from; " MAKE_INPUT "%s", tar_commands[_i]));
    struct sc_error error = {0};
    g_autoptr(scratch_t) scratch = scratch_new(textf("%s/to", folder), &error);
    assert_went(tarball_unpack(textf("%s/p", folder), "Input", scratch, ALWAYS_WANTED, &error));
    const char *found = shell(scratch_path(scratch, ""), "ls; cat Input/a.csv Input/fx/é.csv");
    ck_assert_str_eq(found, "Input\none\ntwo\n");
}

static const struct {
    const char *script;
    enum sc_code code;
    const char *message;
} bad[] = {
    {"tar -czf p -C Input a.csv", SC_CODE_INVALID, "no Input/ at its top"},
    {"echo Ticker,Value > p", SC_CODE_INVALID, "not a whole tar.gz"},
    {": > p", SC_CODE_INVALID, "tar.gz"},
    {"tar -czf p Input; truncate -s -6 p", SC_CODE_INVALID, "ends early"},
    {"tar -czf p Input; truncate -s -8 p; printf 12345678 >> p", SC_CODE_INVALID, "damaged"},
    {"tar -czPf p --transform 's,a.csv,../../out,' Input", SC_CODE_INVALID, "leads out"},
    {"tar -czPf p --transform \"s,.*a.csv,$PWD/out,\" Input", SC_CODE_INVALID, "leads out"},
    {"ln -s .. Input/up; tar -czf p Input", SC_CODE_INVALID, "\"Input/up\" is a link"},
    {"ln Input/a.csv Input/b.csv; tar -czf p Input", SC_CODE_INVALID, "is a link"},
    {"mkfifo Input/pipe; tar -czf p Input", SC_CODE_INVALID, "special file"},
    {"tar -czf p --transform s,fx,a.csv, Input", SC_CODE_INVALID, "both a file and a folder"},
    {"truncate -s 5G Input/holes; tar -czSf p Input", SC_CODE_TOO_LARGE, "4 GiB"},
    {"yes Input | head -10001 | tar -czf p --no-recursion -T -", SC_CODE_TOO_LARGE, "entries"},
    {"tar -czf p --transform s,a.csv,$(seq -s/ 400), Input", SC_CODE_TOO_LARGE, "1024 bytes"},
};

TEST_ROUNDS(a_bad_archive_is_refused_and_writes_nothing_outside, G_N_ELEMENTS(bad))
{
    const char *folder = scratch_folder();
    shell(folder, textf("mkdir to; " MAKE_INPUT "%s; rm -r Input", bad[_i].script));
    struct sc_error error;
    struct scratch *scratch = scratch_new(textf("%s/to", folder), &error);
    assert_refused(tarball_unpack(textf("%s/p", folder), "Input", scratch, ALWAYS_WANTED, &error),
                   bad[_i].code, bad[_i].message);
    scratch_free(scratch);
    ck_assert_str_eq(shell(folder, "find . -type f"), "./p\n");
}

TEST(unpacking_stops_when_it_is_not_wanted)
{
    const char *folder = scratch_folder();
    shell(folder, "mkdir Input; truncate -s 8M Input/zeros; tar -czf p Input");
    struct sc_error error;
    assert_refused(
        tarball_unpack(textf("%s/p", folder), "Input", NULL, wanted_for(&(int){3}), &error),
        SC_CODE_UNAVAILABLE, "no longer wanted");
}
