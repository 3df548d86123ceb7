#include "cure/layer/stage/background.h"

#include "cure/layer/objects/event.h"
#include "support/units.h"

#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>

#define MAX_THREADS 4
#define MAX_WAIT (2 * NS_PER_SECOND)
#define MAX_CALLBACK_WAIT (NS_PER_SECOND / 10)

struct BackgroundTransfer {
  BackgroundTransfer *next, *next_read;
  StagedTransfer staged;
  gboolean is_nvidia;
  sem_t is_enqueued; /* the members below are final */
  cl_event head, gate, token;
  gboolean is_abandoned; /* the call passed through after all, and only the token is left to wait for */
};

static atomic_uint thread_count;
static atomic_bool is_exiting;
static BackgroundTransfer *undelivered_reads;

void background_await_threads(void) {
  DEFER_CANCELLATION();
  const struct timespec millisecond = {.tv_nsec = 1000000};
  gint64 deadline = layer_now() + (is_in_callback() ? MAX_CALLBACK_WAIT : MAX_WAIT);
  while (thread_count > 0 && layer_now() < deadline)
    nanosleep(&millisecond, NULL);
}

/* A thread inside the driver while that is torn down would crash a program that was about to exit cleanly. */
static void await_threads_at_exit(void) {
  is_exiting = TRUE;
  background_await_threads();
}

/* Handlers run last to first, so one that is registered this late runs before the driver's. */
static void register_exit_handler(void) {
  atexit(await_threads_at_exit);
}

/* The wait can fail while the command goes on, so it is worth a second try. */
static cl_int await_event(cl_event event) {
  if (!event || next.clWaitForEvents(1, &event) == CL_SUCCESS)
    return CL_SUCCESS;
  return next.clWaitForEvents(1, &event);
}

static void free_transfer(BackgroundTransfer *transfer) {
  if (transfer->head)
    next.clReleaseEvent(transfer->head);
  if (transfer->token)
    next.clReleaseEvent(transfer->token);
  ring_unref(transfer->staged.ring);
  sem_destroy(&transfer->is_enqueued);
  free(transfer);
}

static void count_finished(CuredQueue *queue, const BackgroundTransfer *transfer, cl_int status) {
  layer_lock();
  BackgroundTransfer **link = &undelivered_reads;
  while (*link && *link != transfer)
    link = &(*link)->next_read;
  if (*link)
    *link = transfer->next_read;
  queue->unfinished_transfers--;
  if (status != CL_SUCCESS)
    queue->untold_failure = status;
  layer_unlock();
}

static void carry_out(CuredQueue *queue, const BackgroundTransfer *transfer) {
  cl_int status = await_event(transfer->head);
  if (status == CL_SUCCESS) {
    gint64 start = layer_now();
    status = ring_transfer(transfer->staged.ring, &transfer->staged.rows).status;
    event_stretch(transfer->token, layer_now() - start, 0);
  }
  memory_release(transfer->staged.rows.memory);
  count_finished(queue, transfer, status);
  gate_open(transfer->gate, status == CL_SUCCESS ? CL_COMPLETE : status);
  if (status == CL_SUCCESS)
    await_event(transfer->token);
}

/* The thread gives up its use of the queue in the step in which it retires, unless it is the queue's last user. */
static BackgroundTransfer *take_or_retire(CuredQueue *queue, gboolean *is_last_user) {
  layer_lock();
  BackgroundTransfer *transfer = queue->transfers;
  if (transfer) {
    queue->transfers = transfer->next;
  } else {
    queue->has_thread = FALSE;
    *is_last_user = queue->users == 1;
    if (!*is_last_user)
      queue->users--;
  }
  layer_unlock();
  return transfer;
}

static void *serve_queue(void *data) {
  CuredQueue *queue = data;
  gboolean is_last_user = FALSE;
  for (BackgroundTransfer *transfer = NULL; (transfer = take_or_retire(queue, &is_last_user));) {
    while (sem_wait(&transfer->is_enqueued) != 0)
      continue;
    if (transfer->is_abandoned) {
      await_event(transfer->token ? transfer->token : transfer->head);
      count_finished(queue, transfer, CL_SUCCESS);
    } else {
      carry_out(queue, transfer);
    }
    free_transfer(transfer);
  }
  if (is_last_user)
    queue_leave(queue);
  thread_count--;
  return NULL;
}

/* Hold the lock. */
static gboolean start_thread(CuredQueue *queue) {
  pthread_t thread;
  if (++thread_count > MAX_THREADS || is_exiting || !thread_start(&thread, serve_queue, queue)) {
    thread_count--;
    return FALSE;
  }
  pthread_detach(thread);
  queue->has_thread = TRUE;
  queue->users++;
  return TRUE;
}

/* The thread is made sure of first, since nothing else could clear up after the commands. */
static BackgroundTransfer *give_to_thread(CuredQueue *queue, const StagedTransfer *staged) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_exit_handler);
  BackgroundTransfer *transfer = calloc(1, sizeof *transfer);
  if (!transfer)
    return NULL;
  transfer->staged = *staged;
  transfer->is_nvidia = queue->device.is_nvidia;
  sem_init(&transfer->is_enqueued, 0, 0);
  layer_lock();
  gboolean has_thread = queue->has_thread || start_thread(queue);
  if (has_thread) {
    BackgroundTransfer **link = &queue->transfers;
    while (*link)
      link = &(*link)->next;
    *link = transfer;
    queue->unfinished_transfers++;
  }
  layer_unlock();
  if (has_thread)
    return transfer;
  free(transfer);
  return NULL;
}

static cl_int enqueue_head(const Command *command, BackgroundTransfer *transfer, cl_uint wait_count,
                           const cl_event *waits) {
  const StagedTransfer *staged = &transfer->staged;
  if (!staged->is_allocated)
    return ring_enqueue_touch(staged->ring, &staged->rows, command->queue->handle, wait_count, waits, &transfer->head);
  if (command->found_idle && wait_count == 0 && !waits)
    return CL_SUCCESS;
  return next.clEnqueueMarkerWithWaitList(command->queue->handle, wait_count, waits, &transfer->head);
}

static gboolean enqueue_commands(const Command *command, BackgroundTransfer *transfer, ORDER_PARAMETERS) {
  const CuredQueue *queue = command->queue;
  if (enqueue_head(command, transfer, wait_count, waits) != CL_SUCCESS)
    return FALSE;
  transfer->gate = next.clCreateUserEvent(queue->device.context, NULL);
  if (!transfer->gate || ring_enqueue_token(transfer->staged.ring, &transfer->staged.rows, queue->handle, 1,
                                            &transfer->gate, &transfer->token) != CL_SUCCESS)
    return FALSE;
  if (!command_is_alone(command))
    return FALSE;
  if (!event)
    return TRUE;
  if (next.clRetainEvent(transfer->token) != CL_SUCCESS)
    return FALSE;
  if (queue->is_profiled)
    event_follow_stamps(transfer->token);
  *event = transfer->token;
  return TRUE;
}

static void note_undelivered(BackgroundTransfer *read) {
  layer_lock();
  read->next_read = undelivered_reads;
  undelivered_reads = read;
  layer_unlock();
}

gboolean background_start(const Command *command, const StagedTransfer *staged, ORDER_PARAMETERS) {
  BackgroundTransfer *transfer = give_to_thread(command->queue, staged);
  if (!transfer) {
    tally_aside(CURE_STAGE, ASIDE_BUDGET);
    memory_release(staged->rows.memory);
    ring_unref(staged->ring);
    return FALSE;
  }
  gboolean is_enqueued = enqueue_commands(command, transfer, ORDER_ARGUMENTS);
  if (is_enqueued) {
    memory_note_allocated(staged->rows.memory);
    if (!staged->rows.is_write)
      note_undelivered(transfer);
  } else {
    tally_aside(CURE_STAGE, command_is_alone(command) ? ASIDE_FAILED_CALL : ASIDE_BUSY_QUEUE);
    transfer->is_abandoned = TRUE;
    if (transfer->gate)
      gate_open(transfer->gate, CL_COMPLETE);
    memory_release(staged->rows.memory);
  }
  sem_post(&transfer->is_enqueued);
  return is_enqueued;
}

static gboolean is_undelivered(const void *host, size_t bytes, gboolean is_overdue) {
  gboolean overlaps = FALSE;
  layer_lock();
  for (const BackgroundTransfer *read = undelivered_reads; read && !overlaps; read = read->next_read) {
    if (is_overdue && !read->is_nvidia)
      continue;
    const RowTransfer *rows = &read->staged.rows;
    overlaps = (guintptr)rows->host - (guintptr)host < bytes ||
               (guintptr)host - (guintptr)rows->host < (rows->rows - 1) * rows->host_pitch + rows->row_bytes;
  }
  layer_unlock();
  return overlaps;
}

/* The read may need the very thread that a callback runs on, so a callback does not wait long. The read may also need a
 * step that the program has still to take, such as a flush, or leaving a mutex that a callback wants. So only with
 * NVIDIA's driver, which is known to need it, has the wait no limit. */
void background_await_delivery(const void *host, size_t bytes) {
  if (thread_count == 0)
    return;
  DEFER_CANCELLATION();
  const struct timespec moment = {.tv_nsec = 50000};
  gint64 start = layer_now();
  gint64 deadline = is_in_callback() ? start + MAX_CALLBACK_WAIT : G_MAXINT64;
  while (is_undelivered(host, bytes, layer_now() - start > MAX_WAIT) && layer_now() < deadline)
    nanosleep(&moment, NULL);
}

static gboolean is_clearing_up(const CuredQueue *queue) {
  layer_lock();
  gboolean is_clearing = queue->has_thread && queue->unfinished_transfers == 0;
  layer_unlock();
  return is_clearing;
}

void background_await_idle_thread(const CuredQueue *queue) {
  for (gint64 deadline = layer_now() + MAX_WAIT; !is_in_callback() && is_clearing_up(queue) && layer_now() < deadline;)
    sched_yield();
}

void background_forget(void) {
  thread_count = 0;
  undelivered_reads = NULL;
}
