/* What is particular to a store in S3: its settings, its faults and its local copies. */
#include "reporting/artifacts/s3/credentials.h"
#include "reporting/artifacts/s3/upload.h"
#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/artifacts/relay.h"

#define ERROR(code)                                                                                \
    "<?xml version=\"1.0\"?>\n<Error><Code>" code "</Code><Message>so &amp; so</Message></Error>"
#define OBJECT_GET "^GET [^?]*$"

/* Text in which no stretch is like another. */
static const char *counted(size_t bytes)
{
    GString *text = g_string_sized_new(bytes + 4096);
    for (size_t i = 0; text->len < bytes; i++)
        g_string_append_printf(text, "%1000zu\n", i);
    return keep(g_string_free(g_string_truncate(text, bytes), false));
}

static void assert_fetched_elsewhere(const struct s3_settings *s3, const char *key,
                                     const char *content)
{
    g_autoptr(store_t) other = open_store_on(scratch_folder(), s3);
    ck_assert(g_str_equal(fetched(other, key), content));
}

/* ---- Settings and credentials ---- */

TEST(a_bucket_needs_a_plain_name_and_an_endpoint_that_is_stated)
{
    static const struct {
        const char *bucket, *endpoint, *fault;
    } rows[] = {
        {"risk", NULL, "needs an s3-endpoint"},
        {NULL, "http://s3.invalid", "need an s3-bucket"},
        {"risk", "s3.invalid", "https://HOST"},
        {"risk", "https://me:hush@s3.invalid", "no user"},
        {"risk", "https://s3.invalid/risk", "bucket or path"},
        {"risk/../other", "https://s3.invalid", "s3-bucket must"},
        {"risk/a b", "https://s3.invalid", "s3-bucket must"},
        {"risk?acl", "https://s3.invalid", "s3-bucket must"},
        {"risk\n", "https://s3.invalid", "s3-bucket must"},
        {"zürich", "https://s3.invalid", "s3-bucket must"},
    };
    struct sc_error error;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct s3_settings settings = {rows[i].bucket, .endpoint = rows[i].endpoint};
        assert_refused(s3_settings_check(&settings, &error), SC_CODE_INVALID, rows[i].fault);
        ck_assert_ptr_null(strstr(error.message, "hush"));
    }
    struct s3_settings good = {"s3://risk.eu/a/b_c/", .endpoint = "http://[::1]:9000/"};
    assert_went(s3_settings_check(&good, &error));
}

static const char *credentials_in(const char *file)
{
    g_auto(credentials_t) found = {0};
    struct sc_error error;
    if (!credentials_find(&found, file, &error))
        return textf("%s", error.message);
    return textf("%s %s %s", found.key_id, found.secret, found.token ? found.token : "-");
}

static const char *file_with(const char *text)
{
    return write_file(textf("%s/credentials", scratch_folder()), text);
}

TEST(a_file_of_credentials_is_read_as_people_save_it_and_never_quoted)
{
    static const char *const alike[] = {
        "[default]\naws_access_key_id = ID\naws_secret_access_key = hush/+=\n",
        ("\uFEFF; ours\r\n[other]\r\naws_session_token=no\r\n [ default ] \r\n"
         "  AWS_ACCESS_KEY_ID\t=ID  # renewed\r\naws_secret_access_key: hush/+= "),
        "export AWS_ACCESS_KEY_ID=\"ID\"\nexport AWS_SECRET_ACCESS_KEY='hush/+='\n",
    };
    g_unsetenv("AWS_PROFILE");
    for (size_t i = 0; i < G_N_ELEMENTS(alike); i++)
        ck_assert_str_eq(credentials_in(file_with(alike[i])), "ID hush/+= -");
    static const char *const bad[][2] = {
        {"Access key ID,Secret access key\nID,hush\n", "needs the lines"},
        {"aws_access_key_id = ID\naws_secret_access_key = hush hush\n", "have a blank"},
        {"aws_access_key_id = ID\naws_secret_access_key = hush\xff\n", "not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        const char *told = credentials_in(file_with(bad[i][0]));
        assert_contains(told, bad[i][1]);
        ck_assert_ptr_null(strstr(told, "hush"));
    }
}

TEST(a_named_file_comes_before_the_environment_and_that_before_the_usual_file)
{
    const char *file = file_with("[default]\naws_access_key_id=A\naws_secret_access_key=a\n"
                                 "[risk]\naws_access_key_id=B\naws_secret_access_key=b\n"
                                 "aws_session_token=t\n");
    minio_set_environment();
    g_setenv("AWS_SHARED_CREDENTIALS_FILE", file, true);
    ck_assert_str_eq(credentials_in(file), "A a -");
    ck_assert_str_eq(credentials_in(NULL), S3_KEY_ID " " S3_SECRET " -");
    g_unsetenv("AWS_ACCESS_KEY_ID");
    assert_contains(credentials_in(NULL), "only one of");
    g_unsetenv("AWS_SECRET_ACCESS_KEY");
    g_setenv("AWS_PROFILE", "risk", true);
    ck_assert_str_eq(credentials_in(NULL), "B b t");
}

S3_TEST(refused_keys_are_told_and_renewed_ones_need_no_restart)
{
    struct s3_settings s3 = new_s3_settings();
    s3.credentials_file = file_with("aws_access_key_id=" S3_KEY_ID "\naws_secret_access_key=old");
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    struct sc_error error;
    assert_refused(artifact_store_check(store, &error), SC_CODE_UNAVAILABLE,
                   "HTTP 403, SignatureDoesNotMatch");
    write_file(s3.credentials_file,
               "aws_access_key_id=" S3_KEY_ID "\naws_secret_access_key=" S3_SECRET);
    assert_went(artifact_store_check(store, &error));
}

S3_TEST(a_missing_bucket_is_not_taken_for_a_missing_artifact)
{
    struct s3_settings s3 = new_s3_settings();
    s3.bucket = "nowhere";
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    struct sc_error error;
    assert_refused(artifact_fetch(store, DIGEST_OF_ABC, ALWAYS_WANTED, &error), SC_CODE_UNAVAILABLE,
                   "NoSuchBucket");
}

/* ---- Faults ---- */

static const struct mishap passing[] = {
    {"^PUT", ANSWERS_ITSELF, "503 Slow Down", ERROR("SlowDown")},
    {"^PUT", ANSWERS_ITSELF, "400 Bad Request", ERROR("RequestTimeout")},
    {"^PUT", .harm = LOSES_REPLY},
    {"^PUT", .harm = GARBLES_REQUEST},
    {OBJECT_GET, ANSWERS_ITSELF, "502 Bad Gateway", "<html>a proxy's page</html>"},
    {OBJECT_GET, ANSWERS_ITSELF, "404 Not Found", ERROR("NoSuchKey")},
    {OBJECT_GET, .harm = CUTS_REPLY},
    {OBJECT_GET, .harm = GARBLES_REPLY},
};

TEST_ROUNDS(a_fault_that_passes_is_ridden_out, with_s3(G_N_ELEMENTS(passing)))
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    const char *content = counted(100000);
    relay_harm(passing[_i], 1);
    assert_fetched_elsewhere(&s3, stored_key(store, content), content);
    ck_assert_int_eq(relay_harmed(), 1);
    ck_assert_int_eq(count_objects(&s3, "artifacts/"), 1);
}

static const struct {
    struct mishap mishap;
    const char *cause;
} lasting[] = {
    {{"", ANSWERS_ITSELF, "503 Slow Down", ERROR("SlowDown")}, "HTTP 503, SlowDown: so & so"},
    {{"", ANSWERS_ITSELF, "200 OK", "<html>Please log in</html>"}, "HTTP 200, not from S3"},
    {{"", ANSWERS_ITSELF, "404 Not Found", "no such page"}, "HTTP 404, not from S3"},
    {{"", .harm = STAYS_SILENT}, "no answer for 250ms"},
};

TEST_ROUNDS(a_fault_that_lasts_is_unavailable_with_its_cause, with_s3(G_N_ELEMENTS(lasting)))
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    s3.patience_ns = (lasting[_i].mishap.harm == STAYS_SILENT ? 250 : 600) * SC_MILLISECOND;
    const char *data = scratch_folder();
    g_autoptr(store_t) store = open_store_on(data, &s3);
    struct sc_error error;
    relay_harm(lasting[_i].mishap, -1);
    assert_refused(artifact_fetch(store, DIGEST_OF_ABC, ALWAYS_WANTED, &error), SC_CODE_UNAVAILABLE,
                   lasting[_i].cause);
    assert_refused(put_text(store, "abc", ALWAYS_WANTED, &(struct artifact){0}, &error),
                   SC_CODE_UNAVAILABLE, lasting[_i].cause);
    ck_assert_int_eq(count_entries(data, "copies") + count_entries(data, "scratch"), 0);
}

static bool until_harmed(const void *unused G_GNUC_UNUSED)
{
    return relay_harmed() == 0;
}

S3_TEST(a_wait_ends_when_the_work_is_not_wanted)
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    struct sc_error error;
    relay_harm((struct mishap){"", .harm = STAYS_SILENT}, -1);
    assert_refused(
        put_text(store, "abc", (struct wanted){until_harmed, NULL}, &(struct artifact){0}, &error),
        SC_CODE_UNAVAILABLE, "no longer wanted");
}

/* ---- Large files, and many ---- */

static const struct mishap in_parts[] = {
    {"partNumber=2&", .harm = GARBLES_REQUEST},
    {"^POST .*uploadId", .harm = LOSES_REPLY},
    {"^POST .*uploadId", ANSWERS_ITSELF, "200 OK", "  \n" ERROR("InternalError")},
};

TEST_ROUNDS(a_large_file_goes_in_parts_through_faults, with_s3(G_N_ELEMENTS(in_parts)))
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    const char *content = counted(S3_PART_BYTES_MIN + 50000);
    relay_harm(in_parts[_i], 1);
    assert_fetched_elsewhere(&s3, stored_key(store, content), content);
    ck_assert_int_eq(relay_harmed(), 1);
}

S3_TEST(an_upload_that_is_refused_halfway_leaves_no_parts)
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    struct sc_error error;
    relay_harm((struct mishap){"partNumber=2&", ANSWERS_ITSELF, "403 No", ERROR("ExpiredToken")},
               1);
    assert_refused(put_text(store, counted(S3_PART_BYTES_MIN + 1), ALWAYS_WANTED,
                            &(struct artifact){0}, &error),
                   SC_CODE_UNAVAILABLE, "ExpiredToken");
    struct s3 *client = s3_open(&s3, NULL);
    g_auto(s3_reply_t) reply = {0};
    const struct s3_request uploads = {
        "GET", .query = "uploads=", .document = "ListMultipartUploadsResult"};
    assert_went(
        s3_ask(client, &uploads, (struct s3_effort){.patience_ns = PATIENCE_NS}, &reply, &error));
    s3_close(client);
    ck_assert_pstr_eq(s3_reply_text(&reply, "UploadId", 0), NULL);
}

S3_TEST(a_walk_goes_over_every_page_and_passes_by_what_is_no_artifact)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    enum { COUNT = S3_PAGE_NAMES_MAX + 2 };
    for (int i = 0; i < COUNT; i++)
        set_object(&s3, textf("artifacts/%064d/%019d-00000000", i, i), "");
    set_object(&s3, "artifacts/notes.txt", "somebody's");
    set_object(&s3, "artifacts/" DIGEST_OF_ABC "/notes.txt", "somebody's");
    struct sc_error error;
    g_autoptr(artifact_walk_t) walk = artifact_walk(store, ALWAYS_WANTED, &error);
    int64_t seen = 0;
    for (struct artifact_entry entry; artifact_next(walk, &entry); seen++)
        ck_assert(entry.put_at_ns == seen && artifact_discard(walk, &entry));
    assert_went(artifact_walk_finish(walk, &error));
    ck_assert_int_eq(seen, COUNT);
    ck_assert_int_eq(count_objects(&s3, "artifacts/"), 2);
}

/* ---- The data folder ---- */

S3_TEST(a_copy_serves_in_an_outage_and_a_damaged_one_is_fetched_again)
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    const char *data = scratch_folder();
    g_autoptr(store_t) store = open_store_on(data, &s3);
    stored_key(store, "abc");
    write_file(textf("%s/copies/" DIGEST_OF_ABC, data), "abd");
    ck_assert_str_eq(fetched(store, DIGEST_OF_ABC), "abc");
    relay_harm((struct mishap){"", .harm = STAYS_SILENT}, -1);
    ck_assert_str_eq(fetched(store, DIGEST_OF_ABC), "abc");
    ck_assert_int_eq(relay_harmed(), 0);
}

S3_TEST(a_good_copy_of_a_damaged_object_does_not_stand_in_for_a_put)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(store_t) store = open_store_on(scratch_folder(), &s3);
    stored_key(store, "abc");
    ck_assert(artifact_is_kept(store, DIGEST_OF_ABC, ALWAYS_WANTED));
    set_object(&s3, objects_in(&s3, "artifacts/")[0], "abd");
    ck_assert(!artifact_is_kept(store, DIGEST_OF_ABC, ALWAYS_WANTED));
    ck_assert_str_eq(fetched(store, DIGEST_OF_ABC), "abc");
    stored_key(store, "abc");
    assert_fetched_elsewhere(&s3, DIGEST_OF_ABC, "abc");
}

TEST(the_idlest_copies_go_when_past_the_budget_but_none_that_is_in_use)
{
    struct s3_settings s3 = {"unused", "http://s3.invalid", .cache_mib = 5};
    const char *data = scratch_folder();
    const char *add =
        "add() { f=$(printf copies/%064d $1); truncate -s $2 $f; touch -a -d \"$3 ago\" $f; }";
    const char *list = "ls copies | cut -c64 | tr -d '\\n'";
    shell(data, textf("mkdir copies; %s; add 1 1 '25 hours'; add 2 2M '2 hours'; add 3 2M '1 hour'",
                      add));
    artifact_store_close(open_store_on(data, &s3));
    ck_assert_str_eq(shell(data, list), "23");
    shell(data, textf("%s; add 4 2M '5 minutes'", add));
    artifact_store_close(open_store_on(data, &s3));
    ck_assert_str_eq(shell(data, list), "34");
    shell(data, textf("%s; add 5 9M '5 minutes'", add));
    artifact_store_close(open_store_on(data, &s3));
    ck_assert_str_eq(shell(data, list), "45");
}

S3_TEST(what_the_folder_held_moves_to_the_bucket_but_for_a_damaged_file)
{
    struct s3_settings s3 = new_s3_settings();
    const char *data = scratch_folder();
    g_autoptr(store_t) before = open_store(data);
    const char *first = stored_key(before, "first"), *second = stored_key(before, "second");
    write_file(textf("%s/artifacts/" DIGEST_OF_ABC, data), "abd");

    g_autoptr(store_t) store = open_store_on(data, &s3);
    ck_assert_str_eq(fetched(store, first), "first");
    assert_fetched_elsewhere(&s3, first, "first");
    struct sc_error error;
    int64_t moved = 0;
    assert_refused(artifact_move_to_bucket(store, ALWAYS_WANTED, &moved, &error), SC_CODE_INVALID,
                   DIGEST_OF_ABC " is damaged");
    ck_assert_int_eq(moved, 1);
    assert_fetched_elsewhere(&s3, second, "second");
    ck_assert_str_eq(shell(data, "ls artifacts"), DIGEST_OF_ABC "\n");
}

S3_TEST(two_data_folders_on_one_prefix_remove_nothing_of_each_other)
{
    struct s3_settings s3 = new_s3_settings();
    struct sc_error error;
    const char *data = scratch_folder();
    g_autoptr(store_t) first = open_store_on(data, &s3);
    g_autoptr(store_t) second = open_store_on(scratch_folder(), &s3);
    g_autoptr(store_t) restarted = open_store_on(data, &s3);
    artifact_walk_free(artifact_walk(first, ALWAYS_WANTED, &error));
    artifact_walk_free(artifact_walk(restarted, ALWAYS_WANTED, &error));
    const char *enrolled = objects_in(&s3, "users/")[0];
    assert_refused(artifact_walk(second, ALWAYS_WANTED, &error), SC_CODE_CONFLICT, enrolled);
    assert_refused(artifact_walk(first, ALWAYS_WANTED, &error), SC_CODE_CONFLICT, "another data");
    set_object(&s3, enrolled, NULL);
    g_autoptr(artifact_walk_t) walk = artifact_walk(second, ALWAYS_WANTED, &error);
    assert_went(walk);
}
