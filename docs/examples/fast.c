/* slow.c with both of its findings cured. */
#include "example.h"

#define BUFFERS 2

int main(int argc, char **argv) {
  Example example = example_open(argc, argv);
  size_t bytes = example.chunk_bytes;
  cl_int status = CL_SUCCESS;

  /* The cure for pageable-transfer: the data lives in a pinned buffer, which stays mapped. */
  cl_mem pinned = example_buffer(&example, CL_MEM_ALLOC_HOST_PTR, HELD_CHUNKS * bytes);
  char *data = clEnqueueMapBuffer(example.queue, pinned, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                  HELD_CHUNKS * bytes, 0, NULL, NULL, &status);
  check(status);

  /* The cure for no-overlap: uploads have a queue of their own, and fill one buffer while the kernel reads another. */
  cl_command_queue uploads = clCreateCommandQueue(example.context, example.device, 0, &status);
  check(status);
  cl_mem chunks[BUFFERS];
  cl_event hashed[BUFFERS] = {NULL};
  for (unsigned slot = 0; slot < BUFFERS; slot++)
    chunks[slot] = example_buffer(&example, CL_MEM_READ_ONLY, bytes);

  example_start(&example, data);
  for (unsigned i = 0; i < example.chunks; i++) {
    unsigned slot = i % BUFFERS;
    cl_event uploaded = NULL, last_use = hashed[slot];
    check(clEnqueueWriteBuffer(uploads, chunks[slot], CL_FALSE, 0, bytes, data + i % HELD_CHUNKS * bytes,
                               last_use ? 1 : 0, last_use ? &last_use : NULL, &uploaded));
    /* Each queue is flushed before the other waits on it. */
    check(clFlush(uploads));
    example_hash(&example, chunks[slot], &uploaded, &hashed[slot]);
    check(clFlush(example.queue));
    check(clReleaseEvent(uploaded));
    check(last_use ? clReleaseEvent(last_use) : CL_SUCCESS);
  }
  example_finish(&example);

  check(clEnqueueUnmapMemObject(uploads, pinned, data, 0, NULL, NULL));
  check(clFinish(uploads));
  for (unsigned slot = 0; slot < BUFFERS; slot++) {
    check(hashed[slot] ? clReleaseEvent(hashed[slot]) : CL_SUCCESS);
    check(clReleaseMemObject(chunks[slot]));
  }
  check(clReleaseMemObject(pinned));
  check(clReleaseCommandQueue(uploads));
  example_close(&example);
  return 0;
}
