/* Commands on buffers. */
#include "capture/layer/calls/transfer.h"

#define RECTANGLE_PARAMETERS                                                                                           \
  const size_t *origin, const size_t *other_origin, const size_t *sides, size_t row_pitch, size_t slice_pitch,         \
      size_t other_row_pitch, size_t other_slice_pitch
#define RECTANGLE origin, other_origin, sides, row_pitch, slice_pitch, other_row_pitch, other_slice_pitch

static Place in_rectangle(const TracedCommand *it, cl_mem buffer, const size_t *origin, const size_t *sides,
                          size_t row_pitch, size_t slice_pitch) {
  return command_accepted(it) ? in_box(buffer, origin, sides, 1, row_pitch, slice_pitch) : in_object(buffer);
}

static HostBox rectangle_on_host(const TracedCommand *it, const void *host, const size_t *origin, const size_t *sides,
                                 size_t row_pitch, size_t slice_pitch) {
  if (!command_accepted(it))
    return host_stretch(host, 0);
  HostBox box = host_box(host, sides, 1, row_pitch, slice_pitch);
  box.first += origin[0] + origin[1] * box.row_pitch + origin[2] * box.slice_pitch;
  return box;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           const void *host, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueWriteBuffer, ACTIVITY_WRITE, buffer, blocking, offset, bytes, host);
  return transfer_end_with_host(&it, in_buffer(buffer, offset), host_stretch(host, bytes), blocking);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                          void *host, ORDER_PARAMETERS) {
  TracedCommand it;
  contents_before_read(host, bytes);
  ENQUEUE(&it, clEnqueueReadBuffer, ACTIVITY_READ, buffer, blocking, offset, bytes, host);
  return transfer_end_with_host(&it, in_buffer(buffer, offset), host_stretch(host, bytes), blocking);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t bytes, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueCopyBuffer, ACTIVITY_COPY, from, to, from_offset, to_offset, bytes);
  return transfer_end_copy(&it, in_buffer(from, from_offset), in_buffer(to, to_offset), bytes, CL_FALSE);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, RECTANGLE_PARAMETERS,
                              const void *host, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueWriteBufferRect, ACTIVITY_WRITE, buffer, blocking, RECTANGLE, host);
  return transfer_end_with_host(&it, in_rectangle(&it, buffer, origin, sides, row_pitch, slice_pitch),
                                rectangle_on_host(&it, host, other_origin, sides, other_row_pitch, other_slice_pitch),
                                blocking);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, RECTANGLE_PARAMETERS, void *host,
                             ORDER_PARAMETERS) {
  TracedCommand it;
  contents_before_read(host, 1);
  ENQUEUE(&it, clEnqueueReadBufferRect, ACTIVITY_READ, buffer, blocking, RECTANGLE, host);
  return transfer_end_with_host(&it, in_rectangle(&it, buffer, origin, sides, row_pitch, slice_pitch),
                                rectangle_on_host(&it, host, other_origin, sides, other_row_pitch, other_slice_pitch),
                                blocking);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLE_PARAMETERS, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueCopyBufferRect, ACTIVITY_COPY, from, to, RECTANGLE);
  return transfer_end_copy(&it, in_rectangle(&it, from, origin, sides, row_pitch, slice_pitch),
                           in_rectangle(&it, to, other_origin, sides, other_row_pitch, other_slice_pitch),
                           command_box_bytes(&it, sides, 1), CL_FALSE);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                          size_t offset, size_t bytes, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueFillBuffer, ACTIVITY_OTHER, buffer, pattern, pattern_bytes, offset, bytes);
  return transfer_end_fill(&it, in_buffer(buffer, offset), bytes);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t bytes, ORDER_PARAMETERS, cl_int *status_out) {
  TracedCommand it;
  cl_int status = CL_SUCCESS;
  command_begin(&it, "clEnqueueMapBuffer", ACTIVITY_MAP, queue, wait_count, waits, event);
  void *host =
      next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, wait_count, waits, it.event, &status);
  call_returned(&it.call, status);
  transfer_end_map(&it, in_buffer(buffer, offset), host, bytes, flags, blocking);
  return created(host, status, status_out);
}

static cl_int unmap(cl_command_queue queue, cl_mem object, void *host, ORDER_PARAMETERS) {
  TracedCommand it;
  contents_before_unmapping();
  ENQUEUE(&it, clEnqueueUnmapMemObject, ACTIVITY_UNMAP, object, host);
  return transfer_end_unmap(&it, in_object(object), host);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags,
                      ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueMigrateMemObjects, ACTIVITY_OTHER, count, objects, flags);
  guint64 bytes = 0;
  for (cl_uint i = 0; command_accepted(&it) && i < count; i++)
    bytes += memory_query_bytes(objects[i]);
  return transfer_end_migration(&it, in_object(bytes ? objects[0] : NULL), bytes, flags);
}

void buffer_install(cl_icd_dispatch *table) {
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueCopyBuffer = copy_buffer;
  table->clEnqueueWriteBufferRect = write_rectangle;
  table->clEnqueueReadBufferRect = read_rectangle;
  table->clEnqueueCopyBufferRect = copy_rectangle;
  table->clEnqueueFillBuffer = fill_buffer;
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueUnmapMemObject = unmap;
  table->clEnqueueMigrateMemObjects = migrate;
}
