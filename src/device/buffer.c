#include "device/buffer.h"

#include "device/private.h"
#include "support/error.h"
#include "support/units.h"

#include <errno.h>
#include <sys/mman.h>

Buffer *buffer_reserve(Device *device, Memory memory, guint64 bytes, Charge charge, GError **error) {
  if (!budget_take(&device->budget, charge, error))
    return NULL;
  Buffer *buffer = g_new(Buffer, 1);
  *buffer = (Buffer){.device = device, .memory = memory, .bytes = bytes, .charge = charge};
  return buffer;
}

static TraceRecord buffer_call_begin(Buffer *buffer, const char *name, Activity activity) {
  TraceRecord call = call_begin(buffer->device, name, activity);
  /* A buffer is known by the call that made it. */
  if (!buffer->id)
    buffer->id = call.id;
  call.buffer = buffer->id;
  call.memory = buffer->memory;
  call.bytes = buffer->bytes;
  return call;
}

gboolean buffer_back_with_heap(Buffer *buffer, GError **error) {
  /* Whole pages, which is the alignment that zero-copy wants. */
  void *heap = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int cause = errno;
  if (heap == MAP_FAILED)
    return fail(error, RIFFLE_ERROR_MEMORY, "cannot allocate %s of host memory: %s; lower --host-memory or --chunk",
                size_text(buffer->bytes).text, g_strerror(cause));
  madvise(heap, buffer->bytes, MADV_HUGEPAGE);
  buffer->heap = heap;
  if (buffer->memory == MEMORY_HEAP)
    buffer->mapped = heap;
  return TRUE;
}

gboolean buffer_back_with_object(Buffer *buffer, cl_mem_flags flags, GError **error) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = buffer_call_begin(buffer, "clCreateBuffer", ACTIVITY_ALLOCATE);
  call.flags = CL_MEM_READ_WRITE | flags;
  call.host_address = (guintptr)buffer->heap;
  call.bytes = buffer->heap ? round_up(buffer->bytes, WRAPPED_GRAIN) : buffer->bytes;
  buffer->object = clCreateBuffer(buffer->device->context->handle, call.flags, call.bytes, buffer->heap, &status);
  return call_end(buffer->device, &call, status, error);
}

gboolean buffer_back_with_borrowed(Buffer *buffer, guint8 *host, GError **error) {
  buffer->heap = host;
  gboolean wrapped = buffer_back_with_object(buffer, CL_MEM_USE_HOST_PTR, error);
  buffer->heap = NULL;
  return wrapped;
}

gboolean buffer_back_with_host_only_object(Buffer *buffer, GError **error) {
  Device *device = buffer->device;
  if (device->info.quirks.host_only_buffers == HOST_ONLY_INTEL)
    return buffer_back_with_object(buffer, CL_MEM_FORCE_HOST_MEMORY_INTEL, error);
  CreateBufferNV create = clGetExtensionFunctionAddressForPlatform(device->info.platform, "clCreateBufferNV");
  cl_int status = CL_INVALID_OPERATION;
  TraceRecord call = buffer_call_begin(buffer, "clCreateBufferNV", ACTIVITY_ALLOCATE);
  call.flags = CL_MEM_READ_WRITE;
  if (create)
    buffer->object =
        create(device->context->handle, call.flags, NV_MEM_LOCATION_HOST | NV_MEM_PINNED, buffer->bytes, NULL, &status);
  return call_end(device, &call, status, error);
}

gboolean buffer_back_with_svm(Buffer *buffer, GError **error) {
  TraceRecord call = buffer_call_begin(buffer, "clSVMAlloc", ACTIVITY_ALLOCATE);
  call.flags = CL_MEM_READ_WRITE;
  buffer->svm = clSVMAlloc(buffer->device->context->handle, call.flags, buffer->bytes, 0);
  call.host_address = (guintptr)buffer->svm;
  return call_end(buffer->device, &call, buffer->svm ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE, error);
}

void buffer_free(Buffer *buffer) {
  Device *device = buffer->device;
  /* A command may still be reading the mapping. */
  device_finish(device, NULL);
  if (buffer->mapped && buffer->memory != MEMORY_HEAP) {
    EnqueueInfo enqueue = {QUEUE_UPLOAD, "release"};
    if (!enqueue_unmap(enqueue, buffer, NULL))
      enqueue_unmap(enqueue, buffer, NULL);
    device_finish(device, NULL);
  }
  if (buffer->object) {
    TraceRecord call = buffer_call_begin(buffer, "clReleaseMemObject", ACTIVITY_RELEASE);
    call_end(device, &call, clReleaseMemObject(buffer->object), NULL);
  }
  if (buffer->svm) {
    TraceRecord call = buffer_call_begin(buffer, "clSVMFree", ACTIVITY_RELEASE);
    clSVMFree(device->context->handle, buffer->svm);
    call_end(device, &call, CL_SUCCESS, NULL);
  }
  if (buffer->heap)
    munmap(buffer->heap, buffer->bytes);
  budget_return(&device->budget, buffer->charge);
  g_free(buffer);
}

static gboolean transfer_begin(Enqueuing *it, EnqueueInfo enqueue, const char *name, Activity activity,
                               const Buffer *buffer, guint64 bytes, GError **error) {
  if (!enqueuing_begin(buffer->device, it, enqueue, name, activity, error))
    return FALSE;
  it->call.buffer = buffer->id;
  it->call.memory = buffer->memory;
  it->call.bytes = bytes;
  return TRUE;
}

static CommandId host_transfer_end(Enqueuing *it, Region region, HostSide host, cl_int status, GError **error) {
  it->call.memory = host.memory;
  it->call.host_address = (guintptr)host.address;
  return enqueuing_end(region.buffer->device, it, status, error);
}

CommandId enqueue_write(EnqueueInfo enqueue, Region to, HostSide from, guint64 bytes, GError **error) {
  const Buffer *buffer = to.buffer;
  Enqueuing it;
  if (!transfer_begin(&it, enqueue, buffer->svm ? "clEnqueueSVMMemcpy" : "clEnqueueWriteBuffer", ACTIVITY_WRITE, buffer,
                      bytes, error))
    return 0;
  cl_int status = buffer->svm ? clEnqueueSVMMemcpy(it.queue, CL_FALSE, buffer->svm + to.offset, from.address, bytes,
                                                   it.wait_count, it.waits, &it.event)
                              : clEnqueueWriteBuffer(it.queue, buffer->object, CL_FALSE, to.offset, bytes, from.address,
                                                     it.wait_count, it.waits, &it.event);
  return host_transfer_end(&it, to, from, status, error);
}

CommandId enqueue_read(EnqueueInfo enqueue, HostSide to, Region from, guint64 bytes, GError **error) {
  Enqueuing it;
  if (!transfer_begin(&it, enqueue, "clEnqueueReadBuffer", ACTIVITY_READ, from.buffer, bytes, error))
    return 0;
  cl_int status = clEnqueueReadBuffer(it.queue, from.buffer->object, CL_FALSE, from.offset, bytes, to.address,
                                      it.wait_count, it.waits, &it.event);
  return host_transfer_end(&it, from, to, status, error);
}

CommandId enqueue_copy(EnqueueInfo enqueue, Region to, Region from, guint64 bytes, GError **error) {
  gboolean downloads = enqueue.traffic == TRAFFIC_DOWNLOAD;
  Enqueuing it;
  if (!transfer_begin(&it, enqueue, "clEnqueueCopyBuffer", ACTIVITY_COPY, (downloads ? from : to).buffer, bytes, error))
    return 0;
  it.call.memory = (downloads ? to : from).buffer->memory;
  cl_int status = clEnqueueCopyBuffer(it.queue, from.buffer->object, to.buffer->object, from.offset, to.offset, bytes,
                                      it.wait_count, it.waits, &it.event);
  return enqueuing_end(to.buffer->device, &it, status, error);
}

CommandId enqueue_zero(EnqueueInfo enqueue, Region to, guint64 bytes, GError **error) {
  static const guint8 zero = 0;
  Enqueuing it;
  if (!transfer_begin(&it, enqueue, "clEnqueueFillBuffer", ACTIVITY_OTHER, to.buffer, bytes, error))
    return 0;
  cl_int status = clEnqueueFillBuffer(it.queue, to.buffer->object, &zero, sizeof zero, to.offset, bytes, it.wait_count,
                                      it.waits, &it.event);
  return enqueuing_end(to.buffer->device, &it, status, error);
}

CommandId enqueue_map(EnqueueInfo enqueue, Region region, guint64 bytes, cl_map_flags flags, GError **error) {
  Buffer *buffer = region.buffer;
  Enqueuing it;
  if (!transfer_begin(&it, enqueue, buffer->svm ? "clEnqueueSVMMap" : "clEnqueueMapBuffer", ACTIVITY_MAP, buffer, bytes,
                      error))
    return 0;
  cl_int status = CL_SUCCESS;
  guint8 *mapped = NULL;
  if (buffer->svm) {
    mapped = buffer->svm + region.offset;
    status = clEnqueueSVMMap(it.queue, CL_FALSE, flags, mapped, bytes, it.wait_count, it.waits, &it.event);
  } else {
    mapped = clEnqueueMapBuffer(it.queue, buffer->object, CL_FALSE, flags, region.offset, bytes, it.wait_count,
                                it.waits, &it.event, &status);
  }
  if (status == CL_SUCCESS) {
    buffer->mapped = mapped;
    buffer->mapped_bytes = bytes;
    buffer->mapped_for = flags;
  }
  it.call.flags = flags;
  it.call.host_address = (guintptr)buffer->mapped;
  return enqueuing_end(buffer->device, &it, status, error);
}

CommandId enqueue_unmap(EnqueueInfo enqueue, Buffer *buffer, GError **error) {
  Enqueuing it;
  if (!transfer_begin(&it, enqueue, buffer->svm ? "clEnqueueSVMUnmap" : "clEnqueueUnmapMemObject", ACTIVITY_UNMAP,
                      buffer, buffer->mapped_bytes, error))
    return 0;
  it.call.flags = buffer->mapped_for;
  it.call.host_address = (guintptr)buffer->mapped;
  cl_int status = buffer->svm ? clEnqueueSVMUnmap(it.queue, buffer->mapped, it.wait_count, it.waits, &it.event)
                              : clEnqueueUnmapMemObject(it.queue, buffer->object, buffer->mapped, it.wait_count,
                                                        it.waits, &it.event);
  if (status == CL_SUCCESS)
    buffer->mapped = NULL;
  return enqueuing_end(buffer->device, &it, status, error);
}

gboolean buffer_map(EnqueueInfo enqueue, Region region, guint64 bytes, cl_map_flags flags, GError **error) {
  CommandId map = enqueue_map(enqueue, region, bytes, flags, error);
  return map && device_wait(region.buffer->device, map, error);
}
