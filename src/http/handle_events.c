/* GET /v1/jobs/{id}/events: server-sent events. A plan or a bound that is still unsent gives way
 * to the next, so a slow reader costs little memory and never holds up the solver. */
#include "http/handlers.h"

#include <stdlib.h>
#include <string.h>

#include "http/admission.h"
#include "http/calling.h"

enum { HEARTBEAT_MS = 15000 };

struct frame {
    TAILQ_ENTRY(frame) link;
    enum jobs_event event;
    size_t length;
    size_t sent;
    char text[];
};

struct stream {
    TAILQ_HEAD(, frame) frames;
    struct http_server *server; /* Frames count towards its buffered_bytes. */
    uint64_t quiet_since_ms;
};

static const char *const openings[] = {
    [JOBS_EVENT_STATE] = "event: state\ndata: ",
    [JOBS_EVENT_PLAN] = "event: plan\ndata: ",
    [JOBS_EVENT_BOUND] = "event: bound\ndata: ",
};

static void drop_frame(struct stream *stream, struct frame *frame)
{
    TAILQ_REMOVE(&stream->frames, frame, link);
    stream->server->buffered_bytes -= frame->length;
    free(frame);
}

static void release_stream(struct request *request)
{
    struct stream *stream = request->state;
    for (struct frame *frame = TAILQ_FIRST(&stream->frames), *next; frame; frame = next) {
        next = TAILQ_NEXT(frame, link);
        stream->server->buffered_bytes -= frame->length;
        free(frame);
    }
}

static void drop_superseded(struct stream *stream, enum jobs_event event)
{
    struct frame *frame = TAILQ_FIRST(&stream->frames);
    while (frame && (frame->event != event || frame->sent > 0))
        frame = TAILQ_NEXT(frame, link);
    if (frame && event != JOBS_EVENT_STATE)
        drop_frame(stream, frame);
}

static bool add_frame(struct request *request, enum jobs_event event, const char *opening,
                      const char *data, size_t length)
{
    struct stream *stream = request->state;
    size_t total = strlen(opening) + length + 2;
    if (!admission_has_room(stream->server, total, total))
        return event != JOBS_EVENT_STATE; /* Only a state may not be skipped. */
    struct frame *frame = data ? malloc(sizeof *frame + total + 1) : NULL;
    if (!frame)
        return false;
    *frame = (struct frame){.event = event, .length = total};
    stpcpy(mempcpy(stpcpy(frame->text, opening), data, length), "\n\n");
    drop_superseded(stream, event);
    TAILQ_INSERT_TAIL(&stream->frames, frame, link);
    stream->server->buffered_bytes += total;
    stream->quiet_since_ms = uv_now(request->server->loop);
    return true;
}

static bool add_event(struct request *request, const struct jobs_answer *answer)
{
    const char *opening = openings[answer->event];
    if (answer->event != JOBS_EVENT_STATE)
        return add_frame(request, answer->event, opening, answer->text, answer->length);
    struct writer out = {0};
    write_job(&out, answer->job);
    struct codec_text job = writer_finish(&out);
    bool added = add_frame(request, answer->event, opening, job.data, job.length);
    codec_text_release(&job);
    return added;
}

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    struct request *request = context;
    struct stream *stream = request->state;
    struct frame *frame = TAILQ_FIRST(&stream->frames);
    if (!frame && !request->call)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!frame) {
        /* Returning 0 without suspending would spin. */
        request_suspend(request);
        return 0;
    }
    if (size > frame->length - frame->sent)
        size = frame->length - frame->sent;
    memcpy(buffer, frame->text + frame->sent, size);
    frame->sent += size;
    if (frame->sent == frame->length)
        drop_frame(stream, frame);
    return (ssize_t)size;
}

/* Keeps proxies from closing a quiet stream, and shows up a client that vanished. */
static void beat(struct request *request)
{
    const struct stream *stream = request->state;
    if (TAILQ_EMPTY(&stream->frames) &&
        uv_now(request->server->loop) >= stream->quiet_since_ms + HEARTBEAT_MS &&
        add_frame(request, JOBS_EVENT_STATE, ":", "", 0))
        request_resume(request);
}

static void on_event(void *context, const struct jobs_answer *answer)
{
    struct request *request = context;
    if (!request->reply.stream) {
        if (!calling_succeeded(request, answer))
            return;
        /* A stream that ended before its first event would not say why. */
        if (!admit_bytes(request, answer->job->result_length, answer->job->result_length)) {
            request_drop_call(request);
            request_resume(request);
            return;
        }
        request->reply.stream = read_stream;
        request->reply.stream_context = request;
        request->tick = beat;
        reply_add_header(&request->reply, "Content-Type", "text/event-stream");
        reply_add_header(&request->reply, "Cache-Control", "no-store");
        reply_add_header(&request->reply, "X-Accel-Buffering", "no");
    }
    if (answer->last)
        request->call = NULL;
    /* Sooner than leave out an event, end the stream: the client then connects again. */
    if (answer->status == JOBS_OK && !add_event(request, answer))
        request_drop_call(request);
    request_send(request, MHD_HTTP_OK);
}

void handle_events(struct request *request)
{
    struct stream *stream = request_new_state(request, sizeof *stream, release_stream);
    if (!stream)
        return;
    TAILQ_INIT(&stream->frames);
    stream->server = request->server;
    struct jobs_caller caller = caller_of(request, on_event);
    calling_await(request, jobs_subscribe(request->server->jobs, &caller, request->job_id));
}
