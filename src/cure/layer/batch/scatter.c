#include "cure/layer/batch/scatter.h"

#include "cure/layer/batch/kernel.h"

#include <stdlib.h>

#define MAX_CONTEXTS 4
/* Fewer runs in a buffer, or longer ones on average, go as fast by a write each. */
#define MIN_RUNS 16
#define MAX_MEAN_RUN_BYTES (16 * KIB)
/* The kernel is built once this many runs could have used it, since a build takes as long as many writes. */
#define RUNS_BEFORE_BUILD 1024

typedef struct {
  cl_context context; /* NULL where the entry is free */
  guint64 wanted_runs;
  gboolean was_built, is_ready;
  cl_program program;
  cl_kernel kernel;
  cl_mem table, bytes;
  cl_uint4 *rows;
} Scatterer;

static Scatterer scatterers[MAX_CONTEXTS];

static Scatterer *find(cl_context context) {
  for (guint i = 0; i < MAX_CONTEXTS; i++) {
    if (scatterers[i].context == context)
      return &scatterers[i];
  }
  return NULL;
}

static gboolean build(Scatterer *it, const QueueDevice *device) {
  it->program = scatter_program_new(device);
  if (!it->program)
    return FALSE;
  it->kernel = next.clCreateKernel(it->program, SCATTER_KERNEL, NULL);
  it->table = next.clCreateBuffer(device->context, CL_MEM_READ_ONLY, PACKET_MAX_WRITES * sizeof(cl_uint4), NULL, NULL);
  it->bytes = next.clCreateBuffer(device->context, CL_MEM_READ_ONLY, settings.batch, NULL, NULL);
  it->rows = malloc(PACKET_MAX_WRITES * sizeof(cl_uint4));
  return it->kernel && it->table && it->bytes && it->rows &&
         next.clSetKernelArg(it->kernel, 1, sizeof(cl_mem), &it->table) == CL_SUCCESS &&
         next.clSetKernelArg(it->kernel, 2, sizeof(cl_mem), &it->bytes) == CL_SUCCESS;
}

static Scatterer *get_scatterer(const QueueDevice *device, guint runs) {
  Scatterer *it = find(device->context);
  if (!it)
    it = find(NULL);
  if (!it)
    return NULL;
  it->context = device->context;
  it->wanted_runs += runs;
  if (!it->was_built && (it->wanted_runs >= RUNS_BEFORE_BUILD || settings.eager)) {
    it->was_built = TRUE;
    it->is_ready = build(it, device);
  }
  return it->is_ready ? it : NULL;
}

gboolean scatter_shed(cl_context context) {
  Scatterer *it = find(context);
  if (!it)
    return FALSE;
  if (it->kernel)
    next.clReleaseKernel(it->kernel);
  if (it->program)
    next.clReleaseProgram(it->program);
  if (it->table)
    next.clReleaseMemObject(it->table);
  if (it->bytes)
    next.clReleaseMemObject(it->bytes);
  free(it->rows);
  gboolean was_built = it->was_built;
  *it = (Scatterer){0};
  return was_built;
}

void scatter_forget(void) {
  for (guint i = 0; i < MAX_CONTEXTS; i++)
    scatterers[i] = (Scatterer){0};
}

static gboolean upload(const Scatterer *it, const Packet *packet, cl_command_queue queue) {
  for (guint i = 0; i < packet->run_count; i++) {
    const PacketSpan *run = &packet->runs[i];
    it->rows[i] = (cl_uint4){.s = {(cl_uint)run->offset, (guint64)run->offset >> 32, run->place, run->bytes}};
  }
  return next.clEnqueueWriteBuffer(queue, it->table, CL_FALSE, 0, packet->run_count * sizeof(cl_uint4), it->rows, 0,
                                   NULL, NULL) == CL_SUCCESS &&
         next.clEnqueueWriteBuffer(queue, it->bytes, CL_FALSE, 0, packet->merged_bytes, packet->merged, 0, NULL,
                                   NULL) == CL_SUCCESS;
}

/* Some drivers keep a buffer alive while it is a kernel's argument, so the argument is emptied afterwards. */
static gboolean launch(const Scatterer *it, const Packet *packet, cl_uint first, guint count, cl_command_queue queue) {
  size_t items = (size_t)count * ITEMS_PER_RUN;
  gboolean is_launched =
      next.clSetKernelArg(it->kernel, 0, sizeof(cl_mem), &packet->runs[first].buffer) == CL_SUCCESS &&
      next.clSetKernelArg(it->kernel, 3, sizeof first, &first) == CL_SUCCESS &&
      next.clEnqueueNDRangeKernel(queue, it->kernel, 1, NULL, &items, NULL, 0, NULL, NULL) == CL_SUCCESS;
  next.clSetKernelArg(it->kernel, 0, sizeof(cl_mem), NULL);
  return is_launched;
}

static cl_int write_each(const Packet *packet, guint first, guint count, cl_command_queue queue) {
  cl_int status = CL_SUCCESS;
  for (const PacketSpan *run = &packet->runs[first]; count > 0 && status == CL_SUCCESS; run++, count--)
    status = next.clEnqueueWriteBuffer(queue, run->buffer, CL_FALSE, run->offset, run->bytes,
                                       packet->merged + run->place, 0, NULL, NULL);
  return status;
}

static guint count_runs_in_buffer(const Packet *packet, guint first) {
  guint end = first;
  while (end < packet->run_count && packet->runs[end].buffer == packet->runs[first].buffer)
    end++;
  return end - first;
}

/* A kernel may not write a read-only buffer. */
static gboolean suit_kernel(const PacketSpan *runs, guint count) {
  size_t bytes = runs[count - 1].place + runs[count - 1].bytes - runs[0].place;
  return !runs[0].is_read_only && (count >= MIN_RUNS || settings.eager) && bytes / count <= MAX_MEAN_RUN_BYTES;
}

static cl_int enqueue_all(const Packet *packet, const CuredQueue *queue, gboolean may_use_kernel) {
  cl_int status = CL_SUCCESS;
  gboolean is_uploaded = FALSE;
  for (guint first = 0, count = 0; first < packet->run_count && status == CL_SUCCESS; first += count) {
    count = count_runs_in_buffer(packet, first);
    const Scatterer *it =
        may_use_kernel && suit_kernel(&packet->runs[first], count) ? get_scatterer(&queue->device, count) : NULL;
    if (it && !is_uploaded)
      is_uploaded = upload(it, packet, queue->handle);
    if (!it || !is_uploaded || !launch(it, packet, first, count, queue->handle))
      status = write_each(packet, first, count, queue->handle);
  }
  return status;
}

static cl_int enqueue_and_finish(const Packet *packet, const CuredQueue *queue, gboolean may_use_kernel) {
  cl_int status = enqueue_all(packet, queue, may_use_kernel);
  cl_int finish_status = queue_finish(queue->handle);
  return status != CL_SUCCESS ? status : finish_status;
}

/* The program was told that these writes succeeded, and writing a run twice does no harm, so it tries again. */
cl_int scatter(const Packet *packet, const CuredQueue *queue, gboolean may_use_kernel) {
  cl_int status = enqueue_and_finish(packet, queue, may_use_kernel);
  if (status == CL_SUCCESS)
    return status;
  tally_aside(CURE_BATCH, ASIDE_FAILED_CALL);
  cures_make_room(status);
  return enqueue_and_finish(packet, queue, FALSE);
}
