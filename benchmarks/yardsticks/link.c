/* The ceilings of the link: a write from pinned memory, and a file that threads read into a pinned ring. */
#include "yardstick.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define WRITE_REPEATS 5
#define MAX_THREADS 16
#define MAX_SLOT_SIZE (16 * MIB)
#define SLOTS_PER_THREAD 2
#define TARGET_SIZE (256 * MIB)

typedef struct {
  cl_command_queue queue;
  cl_mem target;
  char *slots;
  int file;
  gsize file_size, slot_size, thread_count;
} Ring;

typedef struct {
  const Ring *ring;
  gsize index;
  GThread *thread;
} Filler;

static void *new_pinned(const BareDevice *device, gsize size) {
  cl_mem buffer = new_buffer(device, CL_MEM_ALLOC_HOST_PTR, size, NULL);
  cl_int status = CL_SUCCESS;
  void *bytes = clEnqueueMapBuffer(device->queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, NULL,
                                   NULL, &status);
  check_status(status, "clEnqueueMapBuffer");
  return bytes;
}

void measure_link(const BareDevice *device, gsize size) {
  cl_mem target = new_buffer(device, CL_MEM_READ_WRITE, size, NULL);
  g_autofree void *noise = new_noise(size, 1);
  void *pinned = new_pinned(device, size);
  memcpy(pinned, noise, size);
  double best = G_MAXDOUBLE;
  for (int repeat = 0; repeat < WRITE_REPEATS; repeat++) {
    double begin = now();
    CHECK(clEnqueueWriteBuffer(device->queue, target, CL_FALSE, 0, size, pinned, 0, NULL, NULL));
    CHECK(clFinish(device->queue));
    double seconds = now() - begin;
    best = MIN(best, seconds);
  }
  g_print("pinned write %8.2f GB/s\n", (double)size / best / 1e9);
}

/* The file has no name, so nothing is left behind. */
static int open_random_file(gsize size) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = NULL;
  int file = g_file_open_tmp("yardstick-XXXXXX", &path, &error);
  if (file < 0)
    give_up("%s", error->message);
  g_unlink(path);
  g_autofree void *noise = new_noise(MIB, 1);
  for (gsize offset = 0; offset < size; offset += MIB) {
    if (write(file, noise, MIB) != (gssize)MIB)
      give_up("cannot write %zu MiB in %s; set TMPDIR", size / MIB, g_get_tmp_dir());
  }
  return file;
}

static void finish_upload(cl_event *upload) {
  if (*upload) {
    CHECK(clWaitForEvents(1, upload));
    CHECK(clReleaseEvent(*upload));
  }
}

/* Each thread takes every Nth piece of the file, and reads into one of its slots while the other uploads. */
static gpointer fill_slots(gpointer data) {
  const Filler *filler = data;
  const Ring *ring = filler->ring;
  cl_event uploads[SLOTS_PER_THREAD] = {NULL};
  gsize turn = 0, stride = ring->thread_count * ring->slot_size;
  for (gsize offset = filler->index * ring->slot_size; offset < ring->file_size; offset += stride) {
    char *slot = ring->slots + (SLOTS_PER_THREAD * filler->index + turn) * ring->slot_size;
    finish_upload(&uploads[turn]);
    gssize size = pread(ring->file, slot, ring->slot_size, (off_t)offset);
    if (size < 0)
      give_up("cannot read the file: %s", g_strerror(errno));
    CHECK(clEnqueueWriteBuffer(ring->queue, ring->target, CL_FALSE, offset % TARGET_SIZE, size, slot, 0, NULL,
                               &uploads[turn]));
    CHECK(clFlush(ring->queue));
    turn = (turn + 1) % SLOTS_PER_THREAD;
  }
  for (turn = 0; turn < SLOTS_PER_THREAD; turn++)
    finish_upload(&uploads[turn]);
  return NULL;
}

static void time_ring(const Ring *ring) {
  Filler fillers[MAX_THREADS];
  double begin = now();
  for (gsize i = 0; i < ring->thread_count; i++) {
    fillers[i] = (Filler){.ring = ring, .index = i};
    fillers[i].thread = g_thread_new("filler", fill_slots, &fillers[i]);
  }
  for (gsize i = 0; i < ring->thread_count; i++)
    g_thread_join(fillers[i].thread);
  g_print("pread %2zu MiB slots %2zu threads %8.2f GB/s\n", ring->slot_size / MIB, ring->thread_count,
          (double)ring->file_size / (now() - begin) / 1e9);
}

void measure_pread(const BareDevice *device, gsize size) {
  gsize min_threads = device->is_gpu ? 4 : 2, max_threads = device->is_gpu ? MAX_THREADS : 2;
  Ring ring = {
      .queue = device->queue,
      .target = new_buffer(device, CL_MEM_READ_WRITE, TARGET_SIZE, NULL),
      .slots = new_pinned(device, MAX_SLOT_SIZE * SLOTS_PER_THREAD * MAX_THREADS),
      .file = open_random_file(size),
      .file_size = size,
  };
  /* A driver may put off allocating the target until its first write, which is therefore not timed. */
  CHECK(clEnqueueWriteBuffer(ring.queue, ring.target, CL_TRUE, 0, TARGET_SIZE, ring.slots, 0, NULL, NULL));
  for (ring.slot_size = MIB; ring.slot_size <= MAX_SLOT_SIZE; ring.slot_size *= 4) {
    for (ring.thread_count = min_threads; ring.thread_count <= max_threads; ring.thread_count *= 2)
      time_ring(&ring);
  }
  close(ring.file);
}
