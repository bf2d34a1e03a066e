/* How the other threads reach the loop: letters, opened there in the order they were posted. */
#ifndef JOBS_MAILBOX_H
#define JOBS_MAILBOX_H

#include <pthread.h>
#include <stddef.h>
#include <uv.h>

/* The struct of which `pointer` is the `member`. */
#define OUTER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* Lives inside whatever it is about, so posting cannot fail. */
struct letter {
    struct letter *next;
    void (*open)(struct letter *letter);
};

struct mailbox {
    uv_async_t bell;
    pthread_mutex_t lock;
    struct letter *first;
    struct letter **end;
};

/* 0, or libuv's error. Close `bell` when no thread will post again. */
int mailbox_init(struct mailbox *mailbox, uv_loop_t *loop);
/* From any thread. `first` may be a chain of letters that ends at `last`. */
void mailbox_post(struct mailbox *mailbox, struct letter *first, struct letter *last);
void mailbox_deliver(struct mailbox *mailbox);

#endif
