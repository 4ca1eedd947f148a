#include "engine/runtime/mailbox.h"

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

bool mailbox_post(struct mailbox *mailbox, struct letter letter)
{
    struct envelope *envelope = g_new(struct envelope, 1);
    *envelope = (struct envelope){
        .link.data = envelope,
        .letter = letter,
        .bytes = letter.message ? (size_t)natsMsg_GetDataLength(letter.message) : 0,
    };
    g_mutex_lock(&mailbox->lock);
    bool taken = !mailbox->closed && (!letter.allowance || has_room(letter.allowance));
    bool was_empty = mailbox->letters.length == 0;
    if (taken && letter.allowance) {
        letter.allowance->messages++;
        letter.allowance->bytes += envelope->bytes;
    }
    if (taken)
        g_queue_push_tail_link(&mailbox->letters, &envelope->link);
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
    while (!mailbox->closed && mailbox->letters.length == 0 &&
           g_cond_wait_until(&mailbox->arrived, &mailbox->lock, until_ns / 1000 + 1))
        continue;
    bool open = !mailbox->closed;
    g_mutex_unlock(&mailbox->lock);
    return open;
}

static struct envelope *take(struct mailbox *mailbox)
{
    g_mutex_lock(&mailbox->lock);
    GList *link = g_queue_pop_head_link(&mailbox->letters);
    struct envelope *envelope = link ? link->data : NULL;
    if (envelope && envelope->letter.allowance) {
        envelope->letter.allowance->messages--;
        envelope->letter.allowance->bytes -= envelope->bytes;
    }
    g_mutex_unlock(&mailbox->lock);
    return envelope;
}

static void discard(struct envelope *envelope)
{
    natsMsg_Destroy(envelope->letter.message);
    g_free(envelope);
}

void mailbox_deliver(struct mailbox *mailbox, size_t count)
{
    for (struct envelope *envelope; count > 0 && (envelope = take(mailbox)); count--) {
        envelope->letter.deliver(envelope->letter.addressee, envelope->letter.message);
        discard(envelope);
    }
}

void mailbox_close(struct mailbox *mailbox)
{
    g_mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    g_cond_signal(&mailbox->arrived);
    g_mutex_unlock(&mailbox->lock);
    for (struct envelope *envelope; (envelope = take(mailbox));)
        discard(envelope);
}
