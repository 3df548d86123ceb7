#include "capture/layer/harvest.h"

#include "capture/layer/log.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define PERIOD_NANOSECONDS 20000000
/* The most commands that the program's own threads look at in one period. It leaves a quiet program that ends abruptly
 * with all its stamps, and a busy one undisturbed. */
#define LOOKS_AFTER_WAITS 32
/* How many unfinished commands a harvest looks past. */
#define PATIENCE_IN_ORDER 8
#define PATIENCE_OUT_OF_ORDER 4096

/* Only its holder takes commands and queues off their lists, so it may keep pointers to them without the lock. */
static pthread_mutex_t harvesting = PTHREAD_MUTEX_INITIALIZER;
static guint64 looks_left = LOOKS_AFTER_WAITS;
static atomic_bool timer_started, timer_runs, stopped;

/* NVIDIA answers with 0, and no error, for a command that is held back. */
static guint64 get_stamp(cl_event event, Stamp stamp) {
  guint64 value = 0;
  cl_int status = next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + stamp, sizeof value, &value, NULL);
  return status == CL_SUCCESS ? value : 0;
}

static gboolean read_stamps(cl_event event, TraceRecord *completion) {
  completion->stamps[STAMP_END] = get_stamp(event, STAMP_END);
  for (Stamp stamp = 0; completion->stamps[STAMP_END] && stamp < STAMP_END; stamp++)
    completion->stamps[stamp] = get_stamp(event, stamp);
  return completion->stamps[STAMP_END] != 0;
}

static gboolean is_overtaken(const Pending *command) {
  for (int i = 0; i < PATIENCE_IN_ORDER; i++) {
    layer_lock();
    command = TAILQ_NEXT(command, link);
    layer_unlock();
    if (!command || get_stamp(command->event, STAMP_END))
      return command != NULL;
  }
  return FALSE;
}

/* A command that fails or has nothing to do may never get stamps. Its status is asked for only once that can start no
 * work: when it was waited for, or one behind it has run. */
static gboolean read_outcome(const Queue *queue, const Pending *command, gboolean awaited, TraceRecord *completion) {
  if (read_stamps(command->event, completion))
    return TRUE;
  if (!awaited && (queue->out_of_order || !is_overtaken(command)))
    return FALSE;
  cl_int status =
      next.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &completion->status, NULL);
  if (status == CL_SUCCESS && completion->status == CL_COMPLETE)
    read_stamps(command->event, completion);
  return status == CL_SUCCESS && completion->status <= CL_COMPLETE;
}

/* Entered and left with the lock held. */
static void harvest_queue(Queue *queue, guint64 *looks) {
  guint patience = queue->out_of_order ? PATIENCE_OUT_OF_ORDER : 0;
  Pending *behind = NULL;
  for (Pending *command = TAILQ_FIRST(&queue->pending); command && *looks > 0; command = behind, --*looks) {
    TraceRecord completion = {.kind = RECORD_COMPLETION, .id = command->id, .device = queue->device.number};
    gboolean awaited = command->id <= queue->awaited;
    behind = TAILQ_NEXT(command, link);
    layer_unlock();
    gboolean ended = read_outcome(queue, command, awaited, &completion);
    if (ended)
      next.clReleaseEvent(command->event);
    layer_lock();
    if (ended) {
      log_append(&completion);
      TAILQ_REMOVE(&queue->pending, command, link);
      free(command);
    } else if (patience-- == 0) {
      behind = NULL;
    }
  }
}

static void harvest(guint64 *looks) {
  layer_lock();
  Queue *older = NULL;
  for (Queue *queue = queue_get_newest(); queue; queue = older) {
    harvest_queue(queue, looks);
    older = LIST_NEXT(queue, link);
    if (queue->references == 0 && TAILQ_EMPTY(&queue->pending)) {
      LIST_REMOVE(queue, link);
      free(queue);
    }
  }
  layer_unlock();
}

static void harvest_all(void) {
  harvest(&(guint64){G_MAXUINT64});
}

void harvest_now(void) {
  if (pthread_mutex_trylock(&harvesting) != 0)
    return;
  if (!timer_runs)
    harvest_all();
  else if (looks_left > 0)
    harvest(&looks_left);
  pthread_mutex_unlock(&harvesting);
}

void harvest_awaited(cl_command_queue handle, guint64 id) {
  layer_lock();
  Queue *queue = queue_find(handle);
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
  if (!stopped && layer_can_lock(&deadline))
    harvest_all();
  stopped = TRUE;
  timer_runs = FALSE;
  pthread_mutex_unlock(&harvesting);
}

static void *run_timer(void *unused) {
  for (gboolean running = TRUE; running;) {
    nanosleep(&(struct timespec){.tv_nsec = PERIOD_NANOSECONDS}, NULL);
    log_prepare();
    pthread_mutex_lock(&harvesting);
    running = !stopped;
    if (running)
      harvest_all();
    looks_left = LOOKS_AFTER_WAITS;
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
    timer_runs = !stopped;
    pthread_setname_np(thread, "riffle-capture");
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

gboolean harvest_expect(Queue *queue, cl_event event, guint64 id) {
  if (!timer_started)
    start_timer();
  Pending *command = malloc(sizeof *command);
  if (!command) {
    log_count_lost(ENOMEM);
    return FALSE;
  }
  *command = (Pending){.event = event, .id = id};
  TAILQ_INSERT_TAIL(&queue->pending, command, link);
  return TRUE;
}

void harvest_forget(void) {
  pthread_mutex_init(&harvesting, NULL);
  timer_started = timer_runs = FALSE;
  looks_left = LOOKS_AFTER_WAITS;
}
