/* For each rule, a small OpenCL program with that fault, and its cured twin. Prints the seconds that its loop took.
 *
 *   fault-program RULE faulty|cured BYTES ROUNDS STEPS */
#include "fixture.h"

#include "support/choices.h"
#include "support/units.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RING 3
#define NAP_MICROSECONDS 50000
#define WORK_MICROSECONDS 20000

static void write_blocking(const Fixture *it, cl_mem buffer, const void *host, gsize bytes) {
  CHECK(clEnqueueWriteBuffer(it->queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

static void write_rounds(Fixture *it, gboolean pinned) {
  g_autofree guint8 *heap = pinned ? NULL : dup_heap(it->bytes);
  const guint8 *host = pinned ? fixture_pin(it, it->bytes) : heap;
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++)
    write_blocking(it, buffer, host, it->bytes);
}

static void map_rounds(Fixture *it, cl_map_flags flags) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_ALLOC_HOST_PTR, it->bytes, NULL);
  fixture_touch(it, buffer, CL_MAP_WRITE_INVALIDATE_REGION);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++)
    fixture_touch(it, buffer, flags);
}

static void pageable_transfer(Fixture *it) {
  write_rounds(it, it->cured);
}

static void hidden_copy(Fixture *it) {
  if (it->cured)
    write_rounds(it, TRUE);
  else
    map_rounds(it, CL_MAP_WRITE_INVALIDATE_REGION);
}

static void map_readback(Fixture *it) {
  map_rounds(it, it->cured ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE);
}

static void map_wrapped_rounds(Fixture *it) {
  g_autofree guint8 *heap = dup_heap(it->bytes);
  cl_mem buffer = clCreateBuffer(it->context, CL_MEM_USE_HOST_PTR, it->bytes, heap, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++)
    fixture_touch(it, buffer, CL_MAP_WRITE_INVALIDATE_REGION);
  CHECK(clReleaseMemObject(buffer));
}

static void copy_on_shared_memory(Fixture *it) {
  if (it->cured)
    map_wrapped_rounds(it);
  else
    write_rounds(it, FALSE);
}

static void upload_and_launch(const Fixture *it, cl_command_queue uploads, cl_mem buffer, cl_event *scanned,
                              gboolean flushes) {
  cl_event uploaded = NULL;
  CHECK(clEnqueueWriteBuffer(uploads, buffer, CL_FALSE, 0, it->bytes, it->pinned, *scanned != NULL,
                             *scanned ? scanned : NULL, &uploaded));
  if (flushes)
    CHECK(clFlush(uploads));
  g_clear_pointer(scanned, clReleaseEvent);
  fixture_launch(it, buffer, &uploaded, scanned);
  CHECK(clFlush(it->queue));
  CHECK(clReleaseEvent(uploaded));
}

static void pipeline(Fixture *it, cl_command_queue uploads, gboolean flushes) {
  cl_mem buffers[RING];
  cl_event scanned[RING] = {NULL};
  fixture_pin(it, it->bytes);
  for (gsize i = 0; i < RING; i++)
    buffers[i] = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++)
    upload_and_launch(it, uploads, buffers[i % RING], &scanned[i % RING], flushes);
  for (gsize i = 0; i < RING; i++)
    g_clear_pointer(&scanned[i], clReleaseEvent);
}

static void no_overlap(Fixture *it) {
  pipeline(it, it->cured ? it->other_queue : it->queue, TRUE);
}

static void missing_flush(Fixture *it) {
  pipeline(it, it->other_queue, it->cured);
}

static void small_transfers(Fixture *it) {
  gsize whole = it->bytes * it->rounds;
  g_autofree guint8 *pieces = dup_heap(whole);
  guint8 *packed = it->cured ? fixture_pin(it, whole) : NULL;
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, whole, NULL);
  fixture_start(it);
  for (gsize offset = 0; offset < whole; offset += it->bytes) {
    if (packed)
      memcpy(packed + offset, pieces + offset, it->bytes);
    else
      CHECK(clEnqueueWriteBuffer(it->queue, buffer, CL_FALSE, offset, it->bytes, pieces + offset, 0, NULL, NULL));
  }
  if (packed)
    write_blocking(it, buffer, packed, whole);
  CHECK(clFinish(it->queue));
}

static void sync_per_command(Fixture *it) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    fixture_launch(it, buffer, NULL, NULL);
    if (!it->cured)
      CHECK(clFinish(it->queue));
  }
}

static void buffer_churn(Fixture *it) {
  g_autofree guint8 *table = dup_heap(it->bytes);
  cl_mem buffer = NULL;
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    if (!buffer)
      buffer = clCreateBuffer(it->context, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, it->bytes, table, NULL);
    fixture_launch(it, buffer, NULL, NULL);
    CHECK(clFinish(it->queue));
    if (!it->cured || i + 1 == it->rounds)
      g_clear_pointer(&buffer, clReleaseMemObject);
  }
}

/* Two buffers are carved from one block, the second behind a header. */
static void misaligned_host_pointer(Fixture *it) {
  g_autofree guint8 *block = dup_heap(2 * it->bytes);
  guint8 *starts[] = {block, block + it->bytes + (it->cured ? 4096 : 16)};
  cl_mem buffers[2];
  for (gsize i = 0; i < 2; i++)
    buffers[i] = clCreateBuffer(it->context, CL_MEM_USE_HOST_PTR, it->bytes, starts[i], NULL);
  fixture_start(it);
  for (guint i = 0; i < 2 * it->rounds; i++)
    fixture_touch(it, buffers[i % 2], CL_MAP_WRITE);
  for (gsize i = 0; i < 2; i++)
    CHECK(clReleaseMemObject(buffers[i]));
}

/* Pins every chunk, until the driver refuses one; the twin uses one buffer again and again. */
static void device_memory_exhausted(Fixture *it) {
  cl_mem buffer = NULL;
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    if (!buffer || !it->cured)
      buffer = fixture_buffer(it, CL_MEM_ALLOC_HOST_PTR, it->bytes, NULL);
    void *mapped = clEnqueueMapBuffer(it->queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, it->bytes, 0, NULL,
                                      NULL, NULL);
    if (!mapped)
      break;
    CHECK(clEnqueueUnmapMemObject(it->queue, buffer, mapped, 0, NULL, NULL));
  }
}

static void failed_call(Fixture *it) {
  g_autofree guint8 *heap = dup_heap(it->bytes);
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  cl_platform_id platform = NULL;
  cl_uint accelerators = 0;
  CHECK(clGetDeviceInfo(it->device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &accelerators);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++)
    clEnqueueWriteBuffer(it->queue, buffer, CL_TRUE, it->cured ? 0 : 1, it->bytes, heap, 0, NULL, NULL);
}

/* Leaves without tidying up, which is no fault in the twin. */
static void unfinished_work(Fixture *it) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  cl_event gate = clCreateUserEvent(it->context, NULL);
  fixture_launch(it, buffer, &gate, NULL);
  if (it->cured) {
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(it->queue));
  }
  _exit(0);
}

static void unused_buffer(Fixture *it) {
  cl_mem buffer = NULL;
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    if (!buffer || !it->cured)
      buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  }
  fixture_launch(it, buffer, NULL, NULL);
}

/* Clears the buffer before it fills it. */
static void unused_transfer(Fixture *it) {
  g_autofree guint8 *zeros = memset(dup_heap(it->bytes), 0, it->bytes);
  guint8 *data = fixture_pin(it, it->bytes);
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    if (!it->cured)
      write_blocking(it, buffer, zeros, it->bytes);
    write_blocking(it, buffer, data, it->bytes);
    fixture_launch(it, buffer, NULL, NULL);
  }
}

static void round_trip(Fixture *it) {
  guint8 *host = fixture_pin(it, it->bytes);
  cl_mem buffer = fixture_buffer(it, CL_MEM_COPY_HOST_PTR, it->bytes, host);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    fixture_launch(it, buffer, NULL, NULL);
    if (it->cured && i + 1 < it->rounds)
      continue;
    CHECK(clEnqueueReadBuffer(it->queue, buffer, CL_TRUE, 0, it->bytes, host, 0, NULL, NULL));
    if (i + 1 < it->rounds)
      write_blocking(it, buffer, host, it->bytes);
  }
}

static void repeated_upload(Fixture *it) {
  const guint8 *host = fixture_pin(it, it->bytes);
  cl_mem table = fixture_buffer(it, CL_MEM_READ_ONLY, it->bytes, NULL);
  cl_mem entry = fixture_buffer(it, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    if (i == 0 || !it->cured)
      write_blocking(it, table, host, it->bytes);
    CHECK(clEnqueueCopyBuffer(it->queue, table, entry, 0, 0, sizeof(cl_uint), 0, NULL, NULL));
    fixture_launch(it, entry, NULL, NULL);
  }
}

static void repeated_build(Fixture *it) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    if (!it->cured) {
      CHECK(clReleaseKernel(it->kernel));
      it->kernel = fixture_build_kernel(it);
    }
    fixture_launch(it, buffer, NULL, NULL);
    CHECK(clFinish(it->queue));
  }
}

static gboolean has_ended(cl_event event) {
  cl_int status = CL_COMPLETE;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status <= CL_COMPLETE;
}

/* The kernel is held back until it has been asked about once, so that no scheduler can let it end before that. */
static void polling(Fixture *it) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    cl_event gate = clCreateUserEvent(it->context, NULL), done = NULL;
    fixture_launch(it, buffer, &gate, &done);
    CHECK(clFlush(it->queue));
    g_assert_false(has_ended(done));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    if (!it->cured) {
      do {
        g_usleep(NAP_MICROSECONDS);
      } while (!has_ended(done));
    }
    CHECK(clWaitForEvents(1, &done));
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseEvent(gate));
  }
}

/* The twin runs the same steps in one launch. */
static void small_kernels(Fixture *it) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_READ_WRITE, it->bytes, NULL);
  fixture_launch(it, buffer, NULL, NULL);
  CHECK(clFinish(it->queue));
  cl_uint steps = it->cured ? it->steps * it->rounds : it->steps;
  CHECK(clSetKernelArg(it->kernel, 1, sizeof steps, &steps));
  fixture_start(it);
  for (guint i = 0; i < (it->cured ? 1 : it->rounds); i++)
    fixture_launch(it, buffer, NULL, NULL);
}

static gint64 microseconds_on_core(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* Each round has two steps. The faulty program does the second on the host. */
static void host_gap(Fixture *it) {
  cl_mem buffer = fixture_buffer(it, CL_MEM_ALLOC_HOST_PTR, it->bytes, NULL);
  fixture_start(it);
  for (guint i = 0; i < it->rounds; i++) {
    fixture_launch(it, buffer, NULL, NULL);
    if (it->cured) {
      fixture_launch(it, buffer, NULL, NULL);
      continue;
    }
    guint8 *mapped =
        clEnqueueMapBuffer(it->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, it->bytes, 0, NULL, NULL, NULL);
    g_assert_nonnull(mapped);
    for (gint64 end = microseconds_on_core() + WORK_MICROSECONDS; microseconds_on_core() < end;)
      mapped[0]++;
    CHECK(clEnqueueUnmapMemObject(it->queue, buffer, mapped, 0, NULL, NULL));
  }
}

typedef struct {
  Choice choice;
  void (*run)(Fixture *fixture);
  gboolean has_kernel;
} Program;

static const Program programs[] = {
    {{"pageable-transfer"}, pageable_transfer},
    {{"no-overlap"}, no_overlap, TRUE},
    {{"hidden-copy"}, hidden_copy},
    {{"map-readback"}, map_readback},
    {{"small-transfers"}, small_transfers},
    {{"sync-per-command"}, sync_per_command, TRUE},
    {{"repeated-build"}, repeated_build, TRUE},
    {{"polling"}, polling, TRUE},
    {{"small-kernels"}, small_kernels, TRUE},
    {{"host-gap"}, host_gap, TRUE},
    {{"buffer-churn"}, buffer_churn, TRUE},
    {{"copy-on-shared-memory"}, copy_on_shared_memory},
    {{"misaligned-host-pointer"}, misaligned_host_pointer},
    {{"device-memory-exhausted"}, device_memory_exhausted},
    {{"missing-flush"}, missing_flush, TRUE},
    {{"failed-call"}, failed_call},
    {{"unfinished-work"}, unfinished_work, TRUE},
    {{"unused-buffer"}, unused_buffer, TRUE},
    {{"unused-transfer"}, unused_transfer, TRUE},
    {{"round-trip"}, round_trip, TRUE},
    {{"repeated-upload"}, repeated_upload, TRUE},
};

int main(int argc, char **argv) {
  static const Choices choices = CHOICES("rule", programs);
  const Program *program = argc == 6 ? choices_find(&choices, argv[1], NULL) : NULL;
  guint64 bytes = 0, rounds = 0, steps = 0;
  if (!program || !parse_size(argv[3], &bytes, NULL) || !parse_count(argv[4], 1, G_MAXUINT32, &rounds, NULL) ||
      !parse_count(argv[5], 0, G_MAXUINT32, &steps, NULL)) {
    fputs("Usage: fault-program RULE faulty|cured BYTES ROUNDS STEPS\n", stderr);
    return 2;
  }
  Fixture fixture = {g_str_equal(argv[2], "cured"), bytes, (guint)rounds, (cl_uint)steps};
  fixture_open(&fixture, program->has_kernel);
  program->run(&fixture);
  fixture_stop(&fixture);
  fixture_close(&fixture);
  return 0;
}
