#include "cure/layer/batch/batch.h"

#include "cure/layer/batch/scatter.h"
#include "cure/layer/objects/event.h"

#define EAGER_START_WRITES 2

/* The mutex is held while a batch is sent, so that every other thread's command waits for it. It is taken before the
 * layer's lock. No callback is due then, so the driver has no need of a thread that waits here. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local gboolean has_mutex;
static Packet packet;
static CuredQueue *held_queue;
static atomic_bool is_holding;
static _Atomic cl_int untold_failure;

/* It fails where a signal handler or a destructor callback has interrupted this thread's own work on the batch. */
static gboolean take_mutex(void) {
  if (has_mutex)
    return FALSE;
  has_mutex = TRUE;
  pthread_mutex_lock(&mutex);
  return TRUE;
}

static void leave_mutex(void) {
  pthread_mutex_unlock(&mutex);
  has_mutex = FALSE;
}

static guint start_writes(void) {
  return settings.eager ? EAGER_START_WRITES : BATCH_START_WRITES;
}

void batch_end_run(CuredQueue *queue) {
  if (queue->small_writes > 0)
    queue->earlier_small_writes = queue->small_writes;
  queue->small_writes = 0;
}

/* Behind another queue's kernel, ours might wait long. The call that ends the batch has enqueued nothing yet. */
static gboolean suits_kernel(const CuredQueue *held) {
  layer_lock();
  gboolean suits = held->device.is_alone && !device_is_crowded(&held->device, settings.batch);
  for (const CuredQueue *queue = NULL; suits && (queue = queue_next_in(held->device.context, queue));)
    suits = queue_is_idle(queue) || (queue->open_calls == 1 && queue->was_found_idle) || settings.eager;
  layer_unlock();
  return suits && (!held->device.shares_memory || settings.eager);
}

/* A batch that ends as soon as it starts, as where two queues take turns, costs more than it saves. */
static void send_held(void) {
  if (!is_holding)
    return;
  DEFER_CANCELLATION();
  layer_lock();
  if (packet.write_count < start_writes())
    held_queue->small_writes = held_queue->earlier_small_writes = 0;
  layer_unlock();
  packet_merge(&packet);
  cl_int status = scatter(&packet, held_queue, suits_kernel(held_queue));
  if (status != CL_SUCCESS)
    untold_failure = status;
  packet_empty(&packet);
  is_holding = FALSE;
}

void batch_send_before_query(void) {
  if (is_holding && take_mutex()) {
    send_held();
    leave_mutex();
  }
}

static cl_int take_failure(void) {
  return untold_failure == CL_SUCCESS ? CL_SUCCESS : atomic_exchange(&untold_failure, CL_SUCCESS);
}

cl_int batch_send(void) {
  batch_send_before_query();
  return take_failure();
}

static BatchAnswer stand_aside(AsideReason reason, BatchAnswer answer) {
  tally_aside(CURE_BATCH, reason);
  return answer;
}

/* Says BATCH_TAKEN where only the queue's earlier commands could stand in the way. Hold the lock. */
static BatchAnswer judge(const Transfer *write, const CuredQueue *queue, const CuredMemory *memory) {
  RowTransfer rows;
  if (!queue || !memory || memory->references == 0 || memory->context != queue->device.context ||
      !transfer_as_rows(write, memory, &rows))
    return BATCH_REFUSED;
  if (!memory_is_plain(memory) || memory->parent)
    return stand_aside(ASIDE_KIND_OF_MEMORY, BATCH_REFUSED);
  if (!queue->is_in_order)
    return stand_aside(ASIDE_OUT_OF_ORDER, BATCH_REFUSED);
  if (has_unseen_commands())
    return stand_aside(ASIDE_EXTENSION, BATCH_REFUSED);
  if (callbacks_are_due())
    return stand_aside(ASIDE_CALLBACK, BATCH_REFUSED);
  if (user_event_has_failed())
    return stand_aside(ASIDE_USER_EVENT, BATCH_REFUSED);
  if (queue->open_calls > 0)
    return stand_aside(ASIDE_BUSY_QUEUE, BATCH_REFUSED);
  gboolean is_long_run = queue->small_writes >= start_writes() || queue->earlier_small_writes >= 2 * start_writes();
  if (!is_long_run || !memory->is_allocated)
    return stand_aside(ASIDE_TOO_FEW, BATCH_NOT_YET);
  return BATCH_TAKEN;
}

/* A blocking write would wait for the queue anyway. Another may wait only for the small writes before it. */
static gboolean may_finish(const CuredQueue *queue, cl_bool blocking) {
  return user_events_are_set() && (blocking || queue->last_large_command <= queue->finished_through);
}

/* Takes the write, or says whether it could once the queue is finished. */
static BatchAnswer try_to_hold(const Transfer *write, cl_command_queue handle, cl_bool blocking,
                               gboolean *must_finish) {
  if (is_holding && (held_queue->handle != handle || !packet_has_room(&packet, write->bytes)))
    send_held();
  if (!packet_reserve(&packet) || untold_failure != CL_SUCCESS)
    return BATCH_REFUSED;
  layer_lock();
  CuredQueue *queue = queue_find(handle);
  CuredMemory *memory = memory_find(write->memory);
  BatchAnswer answer = judge(write, queue, memory);
  if (answer == BATCH_TAKEN && !queue_is_idle(queue)) {
    *must_finish = may_finish(queue, blocking);
    answer = *must_finish ? BATCH_NOT_YET : stand_aside(ASIDE_BUSY_QUEUE, BATCH_NOT_YET);
  }
  if (answer != BATCH_REFUSED && queue->small_writes < G_MAXUINT)
    queue->small_writes++;
  gboolean is_read_only = FALSE;
  if (answer == BATCH_TAKEN) {
    held_queue = queue;
    is_holding = TRUE;
    memory->is_batched = TRUE;
    is_read_only = (memory->flags & CL_MEM_READ_ONLY) != 0;
  }
  layer_unlock();
  if (answer == BATCH_TAKEN) {
    packet_add(&packet, write, is_read_only);
    tally_count(CURE_BATCH, write->bytes);
  }
  return answer;
}

static BatchAnswer offer_once(const Transfer *write, cl_command_queue queue, cl_bool blocking, gboolean *must_finish) {
  if (!take_mutex())
    return BATCH_REFUSED;
  BatchAnswer answer = try_to_hold(write, queue, blocking, must_finish);
  leave_mutex();
  return answer;
}

BatchAnswer batch_offer(const Transfer *transfer, cl_command_queue queue, cl_bool blocking, cl_int *status) {
  if (!settings.is_on[CURE_BATCH] || transfer->kind != TRANSFER_BYTES || !transfer->is_write ||
      transfer->bytes > MIN(settings.small, settings.batch))
    return BATCH_REFUSED;
  gboolean must_finish = FALSE;
  BatchAnswer answer = offer_once(transfer, queue, blocking, &must_finish);
  if (!must_finish)
    return answer;
  /* A failure here may be that of an earlier batch, which must be told. */
  Command command = {.is_small_write = TRUE};
  *status = command_begin(&command, queue);
  if (*status != CL_SUCCESS)
    return BATCH_TAKEN;
  if (queue_finish(queue) == CL_SUCCESS)
    command_note_finished(&command);
  command_end(&command, CL_SUCCESS);
  return offer_once(transfer, queue, blocking, &must_finish);
}

static gboolean shed(cl_context context) {
  if (!take_mutex())
    return FALSE;
  gboolean kept_any = scatter_shed(context);
  if (!is_holding)
    packet_free(&packet);
  leave_mutex();
  return kept_any;
}

static void forget(void) {
  pthread_mutex_init(&mutex, NULL);
  packet = (Packet){0};
  is_holding = FALSE;
  scatter_forget();
}

const Cure batch_cure = {.shed = shed, .forget = forget};
