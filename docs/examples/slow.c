/* The obvious way to stream data through a kernel: write a chunk from the heap, hash it, and go on to the next. */
#include "example.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  Example example = example_open(argc, argv);
  size_t bytes = example.chunk_bytes;
  cl_mem chunk = example_buffer(&example, CL_MEM_READ_ONLY, bytes);
  char *data = malloc(HELD_CHUNKS * bytes);

  example_start(&example, data);
  for (unsigned i = 0; i < example.chunks; i++) {
    check(clEnqueueWriteBuffer(example.queue, chunk, CL_TRUE, 0, bytes, data + i % HELD_CHUNKS * bytes, 0, NULL, NULL));
    example_hash(&example, chunk, NULL, NULL);
    check(clFinish(example.queue));
  }
  example_finish(&example);

  free(data);
  check(clReleaseMemObject(chunk));
  example_close(&example);
  return 0;
}
