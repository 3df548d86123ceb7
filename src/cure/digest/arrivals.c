#include "cure/digest/arrivals.h"

#include <stdlib.h>
#include <sys/queue.h>

/* Each read and each wait may look through the list, so its length has a limit. */
#define MAX_LISTED 32768
#define MAX_STALLED_QUEUES 16

typedef struct Arrival {
  TAILQ_ENTRY(Arrival) link;
  guint64 number;
  Digest *digest; /* NULL once it has been hashed or given up */
  HostBox box;
  cl_command_queue queue;
  gboolean is_in_order;
  cl_event event;
  guint askers; /* threads that are asking the driver about it, and so keep it listed */
} Arrival;

TAILQ_HEAD(ArrivalList, Arrival);

static struct ArrivalList listed = TAILQ_HEAD_INITIALIZER(listed);
/* These only wait for their events to be released, which is not done in a callback. */
static struct ArrivalList spent = TAILQ_HEAD_INITIALIZER(spent);
static guint listed_count;
/* Every listed arrival lies between these addresses. */
static guintptr lowest, highest;
static _Atomic guint64 last_number;
static gboolean has_stopped;

void arrivals_forget(void) {
  TAILQ_INIT(&listed);
  TAILQ_INIT(&spent);
  listed_count = 0;
}

/* Hold the lock. Returns the next in the list. */
static Arrival *retire_if_done(Arrival *arrival) {
  Arrival *later = TAILQ_NEXT(arrival, link);
  if (!arrival->digest && arrival->askers == 0) {
    TAILQ_REMOVE(&listed, arrival, link);
    TAILQ_INSERT_TAIL(&spent, arrival, link);
    listed_count--;
  }
  return later;
}

static void release_spent(void) {
  struct ArrivalList taken = TAILQ_HEAD_INITIALIZER(taken);
  layer_lock();
  TAILQ_CONCAT(&taken, &spent, link);
  layer_unlock();
  for (Arrival *arrival = TAILQ_FIRST(&taken), *later; arrival; arrival = later) {
    later = TAILQ_NEXT(arrival, link);
    next.clReleaseEvent(arrival->event);
    free(arrival);
  }
}

static gboolean is_in_order(cl_command_queue queue) {
  cl_command_queue_properties properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  next.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  return !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

void arrivals_expect(Digest *digest, const HostBox *box, cl_command_queue queue, cl_event event) {
  Arrival *arrival = malloc(sizeof *arrival);
  if (!arrival) {
    next.clReleaseEvent(event);
    return;
  }
  *arrival = (Arrival){.box = *box, .queue = queue, .is_in_order = is_in_order(queue), .event = event};
  guintptr first = (guintptr)box->first;
  guintptr end = first + host_box_get_span(box);
  layer_lock();
  arrival->digest = has_stopped || listed_count >= MAX_LISTED ? NULL : digest;
  arrival->number = ++last_number;
  lowest = listed_count > 0 ? MIN(lowest, first) : first;
  highest = listed_count > 0 ? MAX(highest, end) : end;
  TAILQ_INSERT_TAIL(&listed, arrival, link);
  listed_count++;
  retire_if_done(arrival);
  layer_unlock();
  release_spent();
}

void arrivals_give_up_in(const HostBox *box) {
  guintptr first = (guintptr)box->first;
  layer_lock();
  gboolean is_near = first < highest && lowest < first + host_box_get_span(box);
  for (Arrival *arrival = TAILQ_FIRST(&listed); is_near && arrival; arrival = retire_if_done(arrival)) {
    if (host_boxes_overlap(&arrival->box, box))
      arrival->digest = NULL;
  }
  layer_unlock();
}

void arrivals_give_up_all(void) {
  layer_lock();
  for (Arrival *arrival = TAILQ_FIRST(&listed); arrival; arrival = retire_if_done(arrival))
    arrival->digest = NULL;
  layer_unlock();
}

void arrivals_stop_following(void) {
  layer_lock();
  has_stopped = TRUE;
  layer_unlock();
  arrivals_give_up_all();
}

/* One walk through the list, and what the program is about to be told. */
typedef struct {
  const Fence *fence; /* that it has passed, or NULL */
  cl_event ended;     /* or NULL. Some drivers call back before they change the event's status */
  cl_int ended_status;
  /* In-order queues with an arrival that has not ended. The driver need not be asked about their later ones. */
  cl_command_queue stalled[MAX_STALLED_QUEUES];
  guint stalled_count;
} Sweep;

static gboolean is_stalled(const Sweep *sweep, const Arrival *arrival) {
  for (guint i = 0; i < sweep->stalled_count; i++) {
    if (sweep->stalled[i] == arrival->queue)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_ahead_of(const Arrival *arrival, const Fence *fence) {
  return fence && arrival->queue == fence->queue && arrival->number <= fence->last_ahead &&
         (arrival->is_in_order || fence->kind == FENCE_FINISH);
}

/* Hold the lock, which this lets go of while it asks the driver. */
static cl_int ask_status(Sweep *sweep, Arrival *arrival) {
  if (arrival->event == sweep->ended)
    return sweep->ended_status;
  cl_int status = CL_QUEUED;
  if (is_stalled(sweep, arrival))
    return status;
  arrival->askers++;
  layer_unlock();
  next.clGetEventInfo(arrival->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  layer_lock();
  arrival->askers--;
  if (status > CL_COMPLETE && arrival->is_in_order && sweep->stalled_count < MAX_STALLED_QUEUES)
    sweep->stalled[sweep->stalled_count++] = arrival->queue;
  return status;
}

/* The lock is held during the hash, so that no other thread can tell the program meanwhile that the command ended. */
static void settle(Sweep *sweep, Arrival *arrival) {
  cl_int status = ask_status(sweep, arrival);
  gboolean is_ahead = is_ahead_of(arrival, sweep->fence);
  if (!arrival->digest || (status > CL_COMPLETE && !is_ahead))
    return;
  gboolean has_arrived = status == CL_COMPLETE || (is_ahead && sweep->fence->kind != FENCE_ASSUMED);
  if (status < CL_COMPLETE)
    arrival->digest->hash = HASH_FAILED;
  else if (has_arrived && host_box_is_mapped(&arrival->box))
    log_hash(arrival->digest, &arrival->box);
  arrival->digest = NULL;
}

static void settle_all(Sweep *sweep) {
  DEFER_CANCELLATION();
  layer_lock();
  for (Arrival *arrival = TAILQ_FIRST(&listed); arrival; arrival = retire_if_done(arrival)) {
    if (arrival->digest)
      settle(sweep, arrival);
  }
  layer_unlock();
}

Fence arrivals_make_fence(FenceKind kind, cl_command_queue queue) {
  return (Fence){.kind = kind, .queue = queue, .last_ahead = last_number};
}

void arrivals_pass_fence(const Fence *fence, cl_int status) {
  settle_all(&(Sweep){.fence = status == CL_SUCCESS ? fence : NULL});
  release_spent();
}

void arrivals_settle(void) {
  settle_all(&(Sweep){0});
  release_spent();
}

void arrivals_settle_in_callback(cl_event event, cl_int status) {
  settle_all(&(Sweep){.ended = event, .ended_status = status});
}
