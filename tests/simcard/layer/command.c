#include "command.h"

#include "mapping.h"
#include "support/units.h"

#include <string.h>

#define HIDDEN_COPY_NS 2

static void drop_use(void *element) {
  Use *use = element;
  use->buffer->commands--;
  object_unref(use->buffer);
}

/* An event that the program keeps must not keep the command's buffers. */
static void drop_work(SimCommand *command) {
  if (command->data)
    command->free_data(g_steal_pointer(&command->data));
  g_array_set_size(command->uses, 0);
  g_ptr_array_set_size(command->waits, 0);
}

static void command_clear(void *object) {
  SimCommand *command = object;
  drop_work(command);
  g_ptr_array_unref(command->waits);
  g_array_unref(command->uses);
  g_array_unref(command->callbacks);
  object_unref(command->queue);
  object_unref(command->context);
}

SimCommand *command_new(SimContext *context, cl_command_type type) {
  SimCommand *command = object_new(SIMCARD_EVENT, sizeof *command, command_clear);
  command->context = object_ref(context);
  command->link.data = command;
  command->call = current_call;
  command->thread = g_thread_self();
  command->type = type;
  command->status = CL_QUEUED;
  command->stamps[STAMP_QUEUED] = clock_now();
  command->waits = g_ptr_array_new_with_free_func(object_unref);
  command->uses = g_array_new(FALSE, FALSE, sizeof(Use));
  g_array_set_clear_func(command->uses, drop_use);
  command->callbacks = g_array_new(FALSE, FALSE, sizeof(Callback));
  return command;
}

cl_int command_begin(Request request, cl_command_type type, SimCommand **command) {
  SimQueue *queue = object_find(SIMCARD_QUEUE, request.queue);
  if (!queue)
    return CL_INVALID_COMMAND_QUEUE;
  *command = command_new(queue->context, type);
  (*command)->queue = object_ref(queue);
  if (!request.waits != !request.wait_count)
    return bad_call(CL_INVALID_EVENT_WAIT_LIST, "a wait list must be NULL exactly when its length is 0");
  for (cl_uint i = 0; i < request.wait_count; i++) {
    SimCommand *earlier = object_find(SIMCARD_EVENT, request.waits[i]);
    if (!earlier)
      return CL_INVALID_EVENT_WAIT_LIST;
    if (earlier->context != queue->context)
      return bad_call(CL_INVALID_CONTEXT, "the event belongs to another context");
    g_ptr_array_add((*command)->waits, object_ref(earlier));
  }
  return CL_SUCCESS;
}

void command_set_action(SimCommand *command, Action action, void *data, GDestroyNotify free_data) {
  command->action = action;
  command->data = data;
  command->free_data = free_data;
}

static gboolean is_map(const SimCommand *command) {
  return command->type == CL_COMMAND_MAP_BUFFER || command->type == CL_COMMAND_SVM_MAP;
}

gboolean command_is_map_or_unmap(const SimCommand *command) {
  return is_map(command) || command->type == CL_COMMAND_UNMAP_MEM_OBJECT || command->type == CL_COMMAND_SVM_UNMAP;
}

cl_int command_use(SimCommand *command, SimBuffer *buffer, gboolean writes) {
  if (buffer->context != command->context)
    return bad_call(CL_INVALID_CONTEXT, "the buffer belongs to another context");
  /* A wait list may yet order the command after the unmap, and a user event may hold the map back until the command has
   * ended. Such a command is judged only when it runs. */
  gboolean is_judged_now = command->waits->len == 0 && card.unset_user_events == 0;
  if (!command_is_map_or_unmap(command) && is_judged_now && mappings_forbid(buffer, MAPPING_OPEN, writes))
    return violation(CL_INVALID_OPERATION, "the buffer is mapped");
  TRY(buffer_charge(buffer->whole, command->queue->device_index, is_map(command)));
  Use use = {object_ref(buffer), writes};
  g_array_append_val(command->uses, use);
  buffer->commands++;
  return CL_SUCCESS;
}

void report_wait_in_callback(void) {
  if (callback_depth > 0)
    violation(CL_SUCCESS, "a callback may not make a blocking call");
}

cl_int command_enqueue(SimCommand *command, Request request, gboolean blocking) {
  object_ref(command);
  g_queue_push_tail_link(&command->queue->commands, &command->link);
  pthread_cond_signal(&command->queue->stirred);
  card.pending++;
  if (card.lost)
    card_wake();
  if (blocking) {
    report_wait_in_callback();
    queue_flush(command->queue);
    TRY(command_await(command));
  }
  if (request.event)
    *request.event = object_publish(object_ref(command), NULL);
  return CL_SUCCESS;
}

void move_bytes(void *to, const void *from, gsize size) {
  card_unlock();
  if (to != from)
    memmove(to, from, size);
  card_lock();
}

static void prepare_buffers(SimCommand *command) {
  for (guint i = 0; i < command->uses->len && !command_is_map_or_unmap(command); i++) {
    const Use *use = &g_array_index(command->uses, Use, i);
    if (mappings_forbid(use->buffer, MAPPING_ACTIVE, use->writes))
      violation(CL_SUCCESS, "it ran while the buffer was mapped: no event orders it with the map or unmap");
    command->crossing[UPLOAD] += buffer_fill(use->buffer->whole);
  }
}

/* Commands that cross one link in one direction take turns. Returns when this one is through. */
static gint64 book_link(const SimCommand *command) {
  guint device = command->queue->device_index;
  gboolean is_pageable = command->pageable || card.settings.pose->pins_nothing;
  guint64 rate = is_pageable && card.settings.pageable ? card.settings.pageable : card.settings.link[device];
  gint64 end = 0;
  for (Direction direction = 0; rate > 0 && direction < DIRECTIONS; direction++) {
    if (command->crossing[direction] == 0)
      continue;
    gint64 *free_at = &card.link_free_at[device][direction];
    double seconds = (double)command->crossing[direction] / (double)rate;
    *free_at = MAX(*free_at, command->stamps[STAMP_START]) + (gint64)(seconds * NS_PER_SECOND);
    end = MAX(end, *free_at);
  }
  return end;
}

static void count_writers(const SimCommand *command, int change) {
  for (guint i = 0; i < command->uses->len; i++) {
    const Use *use = &g_array_index(command->uses, Use, i);
    if (use->writes) {
      use->buffer->whole->writers += change;
      use->buffer->whole->generation++;
    }
  }
}

void command_run(SimCommand *command) {
  command->stamps[STAMP_START] = clock_now();
  card.running++;
  prepare_buffers(command);
  count_writers(command, 1);
  cl_int status = command->action ? command->action(command, command->data) : CL_SUCCESS;
  count_writers(command, -1);
  card.running--;
  /* The stamp is when it was due, so that a busy machine's late wake-up does not show as a slow link. */
  gint64 now = clock_now(), through = book_link(command), end = MAX(now, through);
  while (!card.lost && clock_now() < end)
    card_wait(end);
  command->stamps[STAMP_END] = command->hides_time ? command->stamps[STAMP_START] + HIDDEN_COPY_NS : end;
  command_end(command, status);
}

void command_end(SimCommand *command, cl_int status) {
  command->status = status;
  drop_work(command);
  card_wake();
}

gboolean command_notify(SimCommand *command) {
  gboolean called = FALSE;
  for (guint i = 0; i < command->callbacks->len;) {
    Callback callback = g_array_index(command->callbacks, Callback, i);
    if (command->status > callback.status) {
      i++;
      continue;
    }
    g_array_remove_index(command->callbacks, i);
    cl_int status = command->status < 0 ? command->status : callback.status;
    command->object.lent++;
    callback_begin();
    callback.function(command->object.handle, status, callback.user_data);
    callback_end();
    command->object.lent--;
    called = TRUE;
    /* The list may have changed meanwhile. */
    i = 0;
  }
  return called;
}
