#include "jobs/mailbox.h"

void mailbox_deliver(struct mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    struct letter *letter = mailbox->first;
    mailbox->first = NULL;
    mailbox->end = &mailbox->first;
    pthread_mutex_unlock(&mailbox->lock);
    while (letter) {
        struct letter *next = letter->next;
        letter->open(letter);
        letter = next;
    }
}

static void on_bell(uv_async_t *bell)
{
    mailbox_deliver(OUTER(bell, struct mailbox, bell));
}

int mailbox_init(struct mailbox *mailbox, uv_loop_t *loop)
{
    *mailbox = (struct mailbox){.lock = PTHREAD_MUTEX_INITIALIZER, .end = &mailbox->first};
    return uv_async_init(loop, &mailbox->bell, on_bell);
}

void mailbox_post(struct mailbox *mailbox, struct letter *first, struct letter *last)
{
    last->next = NULL;
    pthread_mutex_lock(&mailbox->lock);
    *mailbox->end = first;
    mailbox->end = &last->next;
    pthread_mutex_unlock(&mailbox->lock);
    uv_async_send(&mailbox->bell);
}
