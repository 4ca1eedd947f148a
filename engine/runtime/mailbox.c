#include "engine/runtime/mailbox.h"

#include "proto/client/message.h"

struct envelope {
    GList link;
    struct letter letter;
    size_t bytes;
};

static bool has_room(const struct allowance *allowance)
{
    return allowance->messages < MAILBOX_ROUTE_MESSAGES_MAX &&
           allowance->bytes < MAILBOX_ROUTE_BYTES_MAX;
}

static bool is_empty(const struct mailbox *mailbox)
{
    return mailbox->letters.length == 0 && mailbox->overtaking.length == 0;
}

static GQueue *queue_for(struct mailbox *mailbox, struct letter letter)
{
    if (!letter.is_urgent)
        return &mailbox->letters;
    if (mailbox->overtaking.length == 0 && mailbox->letters.length < MAILBOX_BACKLOG_LETTERS) {
        mailbox->urgent_in_line++;
        return &mailbox->letters;
    }
    for (GList *link = mailbox->letters.head, *next; mailbox->urgent_in_line > 0; link = next) {
        next = link->next;
        if (((const struct envelope *)link->data)->letter.is_urgent) {
            g_queue_unlink(&mailbox->letters, link);
            g_queue_push_tail_link(&mailbox->overtaking, link);
            mailbox->urgent_in_line--;
        }
    }
    return &mailbox->overtaking;
}

bool mailbox_post(struct mailbox *mailbox, struct letter letter)
{
    struct envelope *envelope = g_new(struct envelope, 1);
    *envelope = (struct envelope){
        .link.data = envelope,
        .letter = letter,
        .bytes = letter.message ? sc_received_bytes(letter.message) : 0,
    };
    g_mutex_lock(&mailbox->lock);
    bool taken = !mailbox->closed && (!letter.allowance || has_room(letter.allowance));
    bool was_empty = is_empty(mailbox);
    if (taken && letter.allowance) {
        letter.allowance->messages++;
        letter.allowance->bytes += envelope->bytes;
    }
    if (taken)
        g_queue_push_tail_link(queue_for(mailbox, letter), &envelope->link);
    g_mutex_unlock(&mailbox->lock);
    if (!taken)
        g_free(envelope);
    else if (was_empty)
        g_cond_signal(&mailbox->arrived);
    return taken;
}

bool mailbox_wait(struct mailbox *mailbox, int64_t until_ns)
{
    g_mutex_lock(&mailbox->lock);
    while (!mailbox->closed && is_empty(mailbox) &&
           g_cond_wait_until(&mailbox->arrived, &mailbox->lock, until_ns / 1000 + 1))
        continue;
    bool open = !mailbox->closed;
    g_mutex_unlock(&mailbox->lock);
    return open;
}

static struct envelope *take(struct mailbox *mailbox, GQueue *queue)
{
    g_mutex_lock(&mailbox->lock);
    GList *link = g_queue_pop_head_link(queue);
    struct envelope *envelope = link ? link->data : NULL;
    if (envelope && envelope->letter.is_urgent && queue == &mailbox->letters)
        mailbox->urgent_in_line--;
    if (envelope && envelope->letter.allowance) {
        envelope->letter.allowance->messages--;
        envelope->letter.allowance->bytes -= envelope->bytes;
    }
    g_mutex_unlock(&mailbox->lock);
    return envelope;
}

static void discard(struct envelope *envelope)
{
    sc_message_free(envelope->letter.message);
    g_free(envelope);
}

static size_t deliver_from(struct mailbox *mailbox, GQueue *queue, size_t count)
{
    size_t done = 0;
    for (struct envelope *envelope; done < count && (envelope = take(mailbox, queue)); done++) {
        envelope->letter.deliver(envelope->letter.addressee, envelope->letter.message);
        discard(envelope);
    }
    return done;
}

void mailbox_deliver(struct mailbox *mailbox, size_t count)
{
    count -= deliver_from(mailbox, &mailbox->overtaking, (count + 1) / 2);
    deliver_from(mailbox, &mailbox->letters, count);
}

void mailbox_close(struct mailbox *mailbox)
{
    g_mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    g_cond_signal(&mailbox->arrived);
    g_mutex_unlock(&mailbox->lock);
    for (struct envelope *envelope; (envelope = take(mailbox, &mailbox->letters)) ||
                                    (envelope = take(mailbox, &mailbox->overtaking));)
        discard(envelope);
}
