#include "capture/layer/contents.h"

#include "capture/layer/poll.h"
#include "capture/wire.h"

#include <pthread.h>
#include <stdlib.h>

/* Each transfer looks through the list, so it is kept short. */
#define MAX_LISTED 1024

/* Host memory that a command will fill. */
struct Arrival {
  TAILQ_ENTRY(Arrival) link;
  gboolean is_listed; /* until it is known to have arrived */
  gboolean is_wanted; /* it is a read, and its memory is sure to hold its bytes once it has ended */
  gboolean in_order, is_heap;
  guint32 queue;
  guint64 id;
  HostBox box;
  _Atomic guint64 content;
};

/* It is held while an arrival is hashed, so that no thread can tell the program meanwhile that the read has ended. */
static pthread_mutex_t hashing = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Arrival) arrivals = TAILQ_HEAD_INITIALIZER(arrivals);
static guint listed;
/* `overflow` stands for each of the `unlisted` arrivals, for which there was no room. They may fill any memory. */
static Arrival overflow;
static guint unlisted;
static _Atomic int gates;
static _Atomic gboolean kernels_write_heap;

static _Thread_local struct {
  TraceRecord record; /* its `begin` is 0 while there is nothing to log */
  gboolean is_held;
} thread_work;

gboolean contents_are_wanted(void) {
  static _Atomic int answer = -1;
  if (answer < 0)
    answer = getenv(WIRE_CONTENTS_VARIABLE) != NULL;
  return answer;
}

void contents_forget(void) {
  pthread_mutex_init(&hashing, NULL);
  TAILQ_INIT(&arrivals);
  listed = unlisted = 0;
}

void contents_count_gates(int change) {
  gates += change;
}

void contents_distrust_heap(void) {
  kernels_write_heap = TRUE;
}

static void log_work(gint64 begin, guint64 bytes) {
  TraceRecord *work = &thread_work.record;
  if (!work->begin)
    *work = (TraceRecord){.kind = RECORD_WORK, .name = HASHING_WORK_NAME, .begin = begin};
  work->bytes += bytes;
  work->end = layer_now();
  if (!thread_work.is_held)
    contents_release_work();
}

void contents_hold_work(void) {
  thread_work.is_held = TRUE;
}

void contents_release_work(void) {
  thread_work.is_held = FALSE;
  if (!thread_work.record.begin)
    return;
  poll_end_run();
  call_log(&thread_work.record);
  thread_work.record.begin = 0;
}

guint64 contents_hash(const HostBox *box) {
  if (!contents_are_wanted() || !box->first || host_box_get_span(box) == 0)
    return 0;
  gint64 begin = layer_now();
  guint64 content = hash_box(box);
  log_work(begin, host_box_get_bytes(box));
  return content;
}

/* The layer's own thread may be hashing, and to wait for it is part of the work. */
static void lock_in_call(void) {
  if (pthread_mutex_trylock(&hashing) == 0)
    return;
  gint64 begin = layer_now();
  pthread_mutex_lock(&hashing);
  log_work(begin, 0);
}

static gboolean overlap(const HostBox *one, const HostBox *other) {
  guintptr first = (guintptr)one->first;
  guintptr other_first = (guintptr)other->first;
  return first < other_first + host_box_get_span(other) && other_first < first + host_box_get_span(one);
}

/* Hold `hashing` for these three. */
static void settle(Arrival *arrival, HashOccasion occasion) {
  if (occasion != HASH_NOT_NOW && arrival->is_wanted && host_box_is_mapped(&arrival->box))
    arrival->content = occasion == HASH_IN_CALL ? contents_hash(&arrival->box) : hash_box(&arrival->box);
  TAILQ_REMOVE(&arrivals, arrival, link);
  arrival->is_listed = FALSE;
  listed--;
}

/* Whether some command may fill the memory before or during this one, and is not simply ahead of it on `queue`. */
static gboolean is_contested(const HostBox *box, const TracedQueue *queue) {
  for (const Arrival *other = TAILQ_FIRST(&arrivals); other; other = TAILQ_NEXT(other, link)) {
    if (overlap(box, &other->box) && !(queue && other->queue == queue->number && other->in_order))
      return TRUE;
  }
  return unlisted > 0;
}

static void give_up_overlapping(const HostBox *box) {
  for (Arrival *other = TAILQ_FIRST(&arrivals); other; other = TAILQ_NEXT(other, link)) {
    if (overlap(box, &other->box))
      other->is_wanted = FALSE;
  }
}

void contents_before_read(const void *host, gsize bytes) {
  if (!contents_are_wanted())
    return;
  HostBox box = host_stretch(host, bytes);
  lock_in_call();
  give_up_overlapping(&box);
  pthread_mutex_unlock(&hashing);
}

void contents_before_unmapping(void) {
  if (!contents_are_wanted())
    return;
  lock_in_call();
  for (Arrival *arrival = TAILQ_FIRST(&arrivals); arrival; arrival = TAILQ_NEXT(arrival, link))
    arrival->is_wanted = arrival->is_wanted && arrival->is_heap;
  pthread_mutex_unlock(&hashing);
}

/* Kernels and copies can write to these kinds of memory while the program holds a pointer to them. */
static gboolean device_may_write(const TraceRecord *call) {
  return kernels_write_heap || call->memory == MEMORY_USE_HOST || call->memory == MEMORY_SVM;
}

static Arrival *expect(const TraceRecord *call, const TracedQueue *queue, const HostBox *box) {
  Arrival *arrival = listed < MAX_LISTED ? malloc(sizeof *arrival) : NULL;
  if (!arrival) {
    unlisted++;
    return &overflow;
  }
  *arrival = (Arrival){.is_listed = TRUE,
                       .is_wanted = call->activity == ACTIVITY_READ && host_box_get_span(box) > 0 &&
                                    !device_may_write(call) && !is_contested(box, queue),
                       .in_order = !queue->out_of_order,
                       .is_heap = call->memory == MEMORY_HEAP,
                       .queue = queue->number,
                       .id = call->id,
                       .box = *box};
  TAILQ_INSERT_TAIL(&arrivals, arrival, link);
  listed++;
  return arrival;
}

Arrival *contents_follow(TraceRecord *call, const TracedQueue *queue, const HostBox *box) {
  if (!contents_are_wanted() || !box->first)
    return NULL;
  gboolean fills = call->activity != ACTIVITY_WRITE;
  gboolean is_ready = call->blocking || (!fills && gates == 0 && !device_may_write(call));
  lock_in_call();
  gboolean is_sure = is_ready && !is_contested(box, NULL);
  if (fills)
    give_up_overlapping(box);
  Arrival *arrival = fills && !call->blocking && queue ? expect(call, queue, box) : NULL;
  pthread_mutex_unlock(&hashing);
  if (is_sure && (call->activity == ACTIVITY_WRITE || call->activity == ACTIVITY_READ))
    call->content = contents_hash(box);
  return arrival;
}

guint64 contents_finish(Arrival *arrival, gboolean succeeded, HashOccasion occasion) {
  /* The program may be exiting from a signal handler, in the middle of a hash. */
  if (!arrival || occasion == HASH_NOT_NOW)
    return arrival ? arrival->content : 0;
  if (occasion == HASH_IN_CALL)
    lock_in_call();
  else
    pthread_mutex_lock(&hashing);
  if (arrival == &overflow)
    unlisted--;
  if (arrival->is_listed)
    settle(arrival, succeeded ? occasion : HASH_NOT_NOW);
  pthread_mutex_unlock(&hashing);
  guint64 content = arrival->content;
  if (arrival != &overflow)
    free(arrival);
  return content;
}

void contents_note_success(guint32 queue, guint64 id, gboolean whole_queue) {
  if (!contents_are_wanted())
    return;
  lock_in_call();
  for (Arrival *arrival = TAILQ_FIRST(&arrivals), *later; arrival; arrival = later) {
    later = TAILQ_NEXT(arrival, link);
    gboolean is_ahead = arrival->queue == queue && arrival->id < id && (whole_queue || arrival->in_order);
    if (arrival->id == id || is_ahead)
      settle(arrival, HASH_IN_CALL);
  }
  pthread_mutex_unlock(&hashing);
}

void contents_give_up_to(guint64 id) {
  if (!contents_are_wanted())
    return;
  lock_in_call();
  for (Arrival *arrival = TAILQ_FIRST(&arrivals); arrival; arrival = TAILQ_NEXT(arrival, link))
    arrival->is_wanted = arrival->is_wanted && arrival->id > id;
  pthread_mutex_unlock(&hashing);
}
