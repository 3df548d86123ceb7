/* Makes, finds and frees rings. */
#include "cure/layer/stage/ring-private.h"

#include <stdlib.h>
#include <string.h>

#define MAX_RINGS 4
/* A token moves a byte or a pixel, to one of many places. */
#define TOKEN_PLACE_BYTES ((size_t)16)
#define TOKEN_PLACES 256
#define TOKEN_BYTES (TOKEN_PLACES * TOKEN_PLACE_BYTES)
/* The flags of cl_nv_create_buffer, which Debian's headers lack. */
#define NV_PINNED_ON_HOST 3

typedef cl_mem (*CreateBufferNV)(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t bytes, void *host,
                                 cl_int *status);

static Ring *rings;

static size_t slots_bytes(void) {
  return RING_SLOTS * settings.slot;
}

static CreateBufferNV find_create_buffer_nv(cl_device_id device) {
  cl_platform_id platform = NULL;
  if (!next.clGetExtensionFunctionAddressForPlatform ||
      next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL) != CL_SUCCESS)
    return NULL;
  return (CreateBufferNV)next.clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV");
}

/* NVIDIA and Intel charge a buffer of CL_MEM_ALLOC_HOST_PTR to the card's memory too, and one of their extensions' to
 * the host's alone. */
static gboolean pin_slots(Ring *ring) {
  size_t bytes = slots_bytes() + 2 * TOKEN_BYTES;
  CreateBufferNV create_buffer_nv = find_create_buffer_nv(ring->device.id);
  cl_mem_flags flags =
      ring->device.host_only_buffers == HOST_ONLY_INTEL ? CL_MEM_FORCE_HOST_MEMORY_INTEL : CL_MEM_ALLOC_HOST_PTR;
  cl_int status = CL_SUCCESS;
  if (create_buffer_nv)
    ring->pinned = create_buffer_nv(ring->device.context, CL_MEM_READ_WRITE, NV_PINNED_ON_HOST, bytes, NULL, &status);
  else
    ring->pinned = next.clCreateBuffer(ring->device.context, flags, bytes, NULL, &status);
  if (ring->pinned)
    ring->slots = next.clEnqueueMapBuffer(ring->queue, ring->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                          NULL, NULL, &status);
  if (ring->slots)
    memset(ring->slots + slots_bytes(), 0, 2 * TOKEN_BYTES);
  return ring->slots != NULL;
}

static gboolean open_ring(Ring *ring) {
  ring->queue = private_queue_new(&ring->device);
  if (!ring->queue || !pin_slots(ring))
    return FALSE;
  ring->token_buffer = next.clCreateBuffer(ring->device.context, CL_MEM_READ_WRITE, TOKEN_BYTES, NULL, NULL);
  ring->copiers = copiers_new();
  return ring->token_buffer && ring->copiers;
}

static void free_ring(Ring *ring) {
  DEFER_CANCELLATION();
  if (ring->copiers)
    copiers_free(ring->copiers);
  if (ring->slots)
    next.clEnqueueUnmapMemObject(ring->queue, ring->pinned, ring->slots, 0, NULL, NULL);
  if (ring->queue)
    private_queue_free(ring->queue);
  cl_mem objects[] = {ring->pinned, ring->token_buffer, ring->token_image};
  for (size_t i = 0; i < G_N_ELEMENTS(objects); i++) {
    if (objects[i])
      next.clReleaseMemObject(objects[i]);
  }
  pthread_mutex_destroy(&ring->turn);
  free(ring);
}

void ring_unref(Ring *ring) {
  layer_lock();
  gboolean is_last = --ring->references == 0;
  layer_unlock();
  if (is_last)
    free_ring(ring);
}

static Ring *find_or_list(const QueueDevice *device) {
  for (Ring *ring = rings; ring; ring = ring->next) {
    if (ring->device.context == device->context && ring->device.id == device->id)
      return ring;
  }
  Ring *ring = queue_next_in(device->context, NULL) ? malloc(sizeof *ring) : NULL;
  if (!ring)
    return NULL;
  *ring = (Ring){.next = rings, .references = 1, .device = *device, .turn = PTHREAD_MUTEX_INITIALIZER};
  rings = ring;
  return ring;
}

static gboolean may_open(const Ring *ring, AsideReason *reason) {
  guint open_count = 0;
  for (const Ring *other = rings; other; other = other->next)
    open_count += other->state != RING_WANTED;
  if (ring->wanted_bytes < STAGE_START_BYTES && !settings.eager)
    *reason = ASIDE_TOO_FEW;
  else if (device_is_crowded(&ring->device, slots_bytes()))
    *reason = ASIDE_CROWDED_DEVICE;
  else if (open_count >= MAX_RINGS)
    *reason = ASIDE_BUDGET;
  else if (is_in_callback())
    *reason = ASIDE_CALLBACK;
  else
    return TRUE;
  return FALSE;
}

static void set_state(Ring *ring, RingState state) {
  layer_lock();
  ring->state = state;
  layer_unlock();
}

void ring_note_broken(Ring *ring) {
  set_state(ring, RING_BROKEN);
}

gboolean ring_is_broken(Ring *ring) {
  layer_lock();
  gboolean is_broken = ring->state == RING_BROKEN;
  layer_unlock();
  return is_broken;
}

Ring *ring_get(const QueueDevice *device, guint64 bytes, AsideReason *reason) {
  layer_lock();
  Ring *ring = find_or_list(device);
  RingState state = ring ? ring->state : RING_BROKEN;
  *reason = state == RING_OPENING ? ASIDE_BUSY_QUEUE : ASIDE_FAILED_CALL;
  gboolean must_open = FALSE;
  if (state == RING_WANTED) {
    ring->wanted_bytes += bytes;
    must_open = may_open(ring, reason);
  }
  if (must_open)
    ring->state = RING_OPENING;
  if (must_open || state == RING_OPEN)
    ring->references++;
  layer_unlock();
  if (!must_open)
    return state == RING_OPEN ? ring : NULL;

  gboolean is_open = open_ring(ring);
  set_state(ring, is_open ? RING_OPEN : RING_BROKEN);
  if (is_open)
    return ring;
  ring_unref(ring);
  return NULL;
}

static Ring *unlist_one(cl_context context, gboolean *had_memory) {
  layer_lock();
  Ring **link = &rings;
  while (*link && (*link)->device.context != context)
    link = &(*link)->next;
  Ring *ring = *link;
  if (ring) {
    *link = ring->next;
    *had_memory |= ring->state != RING_WANTED;
  }
  layer_unlock();
  return ring;
}

gboolean rings_shed(cl_context context) {
  gboolean had_memory = FALSE;
  for (Ring *ring = NULL; (ring = unlist_one(context, &had_memory));)
    ring_unref(ring);
  return had_memory;
}

void rings_forget(void) {
  rings = NULL;
}

/* It is made at first need, since many devices have no images. */
static cl_mem get_token_image(Ring *ring) {
  static const cl_image_format format = {.image_channel_order = CL_RGBA, .image_channel_data_type = CL_UNSIGNED_INT8};
  static const cl_image_desc one_pixel = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
  cl_mem image = ring->token_image;
  if (image)
    return image;
  cl_mem made = next.clCreateImage(ring->device.context, CL_MEM_READ_WRITE, &format, &one_pixel, NULL, NULL);
  if (!made || atomic_compare_exchange_strong(&ring->token_image, &image, made))
    return made;
  next.clReleaseMemObject(made);
  return image;
}

/* Nothing reads what tokens write, but those of two queues may run at once, and should not write the same byte. */
static size_t take_token_place(void) {
  static atomic_uint taken;
  return taken++ % TOKEN_PLACES * TOKEN_PLACE_BYTES;
}

cl_int ring_enqueue_token(Ring *ring, const RowTransfer *rows, cl_command_queue queue, ORDER_PARAMETERS) {
  size_t place = take_token_place();
  RowTransfer token = {.kind = rows->kind,
                       .is_write = rows->is_write,
                       .memory = rows->kind == TRANSFER_IMAGE ? get_token_image(ring) : ring->token_buffer,
                       .host = ring->slots + slots_bytes() + (rows->is_write ? 0 : TOKEN_BYTES) + place,
                       .top = rows->kind == TRANSFER_IMAGE ? 0 : place,
                       .width = 1,
                       .rows = 1};
  return token.memory ? rows_enqueue(&token, queue, ORDER_ARGUMENTS) : CL_OUT_OF_RESOURCES;
}

cl_int ring_enqueue_touch(Ring *ring, const RowTransfer *rows, cl_command_queue queue, ORDER_PARAMETERS) {
  const size_t origin[3] = {rows->left, rows->top, 0}, one_pixel[3] = {1, 1, 1};
  if (rows->kind == TRANSFER_IMAGE)
    return next.clEnqueueCopyImageToBuffer(queue, rows->memory, ring->token_buffer, origin, one_pixel,
                                           take_token_place(), ORDER_ARGUMENTS);
  size_t offset = rows->kind == TRANSFER_BYTES ? rows->top : rows->top * rows->device_pitch + rows->left;
  return next.clEnqueueCopyBuffer(queue, rows->memory, ring->token_buffer, offset, take_token_place(), 1,
                                  ORDER_ARGUMENTS);
}
