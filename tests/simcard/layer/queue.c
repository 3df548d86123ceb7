/* Queues, each with a thread that runs what has been flushed. */
#include "command.h"

#include <sys/prctl.h>

/* As soon as it can be, so that the queue's thread has no business with the driver while the process exits. */
static void close_if_done(SimQueue *queue) {
  if (queue->object.held > 0 || queue->commands.length > 0 || !queue->real)
    return;
  card.real.clReleaseCommandQueue(g_steal_pointer(&queue->real));
  pthread_cond_signal(&queue->stirred);
  object_unref(g_steal_pointer(&queue->context));
}

static void *serve(void *data) {
  SimQueue *queue = data;
  prctl(PR_SET_TIMERSLACK, 1);
  card_lock();
  while (queue->real) {
    if (queue->commands.length == 0) {
      card_wait_for(&queue->stirred);
      continue;
    }
    SimCommand *command = queue_advance(queue);
    if (!command)
      continue;
    g_queue_unlink(&queue->commands, &command->link);
    card.pending--;
    close_if_done(queue);
    command_notify(command);
    object_unref(command);
    objects_bury();
  }
  object_unref(queue);
  card_unlock();
  return NULL;
}

static void queue_released(void *queue) {
  queue_flush(queue);
  close_if_done(queue);
}

static void queue_clear(void *object) {
  SimQueue *queue = object;
  pthread_cond_destroy(&queue->stirred);
  g_bytes_unref(queue->property_list);
}

static SimQueue *queue_new(cl_context context_handle, cl_device_id device, cl_command_queue_properties properties,
                           cl_int *status) {
  SimContext *context = object_find(SIMCARD_CONTEXT, context_handle);
  if (!context)
    return created(NULL, CL_INVALID_CONTEXT, status);
  if (properties & ~(cl_command_queue_properties)QUEUE_PROPERTIES)
    return created(NULL, bad_call(CL_INVALID_VALUE, "0x%x are no properties of a queue", (guint)properties), status);
  cl_command_queue real = card.real.clCreateCommandQueue(context_handle, device, 0, status);
  if (!real)
    return NULL;
  SimQueue *queue = object_new(SIMCARD_QUEUE, sizeof *queue, queue_clear);
  pthread_cond_init(&queue->stirred, NULL);
  queue->object.released = queue_released;
  queue->context = object_ref(context);
  queue->device = device;
  queue->device_index = device_index(device);
  queue->properties = properties;
  queue->real = real;
  g_thread_unref(g_thread_new("simcard", serve, object_ref(queue)));
  return queue;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *status) {
  CALL("clCreateCommandQueue");
  SimQueue *queue = fault ? created(NULL, fault, status) : queue_new(context, device, properties, status);
  return queue ? object_publish(queue, NULL) : NULL;
}

static cl_command_queue create_queue_with_list(cl_context context, cl_device_id device, const cl_queue_properties *list,
                                               cl_int *status) {
  CALL("clCreateCommandQueueWithProperties");
  if (fault)
    return created(NULL, fault, status);
  cl_command_queue_properties properties = 0;
  gsize length = 0;
  for (; list && list[length]; length += 2) {
    if (list[length] != CL_QUEUE_PROPERTIES)
      return created(NULL, bad_call(CL_INVALID_VALUE, "0x%x is no property of a queue", (guint)list[length]), status);
    properties = list[length + 1];
  }
  SimQueue *queue = queue_new(context, device, properties, status);
  if (!queue)
    return NULL;
  if (list)
    queue->property_list = g_bytes_new(list, (length + 1) * sizeof *list);
  return object_publish(queue, NULL);
}

static cl_int reply_property_list(Reply reply, const SimQueue *queue) {
  gsize size = 0;
  const void *list = queue->property_list ? g_bytes_get_data(queue->property_list, &size) : NULL;
  return reply_bytes(reply, list, size);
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
    return reply_references((Reply){room, value, size}, queue);
  if (name == CL_QUEUE_PROPERTIES_ARRAY)
    return reply_property_list((Reply){room, value, size}, queue);
  return card.real.clGetCommandQueueInfo(queue->real, name, room, value, size);
}

/* Commands that other threads enqueue meanwhile are not waited for. */
static void await_all(SimQueue *queue) {
  report_wait_in_callback();
  g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(object_unref);
  for (const GList *link = queue->commands.tail; link; link = link->prev) {
    g_ptr_array_add(commands, object_ref(link->data));
    if (queue_is_in_order(queue))
      break;
  }
  for (guint i = 0; i < commands->len; i++)
    command_await(commands->pdata[i]);
}

static cl_int call_flush(const char *name, cl_command_queue handle, gboolean waits) {
  CALL(name);
  SimQueue *queue = object_find(SIMCARD_QUEUE, handle);
  if (!queue)
    return CL_INVALID_COMMAND_QUEUE;
  queue_flush(queue);
  TRY(fault);
  if (waits)
    await_all(queue);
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
