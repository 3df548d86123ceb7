#include "cure/layer/stage/stage.h"

#include "cure/layer/objects/event.h"
#include "cure/layer/stage/background.h"
#include "cure/layer/stage/copiers.h"

static gboolean stand_aside(AsideReason reason) {
  tally_aside(CURE_STAGE, reason);
  return FALSE;
}

static gboolean can_pay(const QueueDevice *device, const CuredMemory *memory, gboolean is_plain, const void *host) {
  layer_lock();
  gboolean is_pinned = host_is_pinned(host);
  layer_unlock();
  if (device->shares_memory && !settings.eager)
    return stand_aside(ASIDE_SHARED_MEMORY);
  if (device->pinning_gains_nothing && !settings.eager)
    return stand_aside(ASIDE_NO_GAIN_FROM_PINNING);
  if (is_pinned)
    return stand_aside(ASIDE_ALREADY_PINNED);
  if (!is_plain || memory->context != device->context)
    return stand_aside(ASIDE_KIND_OF_MEMORY);
  if (has_unseen_commands())
    return stand_aside(ASIDE_EXTENSION);
  return TRUE;
}

static Ring *get_ring(const QueueDevice *device, size_t bytes) {
  static _Atomic guint cores;
  if (cores == 0)
    cores = count_cores();
  AsideReason reason = ASIDE_ONE_CORE;
  Ring *ring = cores > 1 || settings.eager ? ring_get(device, bytes, &reason) : NULL;
  if (!ring)
    stand_aside(reason);
  return ring;
}

/* The head is a command in the program's queue that waits as the transfer would have. It is left out where there is
 * nothing to wait for and no event to give. */
static cl_int enqueue_head(const Command *command, Ring *ring, const RowTransfer *rows, cl_uint wait_count,
                           const cl_event *waits, gboolean gives_event, cl_event *head) {
  if (gives_event)
    return ring_enqueue_token(ring, rows, command->queue->handle, wait_count, waits, head);
  if (command->found_idle && wait_count == 0 && !waits)
    return CL_SUCCESS;
  return next.clEnqueueMarkerWithWaitList(command->queue->handle, wait_count, waits, head);
}

/* Where a step fails, the call passes through after all, and so gets the driver's own answer. */
static gboolean stage_in_call(Command *command, Ring *ring, const RowTransfer *rows, ORDER_PARAMETERS, cl_int *status) {
  cl_event head = NULL;
  if (enqueue_head(command, ring, rows, wait_count, waits, event != NULL, &head) != CL_SUCCESS)
    return stand_aside(ASIDE_FAILED_CALL);
  gboolean is_held = command_hold_queue(command);
  RingOutcome outcome = {.status = head ? next.clWaitForEvents(1, &head) : CL_SUCCESS};
  gint64 start = layer_now();
  if (!is_held)
    stand_aside(ASIDE_BUSY_QUEUE);
  else if (outcome.status == CL_SUCCESS)
    outcome = ring_transfer(ring, rows);
  gint64 duration = layer_now() - start;
  gboolean is_done = is_held && outcome.status == CL_SUCCESS;
  if (is_held)
    command_end_hold(command);

  if (is_done)
    command_note_finished(command);
  if (is_done && event && command->queue->is_profiled) {
    event_follow_stamps(head);
    event_stretch(head, 0, duration);
  }
  if (is_done && event)
    *event = head;
  else if (head)
    next.clReleaseEvent(head);
  *status = outcome.status;
  return is_done || outcome.may_be_running;
}

/* NVIDIA's driver moves heap memory inside the call, even a non-blocking one, so a thread would free no time there. */
static gboolean runs_in_call(const Command *command, cl_bool blocking, gboolean has_wait_list) {
  return blocking || (command->queue->device.is_nvidia && command->found_idle && !has_wait_list);
}

gboolean stage_transfer(Command *command, const Transfer *transfer, cl_bool blocking, ORDER_PARAMETERS,
                        cl_int *status) {
  if (!settings.is_on[CURE_STAGE] || !command->queue ||
      (transfer->kind == TRANSFER_BYTES && transfer->bytes < settings.slot) || !next.clEnqueueMarkerWithWaitList)
    return FALSE;
  layer_lock();
  const CuredMemory *found = memory_find(transfer->memory);
  CuredMemory memory = found ? *found : (CuredMemory){0};
  gboolean is_plain = found && memory_is_plain(found);
  layer_unlock();
  RowTransfer rows;
  if (memory.references == 0 || !transfer_as_rows(transfer, &memory, &rows) || rows_bytes(&rows) < settings.slot ||
      rows.row_bytes > settings.slot || !can_pay(&command->queue->device, &memory, is_plain, rows.host))
    return FALSE;
  if (!command->queue->is_in_order)
    return stand_aside(ASIDE_OUT_OF_ORDER);
  if (!command->began_alone)
    return stand_aside(ASIDE_BUSY_QUEUE);
  /* Drivers differ in what they do behind a user event that fails, and the program must meet its own driver's way. */
  if (!user_events_are_set() || user_event_has_failed())
    return stand_aside(ASIDE_USER_EVENT);
  if (is_in_callback())
    return stand_aside(ASIDE_CALLBACK);
  /* A driver may decide which device has a buffer's latest bytes as each command is enqueued, as PoCL does. A thread
   * would enqueue the pieces after the program's later commands, whose devices would then miss them. */
  gboolean is_in_call = runs_in_call(command, blocking, wait_count > 0 || waits);
  if (!is_in_call && !command->queue->device.is_alone)
    return stand_aside(ASIDE_KIND_OF_MEMORY);

  DEFER_CANCELLATION();
  Ring *ring = get_ring(&command->queue->device, rows_bytes(&rows));
  if (!ring)
    return FALSE;
  if (memory_retain(rows.memory) != CL_SUCCESS) {
    ring_unref(ring);
    return stand_aside(ASIDE_FAILED_CALL);
  }
  StagedTransfer staged = {.ring = ring, .rows = rows, .is_allocated = memory.is_allocated};
  *status = CL_SUCCESS;
  if (!is_in_call)
    return background_start(command, &staged, ORDER_ARGUMENTS);
  gboolean is_staged = stage_in_call(command, ring, &rows, ORDER_ARGUMENTS, status);
  if (is_staged && *status == CL_SUCCESS)
    memory_note_allocated(rows.memory);
  memory_release(rows.memory);
  ring_unref(ring);
  return is_staged;
}

/* A driver may keep the contents on the host until they are used. Staging puts them on the device at once, so it is
 * done only where there is room, and only one device to put them on. */
Ring *stage_prepare_upload(const CuredMemory *buffer, const void *host) {
  QueueDevice device;
  if (!settings.is_on[CURE_STAGE] || buffer->bytes < settings.slot || !context_find_device(buffer->context, &device) ||
      !can_pay(&device, buffer, memory_is_plain(buffer) && memory_allows_host(buffer, TRUE) && device.is_alone, host))
    return NULL;
  layer_lock();
  gboolean is_crowded = device_is_crowded(&device, buffer->bytes);
  layer_unlock();
  if (is_crowded || is_in_callback()) {
    stand_aside(is_crowded ? ASIDE_CROWDED_DEVICE : ASIDE_CALLBACK);
    return NULL;
  }
  return get_ring(&device, buffer->bytes);
}

gboolean stage_upload(Ring *ring, cl_mem buffer, void *host, size_t bytes) {
  DEFER_CANCELLATION();
  RowTransfer rows = {.kind = TRANSFER_BYTES,
                      .is_write = TRUE,
                      .memory = buffer,
                      .host = host,
                      .row_bytes = 1,
                      .host_pitch = 1,
                      .rows = bytes};
  gboolean is_filled = buffer && ring_transfer(ring, &rows).status == CL_SUCCESS;
  ring_unref(ring);
  return is_filled;
}

static void forget(void) {
  rings_forget();
  background_forget();
}

const Cure stage_cure = {.shed = rings_shed, .forget = forget};
