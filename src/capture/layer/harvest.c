#include "capture/layer/harvest.h"

#include "capture/layer/log.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define PERIOD_NANOSECONDS 20000000
/* How many running commands of an out-of-order queue a harvest looks past. The program pays for the first figure. */
#define PATIENCE_AFTER_A_WAIT 2
#define PATIENCE_ON_THE_TIMER 4096

/* Only its holder takes commands and queues off their lists, so it may keep pointers to them without the lock. */
static pthread_mutex_t harvesting = PTHREAD_MUTEX_INITIALIZER;
static gboolean timer_started, stopped;

static gboolean get_stamp(cl_event event, Stamp stamp, guint64 *value) {
  return next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + stamp, sizeof *value, value, NULL) ==
         CL_SUCCESS;
}

static gboolean read_stamps(cl_event event, TraceRecord *completion) {
  for (int stamp = STAMP_END; stamp >= 0; stamp--) {
    if (!get_stamp(event, stamp, &completion->stamps[stamp])) {
      completion->stamps[STAMP_END] = 0;
      return FALSE;
    }
  }
  return TRUE;
}

/* A command that failed never gets stamps. Its status is asked for only once that can start no work: when it was
 * waited for, or the command behind it has run. */
static gboolean read_outcome(cl_event event, gboolean awaited, const Pending *behind, TraceRecord *completion) {
  guint64 end = 0;
  if (read_stamps(event, completion))
    return TRUE;
  if (!awaited && !(behind && get_stamp(behind->event, STAMP_END, &end)))
    return FALSE;
  cl_int status =
      next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &completion->status, NULL);
  if (status == CL_SUCCESS && completion->status == CL_COMPLETE)
    read_stamps(event, completion);
  return status == CL_SUCCESS && completion->status <= CL_COMPLETE;
}

/* Entered and left with the lock held. */
static void harvest_queue(Queue *queue, guint patience) {
  Pending *command = TAILQ_FIRST(&queue->pending);
  while (command) {
    TraceRecord completion = {.kind = RECORD_COMPLETION, .id = command->id, .device = queue->device.number};
    Pending *behind = TAILQ_NEXT(command, link);
    gboolean awaited = command->id <= queue->awaited;
    layer_unlock();
    gboolean ended = read_outcome(command->event, awaited, queue->out_of_order ? NULL : behind, &completion);
    if (ended)
      next.clReleaseEvent(command->event);
    layer_lock();
    if (ended) {
      log_append(&completion);
      TAILQ_REMOVE(&queue->pending, command, link);
      free(command);
    } else if (!queue->out_of_order || patience-- == 0) {
      return;
    }
    command = behind;
  }
}

static void harvest(guint patience) {
  layer_lock();
  Queue *older = NULL;
  for (Queue *queue = queue_get_newest(); queue; queue = older) {
    harvest_queue(queue, patience);
    older = LIST_NEXT(queue, link);
    if (queue->references == 0 && TAILQ_EMPTY(&queue->pending)) {
      LIST_REMOVE(queue, link);
      free(queue);
    }
  }
  layer_unlock();
}

void harvest_now(void) {
  if (pthread_mutex_trylock(&harvesting) != 0)
    return;
  harvest(PATIENCE_AFTER_A_WAIT);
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
    harvest(G_MAXUINT);
  stopped = TRUE;
  pthread_mutex_unlock(&harvesting);
}

static void *run_timer(void *unused) {
  for (gboolean running = TRUE; running;) {
    nanosleep(&(struct timespec){.tv_nsec = PERIOD_NANOSECONDS}, NULL);
    pthread_mutex_lock(&harvesting);
    running = !stopped;
    if (running)
      harvest(PATIENCE_ON_THE_TIMER);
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
  timer_started = FALSE;
}
