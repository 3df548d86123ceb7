/* Commands on images. */
#include "capture/layer/calls/transfer.h"

static guint64 image_bytes(const TracedCommand *it, cl_mem image, const size_t *sides) {
  return command_box_bytes(it, sides, command_accepted(it) ? image_query_size(image, CL_IMAGE_ELEMENT_SIZE) : 0);
}

/* An image's rows count as packed, unless it lies over a buffer, whose bytes other commands can name too. */
static Place in_image(const TracedCommand *it, cl_mem image, const size_t *origin, const size_t *sides) {
  if (!command_accepted(it))
    return in_object(image);
  cl_mem buffer = NULL;
  next.clGetMemObjectInfo(image, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &buffer, NULL);
  size_t element_bytes = image_query_size(image, CL_IMAGE_ELEMENT_SIZE);
  size_t row_pitch =
      buffer ? image_query_size(image, CL_IMAGE_ROW_PITCH) : image_query_size(image, CL_IMAGE_WIDTH) * element_bytes;
  return in_box(image, origin, sides, element_bytes, row_pitch, row_pitch * image_query_size(image, CL_IMAGE_HEIGHT));
}

static HostBox image_on_host(const TracedCommand *it, cl_mem image, const void *host, const size_t *sides,
                             size_t row_pitch, size_t slice_pitch) {
  return command_accepted(it) ? image_query_host_box(image, host, sides, row_pitch, slice_pitch)
                              : host_stretch(host, 0);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *sides, size_t row_pitch, size_t slice_pitch, const void *host,
                          ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueWriteImage, ACTIVITY_WRITE, image, blocking, origin, sides, row_pitch, slice_pitch, host);
  return transfer_end_with_host(&it, in_image(&it, image, origin, sides),
                                image_on_host(&it, image, host, sides, row_pitch, slice_pitch), blocking);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                         const size_t *sides, size_t row_pitch, size_t slice_pitch, void *host, ORDER_PARAMETERS) {
  TracedCommand it;
  contents_before_read(host, 1);
  ENQUEUE(&it, clEnqueueReadImage, ACTIVITY_READ, image, blocking, origin, sides, row_pitch, slice_pitch, host);
  return transfer_end_with_host(&it, in_image(&it, image, origin, sides),
                                image_on_host(&it, image, host, sides, row_pitch, slice_pitch), blocking);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *sides, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueCopyImage, ACTIVITY_COPY, from, to, from_origin, to_origin, sides);
  return transfer_end_copy(&it, in_image(&it, from, from_origin, sides), in_image(&it, to, to_origin, sides),
                           image_bytes(&it, from, sides), CL_FALSE);
}

static cl_int copy_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                             const size_t *sides, size_t offset, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueCopyImageToBuffer, ACTIVITY_COPY, image, buffer, origin, sides, offset);
  return transfer_end_copy(&it, in_image(&it, image, origin, sides), in_buffer(buffer, offset),
                           image_bytes(&it, image, sides), CL_FALSE);
}

static cl_int copy_from_buffer(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
                               const size_t *sides, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueCopyBufferToImage, ACTIVITY_COPY, buffer, image, offset, origin, sides);
  return transfer_end_copy(&it, in_buffer(buffer, offset), in_image(&it, image, origin, sides),
                           image_bytes(&it, image, sides), CL_FALSE);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *colour, const size_t origin[3],
                         const size_t sides[3], ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueFillImage, ACTIVITY_OTHER, image, colour, origin, sides);
  return transfer_end_fill(&it, in_image(&it, image, origin, sides), image_bytes(&it, image, sides));
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin,
                       const size_t *sides, size_t *row_pitch, size_t *slice_pitch, ORDER_PARAMETERS,
                       cl_int *status_out) {
  TracedCommand it;
  cl_int status = CL_SUCCESS;
  command_begin(&it, "clEnqueueMapImage", ACTIVITY_MAP, queue, wait_count, waits, event);
  void *host = next.clEnqueueMapImage(queue, image, blocking, flags, origin, sides, row_pitch, slice_pitch, wait_count,
                                      waits, it.event, &status);
  call_returned(&it.call, status);
  transfer_end_map(&it, in_image(&it, image, origin, sides), host, image_bytes(&it, image, sides), flags, blocking);
  return created(host, status, status_out);
}

void image_install(cl_icd_dispatch *table) {
  table->clEnqueueWriteImage = write_image;
  table->clEnqueueReadImage = read_image;
  table->clEnqueueCopyImage = copy_image;
  table->clEnqueueCopyImageToBuffer = copy_to_buffer;
  table->clEnqueueCopyBufferToImage = copy_from_buffer;
  table->clEnqueueFillImage = fill_image;
  table->clEnqueueMapImage = map_image;
}
