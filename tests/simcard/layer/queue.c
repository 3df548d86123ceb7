/* Queues: a thread each, which runs what has been flushed; and the host's waits. */
#include "command.h"
#include "support/units.h"

#include <sys/prctl.h>

#define NS_PER_MS 1000000

void queue_flush(SimQueue *queue) {
  gint64 now = clock_now();
  for (GList *link = queue->commands.tail; link; link = link->prev) {
    SimCommand *command = link->data;
    if (command->status != CL_QUEUED)
      break;
    command->status = CL_SUBMITTED;
    command->stamps[STAMP_SUBMIT] = now;
  }
  card_wake();
}

/* The first event in its wait list that has failed, or else that is not complete. */
static SimCommand *find_obstacle(const SimCommand *command) {
  SimCommand *unfinished = NULL;
  for (guint i = 0; i < command->waits->len; i++) {
    SimCommand *earlier = command->waits->pdata[i];
    if (earlier->status < 0)
      return earlier;
    if (!unfinished && earlier->status != CL_COMPLETE)
      unfinished = earlier;
  }
  return unfinished;
}

SimCommand *command_demand(SimCommand *command) {
  while (command->queue && command->status == CL_SUBMITTED) {
    SimCommand *head = g_queue_peek_head(&command->queue->commands);
    command = find_obstacle(head);
    if (command && command->status > CL_COMPLETE)
      continue;
    if (!head->wanted && card.settings.hold)
      card_wake();
    head->wanted = TRUE;
    return head;
  }
  return command;
}

cl_int command_await(SimCommand *command) {
  gint64 patience_ends = 0;
  object_ref(command);
  while (command->status > CL_COMPLETE && (command->queue || !card.lost)) {
    SimCommand *obstacle = command_demand(command);
    if (!obstacle->queue || obstacle->status != CL_QUEUED || card.lost)
      patience_ends = 0;
    else if (obstacle->thread == g_thread_self() || (patience_ends && clock_now() >= patience_ends)) {
      violation(CL_SUCCESS, "this wait could never end: it needs a %s on a queue that was not flushed", obstacle->call);
      queue_flush(obstacle->queue);
      continue;
    } else if (!patience_ends)
      patience_ends = clock_now() + PATIENCE_NS;
    card_wait(patience_ends);
  }
  cl_int status = command->status > CL_COMPLETE ? card.settings.fail_status : command->status;
  object_unref(command);
  return status;
}

/* Ends the command and returns TRUE, or waits for a change. */
static gboolean attempt(SimCommand *command) {
  const SimCommand *obstacle = find_obstacle(command);
  gint64 held_until = command->stamps[STAMP_SUBMIT] + (gint64)card.settings.hold * NS_PER_MS;
  current_call = command->call;
  if (card.lost)
    command_end(command, card.settings.fail_status);
  else if (command->status == CL_QUEUED || (obstacle && obstacle->status > CL_COMPLETE))
    card_wait(0);
  else if (obstacle)
    command_end(command, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  else if (!command->wanted && clock_now() < held_until)
    card_wait(held_until);
  else
    command_run(command);
  return command->status <= CL_COMPLETE;
}

/* As soon as it can be, so that the queue's thread has no business with the driver while the process exits. */
static void close_if_done(SimQueue *queue) {
  if (queue->object.held > 0 || queue->commands.length > 0 || !queue->real)
    return;
  card.real.clReleaseCommandQueue(g_steal_pointer(&queue->real));
  object_unref(g_steal_pointer(&queue->context));
}

static void *serve(void *data) {
  SimQueue *queue = data;
  prctl(PR_SET_TIMERSLACK, 1);
  card_lock();
  while (queue->real) {
    SimCommand *command = g_queue_peek_head(&queue->commands);
    if (!command)
      card_wait(0);
    else if (attempt(command)) {
      g_queue_pop_head(&queue->commands);
      card.pending--;
      close_if_done(queue);
      command_notify(command);
      object_unref(command);
    }
  }
  object_unref(queue);
  card_unlock();
  return NULL;
}

static void queue_released(void *queue) {
  queue_flush(queue);
  close_if_done(queue);
}

static cl_command_queue queue_new(cl_context context_handle, cl_device_id device,
                                  cl_command_queue_properties properties, cl_int *status) {
  SimContext *context = object_find(SIMCARD_CONTEXT, context_handle);
  if (!context)
    return created(NULL, CL_INVALID_CONTEXT, status);
  cl_command_queue real = card.real.clCreateCommandQueue(context_handle, device, 0, status);
  if (!real)
    return NULL;
  SimQueue *queue = object_new(SIMCARD_QUEUE, sizeof *queue, NULL);
  queue->object.released = queue_released;
  queue->context = object_ref(context);
  queue->device = device;
  queue->device_index = device_index(device);
  queue->properties = properties;
  queue->real = real;
  g_thread_unref(g_thread_new("simcard", serve, object_ref(queue)));
  return object_publish(queue, NULL);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *status) {
  CALL("clCreateCommandQueue");
  return fault ? created(NULL, fault, status) : queue_new(context, device, properties, status);
}

static cl_command_queue create_queue_with_list(cl_context context, cl_device_id device, const cl_queue_properties *list,
                                               cl_int *status) {
  CALL("clCreateCommandQueueWithProperties");
  while (list && *list && *list != CL_QUEUE_PROPERTIES)
    list += 2;
  return fault ? created(NULL, fault, status) : queue_new(context, device, list && *list ? list[1] : 0, status);
}

static cl_int get_info(cl_command_queue handle, cl_command_queue_info name, size_t room, void *value, size_t *size) {
  CALL("clGetCommandQueueInfo");
  TRY(fault);
  const SimQueue *queue = object_find(SIMCARD_QUEUE, handle);
  if (!queue)
    return CL_INVALID_COMMAND_QUEUE;
  if (name == CL_QUEUE_PROPERTIES)
    return REPLY(((Reply){room, value, size}), cl_command_queue_properties, queue->properties);
  if (name == CL_QUEUE_REFERENCE_COUNT)
    return REPLY(((Reply){room, value, size}), cl_uint, queue->object.held);
  return card.real.clGetCommandQueueInfo(queue->real, name, room, value, size);
}

static cl_int call_flush(const char *name, cl_command_queue handle, gboolean waits) {
  CALL(name);
  SimQueue *queue = object_find(SIMCARD_QUEUE, handle);
  if (!queue)
    return CL_INVALID_COMMAND_QUEUE;
  queue_flush(queue);
  TRY(fault);
  if (waits && queue->commands.length > 0)
    command_await(g_queue_peek_tail(&queue->commands));
  return card.lost ? card.settings.fail_status : CL_SUCCESS;
}

static cl_int flush(cl_command_queue queue) {
  return call_flush("clFlush", queue, FALSE);
}

static cl_int finish(cl_command_queue queue) {
  return call_flush("clFinish", queue, TRUE);
}

DEFINE_RETAIN_AND_RELEASE(CommandQueue, cl_command_queue, SIMCARD_QUEUE)

void queue_install(cl_icd_dispatch *table) {
  table->clCreateCommandQueue = create_queue;
  table->clCreateCommandQueueWithProperties = create_queue_with_list;
  table->clGetCommandQueueInfo = get_info;
  table->clFlush = flush;
  table->clFinish = finish;
  table->clRetainCommandQueue = retain;
  table->clReleaseCommandQueue = release;
}
