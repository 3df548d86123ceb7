#include "capture/layer/harvest.h"

#include "capture/layer/contents.h"
#include "capture/layer/log.h"
#include "capture/layer/poll.h"
#include "trace/core-wait.h"
#include "trace/pcie.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define PERIOD_NANOSECONDS 20000000
/* How many unfinished commands a quick harvest looks past. */
#define FEW_COMMANDS 8

typedef enum {
  HARVEST_QUICK,   /* on the program's time */
  HARVEST_OVERDUE, /* thorough, on the queues that have held a command since the timer's last turn */
  HARVEST_LAST,
} Harvest;

/* Only its holder takes commands and queues off their lists, so it may keep pointers to them without the lock. */
static pthread_mutex_t harvesting = PTHREAD_MUTEX_INITIALIZER;
static gboolean timer_started, stopped;

static gint64 read_host_clock(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static guint64 get_stamp(cl_event event, Stamp stamp) {
  guint64 value = 0;
  cl_int status = next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + stamp, sizeof value, &value, NULL);
  return status == CL_SUCCESS ? value : 0;
}

/* Returns whether they show that the command has ended. For one that is held back, NVIDIA gives no error, but zeros,
 * or no QUEUED and SUBMIT with the START and END of the command before. */
static gboolean read_stamps(cl_event event, TraceRecord *completion) {
  completion->stamps[STAMP_END] = get_stamp(event, STAMP_END);
  for (Stamp stamp = 0; completion->stamps[STAMP_END] && stamp < STAMP_END; stamp++)
    completion->stamps[stamp] = get_stamp(event, stamp);
  const guint64 *stamps = completion->stamps;
  return stamps[STAMP_END] && (stamps[STAMP_QUEUED] || stamps[STAMP_SUBMIT]);
}

/* Whether a later command of an in-order queue has run. It looks past any number that may never get stamps. */
static gboolean is_overtaken(TracedQueue *queue, const Pending *command) {
  for (guint passed = 0, asked = 0; asked < FEW_COMMANDS; passed++) {
    layer_lock();
    command = TAILQ_NEXT(command, link);
    layer_unlock();
    if (!command)
      return FALSE;
    if (passed >= FEW_COMMANDS && !command->is_always_timed)
      continue;
    asked += command->is_always_timed;
    if (read_stamps(command->event, &(TraceRecord){0})) {
      layer_lock();
      queue->awaited = MAX(queue->awaited, command->id);
      layer_unlock();
      return TRUE;
    }
  }
  return FALSE;
}

/* Returns whether the command has ended. */
static gboolean read_status(cl_event event, TraceRecord *completion) {
  if (next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &completion->status, NULL))
    return FALSE;
  if (completion->status == CL_COMPLETE)
    read_stamps(event, completion);
  return completion->status <= CL_COMPLETE;
}

/* Stamps alone do not show that a read's bytes have arrived. The command has ended, so to ask starts no work. */
static guint64 finish_contents(const Pending *command, Harvest kind) {
  static const HashOccasion occasions[] = {
      [HARVEST_QUICK] = HASH_IN_CALL, [HARVEST_OVERDUE] = HASH_IN_BACKGROUND, [HARVEST_LAST] = HASH_NOT_NOW};
  cl_int status = CL_QUEUED;
  next.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return contents_finish(command->arrival, status == CL_COMPLETE, occasions[kind]);
}

/* Entered and left with the lock held. */
static void harvest_queue(TracedQueue *queue, Harvest kind) {
  gboolean thorough = kind != HARVEST_QUICK;
  guint patience = !queue->out_of_order ? 0 : thorough ? G_MAXUINT : FEW_COMMANDS;
  Pending *behind = NULL;
  for (Pending *command = TAILQ_FIRST(&queue->pending); command; command = behind) {
    TraceRecord completion = {.kind = RECORD_COMPLETION, .id = command->id, .device = queue->device.number};
    gboolean awaited = command->id <= queue->awaited;
    behind = TAILQ_NEXT(command, link);
    layer_unlock();
    /* A command that fails or has nothing to do may never get stamps. Its status is asked for only once that can
     * start no work: when it was waited for, or one behind it has run. */
    gboolean ended = read_stamps(command->event, &completion) ||
                     ((awaited || (thorough && !queue->out_of_order && is_overtaken(queue, command))) &&
                      read_status(command->event, &completion));
    if (ended)
      completion.end = read_host_clock();
    if (ended && command->arrival)
      completion.content = finish_contents(command, kind);
    if (ended)
      next.clReleaseEvent(command->event);
    layer_lock();
    if (ended) {
      log_append(&completion);
      if (command->loads_link)
        device_note_load(queue->device.number, (const void *)(guintptr)command->host_address);
      TAILQ_REMOVE(&queue->pending, command, link);
      free(command);
    } else if (patience-- == 0) {
      return;
    }
  }
}

static void harvest(Harvest kind) {
  layer_lock();
  TracedQueue *older = NULL;
  for (TracedQueue *queue = queue_get_newest(); queue; queue = older) {
    const Pending *oldest = TAILQ_FIRST(&queue->pending);
    if (oldest && (kind != HARVEST_OVERDUE || oldest->id <= queue->newest_at_last_turn))
      harvest_queue(queue, kind);
    if (kind == HARVEST_OVERDUE)
      queue->newest_at_last_turn = queue->newest;
    older = LIST_NEXT(queue, link);
    if (queue->references == 0 && queue->callers == 0 && TAILQ_EMPTY(&queue->pending)) {
      LIST_REMOVE(queue, link);
      free(queue);
    }
  }
  layer_unlock();
}

void harvest_now(void) {
  DEFER_CANCELLATION();
  if (pthread_mutex_trylock(&harvesting) != 0)
    return;
  harvest(HARVEST_QUICK);
  pthread_mutex_unlock(&harvesting);
}

void harvest_awaited(cl_command_queue handle, guint64 id) {
  layer_lock();
  TracedQueue *queue = queue_find(handle);
  if (queue)
    queue->awaited = MAX(queue->awaited, id);
  layer_unlock();
  harvest_now();
}

void harvest_stop(void) {
  /* The program may be exiting from a signal handler or a callback, in the middle of the layer's own work. */
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 2;
  if (pthread_mutex_timedlock(&harvesting, &deadline) != 0)
    return;
  if (!stopped && layer_can_lock(&deadline)) {
    poll_end_run();
    harvest(HARVEST_LAST);
    devices_read_links();
    log_sample_core_wait();
  }
  stopped = TRUE;
  pthread_mutex_unlock(&harvesting);
}

static void *run_timer(void *unused) {
  core_wait_ignore_caller();
  log_sample_core_wait();
  for (gboolean running = TRUE; running;) {
    nanosleep(&(struct timespec){.tv_nsec = PERIOD_NANOSECONDS}, NULL);
    log_prepare();
    pthread_mutex_lock(&harvesting);
    running = !stopped;
    if (running) {
      harvest(HARVEST_OVERDUE);
      devices_read_links();
      log_sample_core_wait();
    }
    pthread_mutex_unlock(&harvesting);
  }
  return NULL;
}

/* Exit handlers run newest first, so one set this late runs before the driver's. */
static void start_timer(void) {
  timer_started = TRUE;
  atexit(harvest_stop);
  /* The program's signals are not for this thread. */
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, NULL, run_timer, NULL) == 0) {
    pthread_setname_np(thread, "riffle-capture");
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

gboolean harvest_expect(TracedQueue *queue, cl_event event, const TraceRecord *call, Arrival *arrival) {
  if (!timer_started)
    start_timer();
  Pending *command = malloc(sizeof *command);
  if (!command) {
    log_count_lost(ENOMEM);
    return FALSE;
  }
  gboolean is_always_timed =
      call->activity != ACTIVITY_OTHER && call->activity != ACTIVITY_MAP && call->activity != ACTIVITY_UNMAP;
  *command = (Pending){.event = event,
                       .id = call->id,
                       .arrival = arrival,
                       .loads_link = record_loads_link(call),
                       .host_address = call->host_address,
                       .is_always_timed = is_always_timed};
  TAILQ_INSERT_TAIL(&queue->pending, command, link);
  queue->newest = MAX(queue->newest, call->id);
  return TRUE;
}

void harvest_forget(void) {
  pthread_mutex_init(&harvesting, NULL);
  timer_started = FALSE;
}
