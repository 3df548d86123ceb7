/* The commands that bring bytes to the host. */
#include "cure/digest/arrivals.h"
#include "cure/digest/memory.h"

/* One such command, from before the call until after it. */
typedef struct {
  DigestCall call;
  guint64 origin;
  HostBox box;
  gboolean is_blocking;
  gboolean is_compared;
  Fence fence;
  cl_event *event; /* to give the driver: the program's, or the next member where it wants none */
  cl_event own_event;
} Fetch;

static void begin(Fetch *fetch, cl_command_queue queue, cl_bool blocking, cl_event *event) {
  fetch->is_blocking = blocking != CL_FALSE;
  fetch->fence = arrivals_make_fence(FENCE_IN_ORDER, queue);
  fetch->event = event || blocking || !fetch->is_compared ? event : &fetch->own_event;
}

static void begin_read(Fetch *fetch, cl_command_queue queue, cl_bool blocking, cl_event *event) {
  /* Shared virtual memory may lie on the device. It is compared when the program maps it. */
  fetch->is_compared = !memory_is_svm(fetch->box.first);
  if (!fetch->is_compared)
    memory_note_written(fetch->box.first);
  arrivals_give_up_in(&fetch->box);
  begin(fetch, queue, blocking, event);
}

static void begin_map(Fetch *fetch, const void *object, cl_map_flags flags, cl_command_queue queue, cl_bool blocking,
                      cl_event *event) {
  /* Drivers take no flags to mean both. */
  cl_map_flags access = flags ? flags : CL_MAP_READ | CL_MAP_WRITE;
  gboolean is_to_be_filled = access & CL_MAP_WRITE && memory_is_blank(object);
  fetch->is_compared = access & CL_MAP_READ && !is_to_be_filled;
  begin(fetch, queue, blocking, event);
  /* NVIDIA's driver can complete a map that moves nothing before the commands ahead of it. */
  fetch->fence.kind = FENCE_ASSUMED;
}

static cl_int end(const Fetch *fetch, cl_int status) {
  if (fetch->is_blocking)
    arrivals_pass_fence(&fetch->fence, status);
  if (status != CL_SUCCESS || !fetch->is_compared)
    return status;
  gsize bytes = host_box_get_bytes(&fetch->box);
  Digest *digest = bytes > 0 && fetch->box.first ? log_add(fetch->call, fetch->origin, bytes) : NULL;
  if (!fetch->is_blocking) {
    if (fetch->event != &fetch->own_event)
      next.clRetainEvent(*fetch->event);
    arrivals_expect(digest, &fetch->box, fetch->fence.queue, *fetch->event);
  } else if (digest) {
    log_hash(digest, &fetch->box);
  }
  return status;
}

static cl_int end_map(const Fetch *fetch, cl_int status) {
  if (status == CL_SUCCESS)
    memory_add_mapping(&fetch->box);
  return end(fetch, status);
}

static guint64 hash_origin(const size_t *origin) {
  return origin ? hash_more(0, origin, 3 * sizeof *origin) : 0;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                          void *host, ORDER_PARAMETERS) {
  Fetch fetch = {.call = DIGEST_READ_BUFFER, .origin = offset, .box = host_stretch(host, bytes)};
  begin_read(&fetch, queue, blocking, event);
  cl_int status =
      next.clEnqueueReadBuffer(queue, buffer, blocking, offset, bytes, host, wait_count, waits, fetch.event);
  return end(&fetch, status);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                             const size_t *host_origin, const size_t *sides, size_t row_pitch, size_t slice_pitch,
                             size_t host_row_pitch, size_t host_slice_pitch, void *host, ORDER_PARAMETERS) {
  Fetch fetch = {.call = DIGEST_READ_RECTANGLE, .origin = hash_origin(origin)};
  if (host && host_origin && sides) {
    fetch.box = host_box(host, sides, 1, host_row_pitch, host_slice_pitch);
    fetch.box.first += host_origin[2] * fetch.box.slice_pitch + host_origin[1] * fetch.box.row_pitch + host_origin[0];
  }
  begin_read(&fetch, queue, blocking, event);
  cl_int status =
      next.clEnqueueReadBufferRect(queue, buffer, blocking, origin, host_origin, sides, row_pitch, slice_pitch,
                                   host_row_pitch, host_slice_pitch, host, wait_count, waits, fetch.event);
  return end(&fetch, status);
}

static HostBox image_on_host(cl_mem image, const void *host, const size_t *sides, gsize row_pitch, gsize slice_pitch) {
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  size_t element_bytes = 0;
  if (image && host && sides)
    next.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, NULL);
  if (type == CL_MEM_OBJECT_BUFFER)
    return host_stretch(host, 0);
  next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element_bytes, &element_bytes, NULL);
  /* In an array of one-dimensional images, each row is a slice. */
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
    row_pitch = slice_pitch;
  return host_box(host, sides, element_bytes, row_pitch, slice_pitch);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                         const size_t *sides, size_t row_pitch, size_t slice_pitch, void *host, ORDER_PARAMETERS) {
  Fetch fetch = {.call = DIGEST_READ_IMAGE,
                 .origin = hash_origin(origin),
                 .box = image_on_host(image, host, sides, row_pitch, slice_pitch)};
  begin_read(&fetch, queue, blocking, event);
  cl_int status = next.clEnqueueReadImage(queue, image, blocking, origin, sides, row_pitch, slice_pitch, host,
                                          wait_count, waits, fetch.event);
  return end(&fetch, status);
}

static cl_int copy_svm(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                       ORDER_PARAMETERS) {
  Fetch fetch = {.call = DIGEST_COPY_SVM, .box = host_stretch(to, bytes)};
  begin_read(&fetch, queue, blocking, event);
  /* A copy to the device promises no more than a write. */
  if (!fetch.is_compared)
    fetch.fence.kind = FENCE_ASSUMED;
  return end(&fetch, next.clEnqueueSVMMemcpy(queue, blocking, to, from, bytes, wait_count, waits, fetch.event));
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t bytes, ORDER_PARAMETERS, cl_int *status_out) {
  Fetch fetch = {.call = DIGEST_MAP_BUFFER, .origin = offset};
  cl_int status = CL_SUCCESS;
  begin_map(&fetch, buffer, flags, queue, blocking, event);
  void *host =
      next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, wait_count, waits, fetch.event, &status);
  fetch.box = host_stretch(host, bytes);
  return created(host, end_map(&fetch, status), status_out);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin,
                       const size_t *sides, size_t *row_pitch, size_t *slice_pitch, ORDER_PARAMETERS,
                       cl_int *status_out) {
  Fetch fetch = {.call = DIGEST_MAP_IMAGE, .origin = hash_origin(origin)};
  cl_int status = CL_SUCCESS;
  begin_map(&fetch, image, flags, queue, blocking, event);
  void *host = next.clEnqueueMapImage(queue, image, blocking, flags, origin, sides, row_pitch, slice_pitch, wait_count,
                                      waits, fetch.event, &status);
  if (status == CL_SUCCESS && row_pitch)
    fetch.box = image_on_host(image, host, sides, *row_pitch, slice_pitch ? *slice_pitch : 0);
  return created(host, end_map(&fetch, status), status_out);
}

static cl_int map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *address, size_t bytes,
                      ORDER_PARAMETERS) {
  Fetch fetch = {.call = DIGEST_MAP_SVM, .box = host_stretch(address, bytes)};
  begin_map(&fetch, address, flags, queue, blocking, event);
  return end_map(&fetch, next.clEnqueueSVMMap(queue, blocking, flags, address, bytes, wait_count, waits, fetch.event));
}

/* What the program wrote through a mapping did not come from the device, but the next map brings it back. */
static cl_int unmap(cl_command_queue queue, cl_mem object, void *host, ORDER_PARAMETERS) {
  memory_end_mapping(host);
  memory_note_written(object);
  return next.clEnqueueUnmapMemObject(queue, object, host, ORDER_ARGUMENTS);
}

static cl_int unmap_svm(cl_command_queue queue, void *address, ORDER_PARAMETERS) {
  memory_end_mapping(address);
  memory_note_written(address);
  return next.clEnqueueSVMUnmap(queue, address, ORDER_ARGUMENTS);
}

void reads_install(cl_icd_dispatch *table) {
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueReadBufferRect = read_rectangle;
  table->clEnqueueReadImage = read_image;
  table->clEnqueueSVMMemcpy = copy_svm;
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueMapImage = map_image;
  table->clEnqueueSVMMap = map_svm;
  table->clEnqueueUnmapMemObject = unmap;
  table->clEnqueueSVMUnmap = unmap_svm;
}
