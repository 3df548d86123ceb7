/* Maps and unmaps a buffer on one core, which other threads of the program keep busy.
 *
 *   busy-maps ROUNDS */
#include "fixture.h"

#include "support/units.h"

#include <sched.h>
#include <stdatomic.h>

#define BUSY_THREADS 3

static atomic_bool is_done;

static gpointer keep_busy(gpointer unused) {
  while (!is_done)
    continue;
  return NULL;
}

/* Threads inherit both settings. Under SCHED_BATCH, one that wakes up must wait for its turn. */
static void crowd_one_core(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  g_assert_no_errno(sched_setaffinity(0, sizeof cores, &cores));
  g_assert_no_errno(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}));
}

int main(int argc, char **argv) {
  guint64 rounds = 0;
  if (argc != 2 || !parse_count(argv[1], 1, G_MAXUINT32, &rounds, NULL))
    return 2;
  crowd_one_core();
  Fixture fixture = {.bytes = 4 * MIB};
  fixture_open(&fixture, FALSE);
  cl_mem buffer = fixture_buffer(&fixture, CL_MEM_ALLOC_HOST_PTR, fixture.bytes, NULL);
  GThread *threads[BUSY_THREADS];
  for (gsize i = 0; i < BUSY_THREADS; i++)
    threads[i] = g_thread_new(NULL, keep_busy, NULL);
  for (guint64 i = 0; i < rounds; i++)
    fixture_touch(&fixture, buffer, CL_MAP_WRITE_INVALIDATE_REGION);
  is_done = TRUE;
  for (gsize i = 0; i < BUSY_THREADS; i++)
    g_thread_join(threads[i]);
  fixture_close(&fixture);
  return 0;
}
