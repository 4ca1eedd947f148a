/* Runs that are started and awaited together. sc_await() is a group of one.
 *
 *     sc_group_start --> unanswered --> open --> ended --> sc_group_next
 *
 * Answers and notices move a member on as they come. Either can be lost, so a member that is
 * overdue is asked about, by a thread that waits in the group anyway. All is under the client's
 * lock, except for the sending and the asking. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/answer.h"
#include "proto/client/message.h"
#include "proto/client/run.h"
#include "proto/client/start.h"
#include "proto/client/watch.h"
#include "proto/names.h"
#include "proto/times.h"

enum { UNANSWERED_MAX = 1024, UNANSWERED_BYTES_MAX = 16 * 1024 * 1024 };

/* Each awaited run lengthens the pause, so together they ask at most 200 times a second. */
static const int64_t poll_pause_ns = SC_SECOND, poll_pause_per_run_ns = 5 * SC_MILLISECOND;

/* The engine reads a whole run to answer. So where answers are slow the pause grows, by so much at
 * most, until they take a tenth of the time. */
static const int64_t poll_rest_factor = 10, poll_rest_max_ns = 10 * SC_SECOND;

/* The engine has this long to answer a start, or a question however short the wait. */
static const int64_t patience_ns = SC_SECOND;

TAILQ_HEAD(members, member);

struct member {
    struct sc_watch watch;
    struct sc_group *group;
    void *context;

    struct members *place; /* NULL while it is being asked about */
    TAILQ_ENTRY(member) link;
    int64_t due_ns;
    bool urgent; /* there is reason to ask at once */

    struct sc_start_message *start; /* until it is answered */
    uint64_t number;                /* on the subject of that answer */

    const char *last_status; /* as the engine told it */
    struct sc_run *run;      /* once it is known to have ended */
    enum sc_status refusal;
    char *cause;
    char instance_id[];
};

struct sc_group {
    struct sc_client *client;
    pthread_cond_t changed;
    struct members unanswered, open, ended; /* the first two nearly in the order they are due */
    int64_t poll_took_ns; /* lately; it rises slowly, as one slow poll may only mean an outage */

    struct sc_inbox inbox;
    struct sc_listener answers; /* opened by the first start, which makes the window too */
    struct member **window;     /* the unanswered, by their numbers */
    uint64_t starts;
    size_t unanswered_bytes;
};

/* ---- Members ---- */

static void leave_place(struct member *member)
{
    if (member->place)
        TAILQ_REMOVE(member->place, member, link);
    member->place = NULL;
}

static void note_poll(struct sc_group *group, int64_t took_ns)
{
    int64_t most_ns = 2 * group->poll_took_ns + SC_MILLISECOND;
    group->poll_took_ns = sc_least(took_ns, most_ns);
}

static int64_t pause_before_poll(const struct sc_group *group)
{
    int64_t runs = (int64_t)group->client->watches.count;
    int64_t rest_ns = runs * group->poll_took_ns * poll_rest_factor;
    return poll_pause_ns + runs * poll_pause_per_run_ns + sc_least(rest_ns, poll_rest_max_ns);
}

/* Until its start is answered, a notice may be of another run that had the id before. */
static void take_place(struct member *member)
{
    struct sc_group *group = member->group;
    int64_t pause_ns = patience_ns;
    if (member->start) {
        member->place = &group->unanswered;
    } else if (member->run || member->refusal) {
        member->place = &group->ended;
    } else {
        member->place = &group->open;
        pause_ns = pause_before_poll(group);
    }
    bool hurried = member->urgent && member->place != &group->ended;
    member->due_ns = hurried ? 0 : sc_monotonic_ns() + pause_ns;
    if (hurried)
        TAILQ_INSERT_HEAD(member->place, member, link);
    else
        TAILQ_INSERT_TAIL(member->place, member, link);
    if (TAILQ_FIRST(member->place) == member)
        pthread_cond_broadcast(&group->changed);
}

static void move_on(struct member *member)
{
    if (!member->place || member->place == &member->group->ended)
        return;
    leave_place(member);
    take_place(member);
}

static struct member **place_in_window(const struct sc_group *group, uint64_t number)
{
    return &group->window[number % UNANSWERED_MAX];
}

static bool has_room(const struct sc_group *group)
{
    return !*place_in_window(group, group->starts) &&
           group->unanswered_bytes < UNANSWERED_BYTES_MAX;
}

static void discard_start(struct sc_start_message *start)
{
    if (start)
        sc_start_message_release(start);
    free(start);
}

static void close_start(struct member *member)
{
    struct sc_group *group = member->group;
    if (!has_room(group))
        pthread_cond_broadcast(&group->changed);
    *place_in_window(group, member->number) = NULL;
    group->unanswered_bytes -= member->start->body.length;
    discard_start(member->start);
    member->start = NULL;
}

static void refuse(struct member *member, enum sc_status status)
{
    member->refusal = status;
    member->cause = strdup(sc_last_error());
}

static void member_free(struct member *member)
{
    leave_place(member);
    sc_watch_end(member->group->client, &member->watch);
    discard_start(member->start);
    sc_run_free(member->run);
    free(member->cause);
    free(member);
}

/* ---- What comes by itself ---- */

static void take_notice(struct sc_watch *watch, struct sc_span notice)
{
    struct member *member = (struct member *)watch;
    if (!member->run)
        member->run = sc_run_from_notice(notice);
    member->urgent |= !member->run;
    if (!member->start)
        move_on(member);
}

static struct member *member_new(struct sc_group *group, const char *instance_id, void *context)
{
    size_t size = strlen(instance_id) + 1;
    struct member *member = malloc(sizeof *member + size);
    if (!member) {
        sc_status_set(SC_UNAVAILABLE, "out of memory");
        return NULL;
    }
    *member = (struct member){
        .watch = {.entry.id = member->instance_id, .noticed = take_notice},
        .group = group,
        .context = context,
    };
    memcpy(member->instance_id, instance_id, size);
    if (sc_watch_begin(group->client, &member->watch))
        return member;
    free(member);
    return NULL;
}

/* `answer` is read only for a success. A run that was there already may have ended long ago. */
static void take_answer(struct member *member, enum sc_status status, struct sc_span answer)
{
    close_start(member);
    if (status != SC_OK)
        refuse(member, status);
    else if (sc_member_is_true(answer, "duplicate"))
        member->urgent = true;
}

static void settle_start(struct sc_group *group, uint64_t number, enum sc_status status,
                         struct sc_span answer)
{
    pthread_mutex_lock(&group->client->lock);
    struct member *member = *place_in_window(group, number);
    if (member && member->number == number && member->place) {
        if (status == SC_UNAVAILABLE)
            member->urgent = true;
        else
            take_answer(member, status, answer);
        move_on(member);
    }
    pthread_mutex_unlock(&group->client->lock);
}

static void receive_answer(natsConnection *nats, natsSubscription *subscription, natsMsg *answer,
                           void *group)
{
    (void)nats, (void)subscription;
    uint64_t number = strtoull(strrchr(natsMsg_GetSubject(answer), '.') + 1, NULL, 10);
    struct sc_span body = sc_message_body(answer);
    struct sc_error error;
    enum sc_status status = sc_answer_check(&body, &error) ? SC_OK : sc_status_of(&error);
    settle_start(group, number, status, body);
    sc_message_free(answer);
}

/* ---- Asking about the overdue. Each is false if the engine did not answer in time. ---- */

static bool repeat_start(struct member *member, int64_t deadline_ns)
{
    struct sc_client *client = member->group->client;
    char *answer = NULL;
    pthread_mutex_unlock(&client->lock);
    enum sc_status status =
        sc_client_insist(client, &member->start->question, deadline_ns, &answer);
    pthread_mutex_lock(&client->lock);
    if (status != SC_TIMED_OUT)
        take_answer(member, status, sc_span_of(answer));
    free(answer);
    return status != SC_TIMED_OUT;
}

static bool look_up(struct member *member, int64_t deadline_ns)
{
    struct sc_client *client = member->group->client;
    struct sc_run *run;
    member->urgent = false;
    pthread_mutex_unlock(&client->lock);
    int64_t began_ns = sc_monotonic_ns();
    enum sc_status status = sc_run_fetch(client, member->instance_id, deadline_ns, &run);
    pthread_mutex_lock(&client->lock);
    if (run) {
        member->last_status = sc_run_status(run);
        note_poll(member->group, sc_monotonic_ns() - began_ns);
    }
    if (run && sc_run_has_ended(run) && !member->run)
        member->run = run;
    else
        sc_run_free(run);
    if (status == SC_TIMED_OUT)
        member->urgent = true;
    else if (status != SC_OK && !member->run)
        refuse(member, status);
    return status != SC_TIMED_OUT;
}

static struct member *first_due(const struct sc_group *group)
{
    struct member *unanswered = TAILQ_FIRST(&group->unanswered), *open = TAILQ_FIRST(&group->open);
    return !open || (unanswered && unanswered->due_ns <= open->due_ns) ? unanswered : open;
}

static bool ask_about(struct member *member, int64_t deadline_ns)
{
    if (deadline_ns < sc_monotonic_ns() + patience_ns)
        deadline_ns = sc_monotonic_ns() + patience_ns;
    leave_place(member);
    bool answered =
        member->start ? repeat_start(member, deadline_ns) : look_up(member, deadline_ns);
    take_place(member);
    return answered;
}

static enum sc_status time_out(const struct sc_group *group)
{
    const struct member *member = first_due(group);
    if (!member)
        return sc_status_set(SC_TIMED_OUT, "the group has no run to wait for");
    if (member->start)
        return sc_status_set(SC_TIMED_OUT, "the start of run \"%s\" has no answer yet",
                             member->instance_id);
    return sc_status_set(SC_TIMED_OUT, "run \"%s\" is still %s", member->instance_id,
                         member->last_status ? member->last_status : "open");
}

static enum sc_status tend_until(struct sc_group *group, bool (*holds)(const struct sc_group *),
                                 int64_t deadline_ns)
{
    while (!holds(group)) {
        struct member *member = first_due(group);
        int64_t due_ns = member ? member->due_ns : SC_FOR_EVER;
        bool answered = true;
        if (member && due_ns <= sc_monotonic_ns())
            answered = ask_about(member, deadline_ns);
        else
            sc_wait_until(&group->changed, &group->client->lock, sc_least(due_ns, deadline_ns));
        if (!holds(group) && sc_monotonic_ns() >= deadline_ns)
            return answered ? time_out(group) : SC_TIMED_OUT;
    }
    return SC_OK;
}

/* ---- The group ---- */

enum sc_status sc_group_open(struct sc_client *client, struct sc_group **group)
{
    struct sc_group *made = *group = malloc(sizeof *made);
    if (!made)
        return sc_status_set(SC_UNAVAILABLE, "out of memory");
    *made = (struct sc_group){
        .client = client,
        .inbox = sc_inbox_new(&client->inbox_prefix),
        .changed = PTHREAD_COND_INITIALIZER,
        .unanswered = TAILQ_HEAD_INITIALIZER(made->unanswered),
        .open = TAILQ_HEAD_INITIALIZER(made->open),
        .ended = TAILQ_HEAD_INITIALIZER(made->ended),
    };
    return SC_OK;
}

static bool listen_for_answers(struct sc_group *group)
{
    if (group->answers.subscription)
        return true;
    if (!group->window)
        group->window = calloc(UNANSWERED_MAX, sizeof(struct member *));
    if (!group->window) {
        sc_status_set(SC_UNAVAILABLE, "out of memory");
        return false;
    }
    char answers[SC_SUBJECT_BYTES_MAX + 1];
    snprintf(answers, sizeof answers, "%s.*", group->inbox.text);
    return sc_listener_open(&group->answers, group->client, answers, NULL, receive_answer, group);
}

/* Gives the start its number, and the message to send. The member may be gone once the lock is. */
static natsMsg *enter_window(struct member *member, struct sc_start_message *start)
{
    struct sc_group *group = member->group;
    member->start = start;
    member->number = group->starts++;
    *place_in_window(group, member->number) = member;
    group->unanswered_bytes += start->body.length;
    take_place(member);
    char reply[SC_SUBJECT_BYTES_MAX + 1];
    snprintf(reply, sizeof reply, "%s.%" PRIu64, group->inbox.text, member->number);
    return sc_message_new(start->question.subject, reply, start->question.body, start->headers);
}

/* Takes the start, if it succeeds. */
static enum sc_status launch(struct sc_group *group, struct sc_start_message *start,
                             const char *instance_id, void *context, int64_t deadline_ns)
{
    pthread_mutex_lock(&group->client->lock);
    enum sc_status status =
        listen_for_answers(group) ? tend_until(group, has_room, deadline_ns) : SC_UNAVAILABLE;
    struct member *member = status == SC_OK ? member_new(group, instance_id, context) : NULL;
    uint64_t number = group->starts;
    natsMsg *message = member ? enter_window(member, start) : NULL;
    pthread_mutex_unlock(&group->client->lock);
    if (!member)
        return status == SC_OK ? SC_UNAVAILABLE : status;
    /* The repeat finds out what is wrong. */
    if (sc_client_send(group->client, message) != NATS_OK)
        settle_start(group, number, SC_UNAVAILABLE, SC_NO_SPAN);
    return SC_OK;
}

enum sc_status sc_group_start(struct sc_group *group, const struct sc_start *start, void *context,
                              int64_t timeout_ms)
{
    struct sc_start_message *message = calloc(1, sizeof *message);
    if (!message)
        return sc_status_set(SC_UNAVAILABLE, "out of memory");
    struct sc_error error;
    enum sc_status status =
        sc_start_message_write(message, start, &error)
            ? launch(group, message, start->instance_id, context, sc_deadline_after(timeout_ms))
            : sc_status_of(&error);
    if (status != SC_OK)
        discard_start(message);
    return status;
}

enum sc_status sc_group_add(struct sc_group *group, const char *instance_id, void *context)
{
    const char *fault = instance_id ? sc_id_fault(instance_id) : "is required";
    if (fault)
        return sc_status_set(SC_INVALID, "instance_id: %s", fault);
    pthread_mutex_lock(&group->client->lock);
    struct member *member = member_new(group, instance_id, context);
    if (member) {
        member->urgent = true;
        take_place(member);
    }
    pthread_mutex_unlock(&group->client->lock);
    return member ? SC_OK : SC_UNAVAILABLE;
}

static bool has_an_end(const struct sc_group *group)
{
    return !TAILQ_EMPTY(&group->ended);
}

/* Frees the member. */
static enum sc_status hand_over(struct member *member, void **context, struct sc_run **run)
{
    enum sc_status status = member->refusal;
    if (context)
        *context = member->context;
    if (status == SC_OK) {
        *run = member->run;
        member->run = NULL;
    } else {
        sc_status_set(status, "%s", member->cause ? member->cause : "out of memory");
    }
    member_free(member);
    return status;
}

enum sc_status sc_group_next(struct sc_group *group, int64_t timeout_ms, void **context,
                             struct sc_run **run)
{
    *run = NULL;
    if (context)
        *context = NULL;
    pthread_mutex_lock(&group->client->lock);
    enum sc_status status = tend_until(group, has_an_end, sc_deadline_after(timeout_ms));
    if (status == SC_OK)
        status = hand_over(TAILQ_FIRST(&group->ended), context, run);
    pthread_mutex_unlock(&group->client->lock);
    return status;
}

static void free_members(struct members *members)
{
    for (struct member *member = TAILQ_FIRST(members), *next; member; member = next) {
        next = TAILQ_NEXT(member, link);
        member_free(member);
    }
}

void sc_group_close(struct sc_group *group)
{
    if (!group)
        return;
    sc_listener_close(&group->answers, group->client);
    pthread_mutex_lock(&group->client->lock);
    free_members(&group->unanswered);
    free_members(&group->open);
    free_members(&group->ended);
    pthread_mutex_unlock(&group->client->lock);
    free(group->window);
    free(group);
}

enum sc_status sc_await(struct sc_client *client, const char *instance_id, int64_t timeout_ms,
                        struct sc_run **run)
{
    *run = NULL;
    struct sc_group *group;
    enum sc_status status = sc_group_open(client, &group);
    if (status == SC_OK)
        status = sc_group_add(group, instance_id, NULL);
    if (status == SC_OK)
        status = sc_group_next(group, timeout_ms, NULL, run);
    sc_group_close(group);
    return status;
}
