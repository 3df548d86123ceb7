/* A kept buffer passes through three states. It waits until the commands that might use it are complete, it is cleared
 * on the pool's own queue, and then it is ready. */
#include "cure/layer/pool/pool.h"

#include "cure/layer/command.h"
#include "cure/layer/objects/event.h"
#include "cure/layer/pool/progress.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define MAX_KEPT 64
#define REMEMBERED_SHAPES 64
/* The pool takes at most one part in this many of a device's memory. */
#define DEVICE_SHARE 8
#define MAX_SHED_WAIT (NS_PER_SECOND / 10)

typedef struct {
  size_t bytes;
  cl_mem_flags flags; /* as the driver knows them */
} Shape;

typedef struct {
  cl_mem handle;
  Shape shape;
  guint64 last_command; /* that might use it */
  guint64 lost_sight_count;
  cl_event clearing;
} KeptBuffer;

/* One thread at a time borrows a pool, and may then call the driver. Another that finds it borrowed passes its call on.
 */
typedef struct Pool {
  /* The lock guards these. */
  struct Pool *next;
  gboolean is_borrowed, is_shed;

  QueueDevice device;
  cl_command_queue queue;
  KeptBuffer kept[MAX_KEPT]; /* oldest first */
  guint count;
  guint64 bytes;
  Shape released[REMEMBERED_SHAPES]; /* a ring */
  guint release_count;
} Pool;

static Pool *pools;

static gboolean stand_aside(AsideReason reason) {
  tally_aside(CURE_POOL, reason);
  return FALSE;
}

static gboolean is_same_shape(Shape one, Shape other) {
  return one.bytes == other.bytes && one.flags == other.flags;
}

static cl_mem remove_at(Pool *pool, guint index) {
  KeptBuffer buffer = pool->kept[index];
  pool->count--;
  pool->bytes -= buffer.shape.bytes;
  memmove(&pool->kept[index], &pool->kept[index + 1], (pool->count - index) * sizeof buffer);
  if (buffer.clearing)
    next.clReleaseEvent(buffer.clearing);
  return buffer.handle;
}

static void release_at(Pool *pool, guint index) {
  cl_mem handle = remove_at(pool, index);
  memory_remove(handle);
  next.clReleaseMemObject(handle);
}

static void free_pool(Pool *pool) {
  DEFER_CANCELLATION();
  if (pool->queue)
    private_queue_free(pool->queue);
  while (pool->count > 0)
    release_at(pool, pool->count - 1);
  free(pool);
}

static Pool **find_link(cl_context context) {
  Pool **link = &pools;
  while (*link && (*link)->device.context != context)
    link = &(*link)->next;
  return link;
}

static Pool *borrow(const QueueDevice *device) {
  layer_lock();
  Pool **link = find_link(device->context);
  if (!*link && queue_next_in(device->context, NULL) && (*link = calloc(1, sizeof(Pool))))
    (*link)->device = *device;
  Pool *pool = *link && !(*link)->is_borrowed ? *link : NULL;
  if (pool)
    pool->is_borrowed = TRUE;
  layer_unlock();
  return pool;
}

static void give_back(Pool *pool) {
  layer_lock();
  pool->is_borrowed = FALSE;
  gboolean is_shed = pool->is_shed;
  layer_unlock();
  if (is_shed)
    free_pool(pool);
}

/* A caller that is short of memory needs it now, so this gives a borrower a moment to finish. */
static gboolean shed(cl_context context) {
  gint64 deadline = is_in_callback() ? 0 : layer_now() + MAX_SHED_WAIT;
  layer_lock();
  Pool **link = NULL;
  while (*(link = find_link(context)) && (*link)->is_borrowed && layer_now() < deadline) {
    layer_unlock();
    sched_yield();
    layer_lock();
  }
  Pool *pool = *link;
  gboolean is_ours = pool && !pool->is_borrowed;
  if (pool) {
    *link = pool->next;
    pool->is_shed = TRUE;
  }
  layer_unlock();
  if (!is_ours)
    return FALSE;
  gboolean kept_any = pool->count > 0;
  free_pool(pool);
  return kept_any;
}

/* Drivers fill faster with a wider pattern, which must divide the size. */
static gboolean start_clearing(Pool *pool, KeptBuffer *buffer) {
  static const char zeros[16];
  size_t pattern_bytes = sizeof zeros;
  while (buffer->shape.bytes % pattern_bytes != 0)
    pattern_bytes /= 2;
  if (!pool->queue)
    pool->queue = private_queue_new(&pool->device);
  return pool->queue &&
         next.clEnqueueFillBuffer(pool->queue, buffer->handle, zeros, pattern_bytes, 0, buffer->shape.bytes, 0, NULL,
                                  &buffer->clearing) == CL_SUCCESS &&
         next.clFlush(pool->queue) == CL_SUCCESS;
}

/* Progress is read first, so a queue that vanished while it was busy has been counted by the time that is checked. */
static void clear_unused(Pool *pool) {
  guint64 finished_through = progress_of_context(pool->device.context);
  layer_lock();
  guint64 lost_count = lost_sight_count;
  layer_unlock();
  for (guint i = pool->count; i-- > 0;) {
    KeptBuffer *buffer = &pool->kept[i];
    if (buffer->clearing)
      continue;
    if (buffer->lost_sight_count != lost_count ||
        (buffer->last_command <= finished_through && !start_clearing(pool, buffer)))
      release_at(pool, i);
  }
}

static cl_mem take_ready(Pool *pool, Shape shape) {
  for (guint i = 0; i < pool->count; i++) {
    if (!is_same_shape(pool->kept[i].shape, shape) || !pool->kept[i].clearing)
      continue;
    cl_int status = CL_SUCCESS;
    if (event_is_complete(pool->kept[i].clearing, &status))
      return remove_at(pool, i);
    if (status != CL_SUCCESS) {
      release_at(pool, i);
      return NULL;
    }
  }
  return NULL;
}

static gboolean has_waiting_buffer(const Pool *pool) {
  for (guint i = 0; i < pool->count; i++) {
    if (!pool->kept[i].clearing)
      return TRUE;
  }
  return FALSE;
}

static gboolean was_released(const Pool *pool, Shape shape) {
  for (guint i = 0; i < REMEMBERED_SHAPES; i++) {
    if (is_same_shape(pool->released[i], shape))
      return TRUE;
  }
  return FALSE;
}

/* Drivers serve smaller buffers from pools of their own, as the C library does on a device that shares memory. */
static gboolean is_for_pool(const CuredMemory *memory, QueueDevice *device) {
  if (!settings.is_on[CURE_POOL] || memory->type != CL_MEM_OBJECT_BUFFER || memory->parent ||
      (memory->bytes < POOL_MIN_BYTES && !settings.eager) || !next.clEnqueueFillBuffer ||
      !context_find_device(memory->context, device))
    return FALSE;
  return !device->shares_memory || memory->bytes >= POOL_MIN_SHARED_BYTES || settings.eager;
}

cl_mem pool_take(CuredMemory *wanted) {
  QueueDevice device;
  Pool *pool = is_for_pool(wanted, &device) && !is_in_callback() && !has_unseen_commands() ? borrow(&device) : NULL;
  if (!pool)
    return NULL;
  DEFER_CANCELLATION();
  Shape shape = {.bytes = wanted->bytes, .flags = wanted->flags};
  wanted->is_recurring = was_released(pool, shape);
  clear_unused(pool);
  cl_mem handle = take_ready(pool, shape);
  if (!handle && has_waiting_buffer(pool)) {
    progress_probe(device.context);
    clear_unused(pool);
  }
  give_back(pool);
  if (handle) {
    memory_revive(handle, wanted);
    tally_count(CURE_POOL, shape.bytes);
  }
  return handle;
}

static guint64 budget_of(const QueueDevice *device) {
  return MIN(settings.pool, device->memory_bytes / DEVICE_SHARE);
}

static gboolean may_keep(const CuredMemory *memory, const QueueDevice *device, Shape shape) {
  layer_lock();
  gboolean is_crowded = device_is_crowded(device, 0);
  layer_unlock();
  if (!memory_is_plain(memory) || memory->is_watched || (shape.flags & CL_MEM_COPY_HOST_PTR) || !device->is_alone)
    return stand_aside(ASIDE_KIND_OF_MEMORY);
  if (has_unseen_commands())
    return stand_aside(ASIDE_EXTENSION);
  if (user_event_has_failed())
    return stand_aside(ASIDE_USER_EVENT);
  if (is_crowded)
    return stand_aside(ASIDE_CROWDED_DEVICE);
  if (shape.bytes > budget_of(device))
    return stand_aside(ASIDE_BUDGET);
  return TRUE;
}

static gboolean is_being_cleared(const KeptBuffer *buffer) {
  cl_int state = CL_COMPLETE;
  if (buffer->clearing)
    next.clGetEventInfo(buffer->clearing, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state > CL_COMPLETE;
}

/* Releasing a buffer that is being cleared would make no room, since its fill keeps the memory. */
static gboolean add(Pool *pool, cl_mem handle, const CuredMemory *memory, Shape shape) {
  while (pool->count == MAX_KEPT || pool->bytes + shape.bytes > budget_of(&pool->device)) {
    if (is_being_cleared(&pool->kept[0]))
      return stand_aside(ASIDE_BUDGET);
    release_at(pool, 0);
  }
  layer_lock();
  pool->kept[pool->count++] = (KeptBuffer){.handle = handle,
                                           .shape = shape,
                                           .last_command = last_command_number(),
                                           .lost_sight_count = memory->lost_sight_count};
  layer_unlock();
  pool->bytes += shape.bytes;
  return TRUE;
}

/* A buffer is kept only if the program made it after releasing one like it, so one that is used once costs nothing. */
gboolean pool_keep(cl_mem handle, const CuredMemory *memory) {
  QueueDevice device;
  Shape shape = {.bytes = memory->bytes, .flags = memory->flags & ~(memory->hides_copy ? CL_MEM_COPY_HOST_PTR : 0)};
  Pool *pool = is_for_pool(memory, &device) && may_keep(memory, &device, shape) ? borrow(&device) : NULL;
  if (!pool)
    return FALSE;
  DEFER_CANCELLATION();
  if (!was_released(pool, shape))
    pool->released[pool->release_count++ % REMEMBERED_SHAPES] = shape;
  gboolean is_kept =
      memory->is_recurring || settings.eager ? add(pool, handle, memory, shape) : stand_aside(ASIDE_TOO_FEW);
  if (!is_in_callback())
    clear_unused(pool);
  give_back(pool);
  return is_kept;
}

static void forget(void) {
  pools = NULL;
}

const Cure pool_cure = {.shed = shed, .forget = forget};
