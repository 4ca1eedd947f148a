#include "proto/client/servers.h"
#include "proto/names.h"
#include "proto/random.h"
#include "tests/support/process.h"

static void assert_judged(sc_text_check *check, const char *const *good, const char *const *bad)
{
    for (; *good; good++)
        ck_assert_msg(!check(*good), "refused \"%s\"", *good);
    for (; *bad; bad++)
        ck_assert_msg(check(*bad), "took \"%s\"", *bad);
}

static const char *letters(size_t count)
{
    return keep(g_strnfill(count, 'x'));
}

TEST(a_name_is_up_to_64_plain_characters)
{
    assert_judged(sc_name_fault, ARGS("a", "Order_2-b", letters(64)),
                  ARGS("", "a.b", "a b", "é", letters(65)));
}

TEST(an_id_is_any_text_that_a_header_carries_unchanged)
{
    assert_judged(sc_id_fault, ARGS("a b", "é/*>\"", letters(200)),
                  ARGS("", " a", "a ", "a\r\nb", "a\x7f", "a\xc2\x9b", "\xff", letters(201)));
}

TEST(a_subject_cannot_carry_protocol_or_reach_the_engine)
{
    assert_judged(sc_command_subject_fault, ARGS("a", "stock.reserve", "workflow.v2.x", "a.$b"),
                  ARGS("", "a b", "a\r\nPUB b 0", "a.*", "a.>", ".a", "a.", "a..b", letters(256),
                       "workflow.v1.start", "_INBOX.a", "$JS.API.INFO"));
}

TEST(the_server_cannot_be_told_to_send_to_any_of_its_roles)
{
    assert_judged(sc_outbound_subject_fault, ARGS("desk.ready", "alerts.desk", "chat.v1.presence"),
                  ARGS("workflow.v1.instances.cancel", "scheduler.v1.jobs.remove",
                       "reporting.v1.report.fail", "compute.v1.submit", "alerts.v1.rules.remove",
                       "alerts.v1.presence"));
}

TEST(a_url_is_shown_without_its_secret)
{
    ck_assert_str_eq(textf("%s", sc_public_url("nats://me:p@ss@host:4222").text),
                     "nats://host:4222");
    ck_assert_str_eq(textf("%s", sc_public_url("token@host").text), "host");
    ck_assert_str_eq(textf("%s", sc_public_url("nats://host").text), "nats://host");
}

TEST(random_text_fills_its_buffer_and_uses_every_digit)
{
    char text[4096], other[sizeof text];
    sc_random_hex(text, sizeof text);
    sc_random_hex(other, sizeof other);
    ck_assert_uint_eq(strspn(text, "0123456789abcdef"), sizeof text - 1);
    ck_assert_uint_eq(strspn("0123456789abcdef", text), 16);
    ck_assert_str_ne(text, other);
}
