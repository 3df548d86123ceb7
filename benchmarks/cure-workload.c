/* Programs with the faults that the cures are for, and one with none, for benchmarks/cure-speed. Each prints a
 * checksum, then the seconds that its loop took.
 *
 *   cure-workload NAME [MEBIBYTES [TURNS]] */
#include "example.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SMALL_BYTES 256
#define SMALL_WRITES_A_TURN 100

typedef struct {
  Example example;
  size_t bytes;
  char *host;    /* two chunks */
  cl_mem buffer; /* one chunk */
} Bench;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static char *chunk_of(const Bench *bench, unsigned turn) {
  return bench->host + turn % 2 * bench->bytes;
}

static void write_small(const Bench *bench, unsigned turn) {
  for (uint64_t i = (uint64_t)turn * SMALL_WRITES_A_TURN; i < (turn + 1UL) * SMALL_WRITES_A_TURN; i++) {
    size_t offset = (i * 0x9e3779b97f4a7c15 >> 20) % (bench->bytes / SMALL_BYTES) * SMALL_BYTES;
    check(clEnqueueWriteBuffer(bench->example.queue, bench->buffer, CL_TRUE, offset, SMALL_BYTES,
                               bench->host + i % 4096, 0, NULL, NULL));
  }
}

static void write_and_hash(const Bench *bench, cl_mem buffer, cl_bool blocking, unsigned turn) {
  check(clEnqueueWriteBuffer(bench->example.queue, buffer, blocking, 0, bench->bytes, chunk_of(bench, turn), 0, NULL,
                             NULL));
  example_hash(&bench->example, buffer, NULL, NULL);
  check(clFinish(bench->example.queue));
}

static void write_blocking(const Bench *bench, unsigned turn) {
  write_and_hash(bench, bench->buffer, CL_TRUE, turn);
}

static void write_non_blocking(const Bench *bench, unsigned turn) {
  write_and_hash(bench, bench->buffer, CL_FALSE, turn);
}

static void read_blocking(const Bench *bench, unsigned turn) {
  check(clEnqueueReadBuffer(bench->example.queue, bench->buffer, CL_TRUE, 0, bench->bytes, chunk_of(bench, turn), 0,
                            NULL, NULL));
}

static void read_non_blocking(const Bench *bench, unsigned turn) {
  cl_event done = NULL;
  check(clEnqueueReadBuffer(bench->example.queue, bench->buffer, CL_FALSE, 0, bench->bytes, chunk_of(bench, turn), 0,
                            NULL, &done));
  check(clWaitForEvents(1, &done));
  check(clReleaseEvent(done));
}

static void make_buffer(const Bench *bench, unsigned turn) {
  cl_mem buffer = example_buffer(&bench->example, CL_MEM_READ_WRITE, bench->bytes);
  check(clEnqueueCopyBuffer(bench->example.queue, bench->buffer, buffer, 0, 0, bench->bytes, 0, NULL, NULL));
  check(clFinish(bench->example.queue));
  check(clReleaseMemObject(buffer));
}

static void launch(const Bench *bench, unsigned turn) {
  example_hash(&bench->example, bench->buffer, NULL, NULL);
}

static const struct {
  const char *name;
  void (*take_turn)(const Bench *bench, unsigned turn);
} workloads[] = {
    {"small-writes", write_small},
    {"writes", write_blocking},
    {"non-blocking-writes", write_non_blocking},
    {"reads", read_blocking},
    {"non-blocking-reads", read_non_blocking},
    {"new-buffers", make_buffer},
    {"launches", launch},
};

static uint64_t checksum(const Bench *bench) {
  uint64_t sum = 0;
  for (size_t i = 0; i < 2 * bench->bytes; i += sizeof sum) {
    uint64_t word = 0;
    memcpy(&word, bench->host + i, sizeof word);
    sum = sum * 31 + word;
  }
  return sum;
}

static void run(Bench *bench, void (*take_turn)(const Bench *bench, unsigned turn)) {
  for (size_t i = 0; i < 2 * bench->bytes; i++)
    bench->host[i] = (char)(i * 2654435761U >> 13);
  write_blocking(bench, 0);
  double start = now();
  for (unsigned turn = 0; turn < bench->example.chunks; turn++)
    take_turn(bench, turn);
  check(clFinish(bench->example.queue));
  double seconds = now() - start;
  read_blocking(bench, 0);
  printf("checksum %016llx\n%.5f s\n", (unsigned long long)checksum(bench), seconds);
}

int main(int argc, char **argv) {
  for (size_t i = 0; argc > 1 && i < sizeof workloads / sizeof *workloads; i++) {
    if (strcmp(argv[1], workloads[i].name) != 0)
      continue;
    Bench bench = {.example = example_open(argc - 1, argv + 1)};
    bench.bytes = bench.example.chunk_bytes;
    bench.buffer = example_buffer(&bench.example, CL_MEM_READ_WRITE, bench.bytes);
    bench.host = malloc(2 * bench.bytes);
    if (!bench.host) {
      perror(argv[0]);
      return 1;
    }
    run(&bench, workloads[i].take_turn);
    free(bench.host);
    check(clReleaseMemObject(bench.buffer));
    example_close(&bench.example);
    return 0;
  }
  fprintf(stderr, "Usage: %s NAME [MEBIBYTES [TURNS]]\n", argv[0]);
  return 2;
}
