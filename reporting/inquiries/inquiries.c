#include "reporting/inquiries/inquiries.h"

#include "proto/client/message.h"
#include "proto/reports.h"
#include "proto/times.h"

enum { THREADS = 2, WAITING_MAX = 8, KEPT_MAX = 8, CURSOR_BYTES = 128 };

const struct sandbox_limits inquiry_limits = {SC_REPORT_INQUIRY_SECONDS * SC_SECOND, INT64_C(1)
                                                                                         << 30};

static const struct kind {
    const char *subject, *list_name;
    inquiry_function *function;
} kinds[] = {
    {SC_REPORT_SUBJECT_RESULTS_QUERY, "rows", query_results},
    {SC_REPORT_SUBJECT_RESULTS_DIFF, "changes", diff_results},
};

struct inquiries {
    struct reporting *reporting;
    GThreadPool *pool;
    int stopping;
    GMutex lock;
    GQueue kept; /* of spools, under the lock; the last to be read is first */
};

static void free_spool(void *spool)
{
    spool_free(spool);
}

static void keep(struct inquiries *inquiries, struct spool *spool)
{
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&inquiries->lock);
    g_queue_push_head(&inquiries->kept, spool);
    if (inquiries->kept.length > KEPT_MAX)
        spool_free(g_queue_pop_tail(&inquiries->kept));
}

static bool read_on(struct inquiries *inquiries, struct page *page)
{
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&inquiries->lock);
    for (GList *link = inquiries->kept.head; link; link = link->next) {
        if (spool_knows(link->data, page->cursor)) {
            g_queue_unlink(&inquiries->kept, link);
            g_queue_push_head_link(&inquiries->kept, link);
            return spool_read(link->data, page);
        }
    }
    return sc_fail(&page->request->error, SC_CODE_NOT_FOUND,
                   "cursor: its answer is no longer kept; ask again from the start");
}

static bool is_running(const void *context)
{
    const struct inquiries *inquiries = context;
    return !g_atomic_int_get(&inquiries->stopping);
}

static bool work_out(struct inquiries *inquiries, const struct kind *kind, struct page *page)
{
    struct request *request = page->request;
    const struct reporting *reporting = inquiries->reporting;
    g_autoptr(spool_t) spool = spool_new(reporting->store, &request->error);
    request->db = spool ? reporting_reader(reporting, &request->error) : NULL;
    struct inquiry inquiry = {reporting, request, {is_running, inquiries}, spool};
    bool answered = request->db && kind->function(&inquiry);
    db_close(g_steal_pointer(&request->db));
    if (!answered)
        return false;
    page->room = MAX(request_room(request), CURSOR_BYTES) - CURSOR_BYTES;
    if (!spool_read(spool, page))
        return false;
    if (spool_has_more(spool))
        keep(inquiries, g_steal_pointer(&spool));
    return true;
}

struct sending {
    struct service *service;
    natsMsg *reply;
};

static void send_reply(void *argument, struct db *db G_GNUC_UNUSED)
{
    struct sending *sending = argument;
    service_send(sending->service, g_steal_pointer(&sending->reply));
}

static void answer(void *message, void *context)
{
    struct inquiries *inquiries = context;
    struct service *service = inquiries->reporting->service;
    const struct kind *kind = kinds;
    while (!g_str_equal(kind->subject, natsMsg_GetSubject(message)))
        kind++;
    struct request request;
    request_open(&request, message, NULL, service_max_payload(service));
    struct page page = page_open_up_to(&request, kind->list_name, SC_REPORT_PAGE_ROWS_MAX,
                                       SC_REPORT_PAGE_ROWS_MAX);
    bool accepted = sc_reader_ok(&request.reader) &&
                    (page.cursor ? read_on(inquiries, &page) : work_out(inquiries, kind, &page));
    struct sending sending = {service, request_reply(&request, accepted)};
    if (!service_call(service, send_reply, &sending))
        sc_message_free(sending.reply);
    request_close(&request);
    sc_message_free(message);
}

static void hear(void *context, natsMsg *message)
{
    struct inquiries *inquiries = context;
    if (!natsMsg_GetReply(message))
        return;
    if (g_thread_pool_unprocessed(inquiries->pool) < WAITING_MAX) {
        natsMsg *copy = sc_message_new(natsMsg_GetSubject(message), natsMsg_GetReply(message),
                                       sc_message_body(message), NULL);
        g_thread_pool_push(inquiries->pool, copy, NULL);
        return;
    }
    struct request request;
    request_open(&request, message, NULL, 0);
    sc_error_set(&request.error, SC_CODE_UNAVAILABLE,
                 "%d queries and diffs are waiting already; ask again shortly", WAITING_MAX);
    service_send(inquiries->reporting->service, request_reply(&request, false));
    request_close(&request);
}

struct inquiries *inquiries_start(struct reporting *reporting)
{
    struct inquiries *inquiries = g_new0(struct inquiries, 1);
    inquiries->reporting = reporting;
    inquiries->pool = g_thread_pool_new(answer, inquiries, THREADS, true, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        service_listen(reporting->service, kinds[i].subject, hear, inquiries);
    return inquiries;
}

void inquiries_stop(struct inquiries *inquiries)
{
    if (!inquiries)
        return;
    g_atomic_int_set(&inquiries->stopping, true);
    g_thread_pool_free(inquiries->pool, false, true);
    g_queue_clear_full(&inquiries->kept, free_spool);
    g_mutex_clear(&inquiries->lock);
    g_free(inquiries);
}
