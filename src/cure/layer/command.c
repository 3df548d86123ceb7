#include "cure/layer/command.h"

#include "cure/layer/batch/batch.h"

#include <stdlib.h>

struct Gate {
  Gate *next;
  cl_event event;
};

static guint64 last_number;

guint64 last_command_number(void) {
  return last_number;
}

void gate_open(cl_event gate, cl_int execution_status) {
  /* A gate that stayed shut would hang the program, so this is worth a second try. */
  if (next.clSetUserEventStatus(gate, execution_status) != CL_SUCCESS)
    next.clSetUserEventStatus(gate, execution_status);
  next.clReleaseEvent(gate);
}

static cl_int enqueue_gate(CuredQueue *queue, guint64 holder) {
  cl_int status = CL_OUT_OF_HOST_MEMORY;
  Gate *gate = malloc(sizeof *gate);
  cl_event event = gate ? next.clCreateUserEvent(queue->device.context, &status) : NULL;
  if (!event) {
    free(gate);
    return status;
  }
  status = next.clEnqueueBarrierWithWaitList(queue->handle, 1, &event, NULL);
  layer_lock();
  gboolean is_held = queue->held_by == holder;
  if (is_held) {
    *gate = (Gate){.next = queue->gates, .event = event};
    queue->gates = gate;
  }
  layer_unlock();
  if (!is_held) {
    gate_open(event, CL_COMPLETE);
    free(gate);
  }
  return status;
}

static void enter(Command *command, CuredQueue *queue) {
  command->queue = queue;
  command->number = ++last_number;
  command->began_alone = queue->open_calls == 0;
  command->found_idle = command->began_alone && queue_is_idle(queue);
  queue->was_found_idle = command->found_idle;
  queue->users++;
  queue->open_calls++;
  queue->last_command = command->number;
  if (!command->is_small_write) {
    queue->last_large_command = command->number;
    batch_end_run(queue);
  }
}

/* The queue is marked busy before the batch is looked at, and a write joins a batch only on an idle queue. So of two
 * threads that do these things at once, one sees the other. */
cl_int command_begin(Command *command, cl_command_queue handle) {
  layer_lock();
  CuredQueue *queue = queue_find(handle);
  if (queue)
    enter(command, queue);
  else
    lost_sight_count++;
  guint64 holder = queue ? queue->held_by : 0;
  layer_unlock();

  cl_int status = batch_send();
  if (status == CL_SUCCESS && holder)
    status = enqueue_gate(queue, holder);
  return status == CL_SUCCESS ? status : command_end(command, status);
}

gboolean command_should_retry(Command *command, cl_int status) {
  if (status == CL_SUCCESS || command->was_retried)
    return FALSE;
  command->was_retried = TRUE;
  return cures_make_room(status);
}

/* Where another thread was inside a call, its command has a lower number but may lie later in the queue. */
void command_note_finished(const Command *command) {
  if (!command->queue || !command->began_alone)
    return;
  layer_lock();
  command->queue->finished_through = MAX(command->queue->finished_through, command->number);
  layer_unlock();
}

cl_int command_end(Command *command, cl_int status) {
  CuredQueue *queue = command->queue;
  if (!queue)
    return status;
  layer_lock();
  queue->open_calls--;
  layer_unlock();
  queue_leave(queue);
  return status;
}

static gboolean is_alone(const Command *command) {
  return command->began_alone && command->queue->last_command == command->number;
}

gboolean command_is_alone(const Command *command) {
  layer_lock();
  gboolean alone = is_alone(command);
  layer_unlock();
  return alone;
}

gboolean command_hold_queue(const Command *command) {
  layer_lock();
  gboolean alone = is_alone(command);
  if (alone)
    command->queue->held_by = command->number;
  layer_unlock();
  return alone;
}

void command_end_hold(const Command *command) {
  layer_lock();
  Gate *gates = command->queue->gates;
  command->queue->gates = NULL;
  command->queue->held_by = 0;
  layer_unlock();
  while (gates) {
    Gate *gate = gates;
    gates = gate->next;
    gate_open(gate->event, CL_COMPLETE);
    free(gate);
  }
}

static cl_int take_untold_failure(CuredQueue *queue) {
  layer_lock();
  cl_int status = queue->untold_failure;
  queue->untold_failure = CL_SUCCESS;
  layer_unlock();
  return status;
}

cl_int command_finish_queue(Command *command, cl_command_queue queue) {
  cl_int status = command_begin(command, queue);
  if (status != CL_SUCCESS)
    return status;
  status = queue_finish(queue);
  if (status == CL_SUCCESS)
    command_note_finished(command);
  if (status == CL_SUCCESS && command->queue)
    status = take_untold_failure(command->queue);
  return command_end(command, status);
}
