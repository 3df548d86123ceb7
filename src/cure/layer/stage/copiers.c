#include "cure/layer/stage/copiers.h"

#include "cure/layer/layer.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Each copy is cut into this many slices, which threads take one at a time. */
#define SLICES 8
#define PAUSES_BEFORE_YIELD 256
#define WAKEFUL_NANOSECONDS 1000000

struct Copiers {
  struct {
    RowCopy copy;
    atomic_uint slices_left;
  } copies[RING_SLOTS];
  /* Slices are numbered from the first ever, so a slice's number gives its copy. */
  _Atomic guint64 offered, taken;
  atomic_uint sleepers;
  atomic_bool is_stopping;
  pthread_mutex_t mutex;
  pthread_cond_t has_work;
  guint thread_count;
  pthread_t threads[];
};

guint count_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* Only the device reads a slot that is being uploaded, so its bytes are stored past the cache. That is a third faster.
 */
static void copy_bytes(char *to, const char *from, size_t bytes, gboolean is_upload) {
#ifdef __SSE2__
  if (is_upload && bytes >= 256) {
    size_t done = -(guintptr)to % 64;
    memcpy(to, from, done);
    for (; done + 64 <= bytes; done += 64) {
      for (size_t part = done; part < done + 64; part += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + part), _mm_loadu_si128((const __m128i *)(from + part)));
    }
    _mm_sfence();
    memcpy(to + done, from + done, bytes - done);
    return;
  }
#endif
  memcpy(to, from, bytes);
}

static void copy_slice(const RowCopy *copy, size_t slice) {
  size_t first = copy->rows * slice / SLICES, end = copy->rows * (slice + 1) / SLICES;
  gboolean is_packed = copy->to_pitch == copy->row_bytes && copy->from_pitch == copy->row_bytes;
  size_t step = is_packed ? end - first : 1;
  for (size_t row = first; row < end; row += step)
    copy_bytes(copy->to + row * copy->to_pitch, copy->from + row * copy->from_pitch, step * copy->row_bytes,
               copy->is_upload);
}

/* Takes a slice only if its number is below the limit. */
static gboolean copy_a_slice(Copiers *copiers, guint64 limit) {
  guint64 slice = copiers->taken;
  do {
    if (slice >= limit)
      return FALSE;
  } while (!atomic_compare_exchange_weak(&copiers->taken, &slice, slice + 1));
  size_t index = slice / SLICES % RING_SLOTS;
  copy_slice(&copiers->copies[index].copy, slice % SLICES);
  copiers->copies[index].slices_left--;
  return TRUE;
}

/* Yielding lets a busy host give the core to a thread that has work. */
static void pause_briefly(guint *pauses) {
#ifdef __SSE2__
  _mm_pause();
#endif
  if (++*pauses % PAUSES_BEFORE_YIELD == 0)
    sched_yield();
}

static gboolean is_idle(const Copiers *copiers) {
  return copiers->taken >= copiers->offered && !copiers->is_stopping;
}

/* Waking a thread takes longer than copying a slice, so it stays awake for a while. */
static void await_work(Copiers *copiers) {
  gint64 bedtime = layer_now() + WAKEFUL_NANOSECONDS;
  guint pauses = 0;
  while (is_idle(copiers) && (pauses % PAUSES_BEFORE_YIELD != 0 || layer_now() < bedtime))
    pause_briefly(&pauses);
  if (!is_idle(copiers))
    return;
  pthread_mutex_lock(&copiers->mutex);
  copiers->sleepers++;
  while (is_idle(copiers))
    pthread_cond_wait(&copiers->has_work, &copiers->mutex);
  copiers->sleepers--;
  pthread_mutex_unlock(&copiers->mutex);
}

static void *run_copier(void *data) {
  Copiers *copiers = data;
  while (!copiers->is_stopping) {
    if (!copy_a_slice(copiers, copiers->offered))
      await_work(copiers);
  }
  return NULL;
}

static void wake(Copiers *copiers) {
  if (copiers->sleepers == 0)
    return;
  pthread_mutex_lock(&copiers->mutex);
  pthread_cond_broadcast(&copiers->has_work);
  pthread_mutex_unlock(&copiers->mutex);
}

Copiers *copiers_new(void) {
  guint wanted = MIN(settings.threads, count_cores() - 1);
  Copiers *copiers = calloc(1, sizeof *copiers + wanted * sizeof(pthread_t));
  if (!copiers)
    return NULL;
  pthread_mutex_init(&copiers->mutex, NULL);
  pthread_cond_init(&copiers->has_work, NULL);
  while (copiers->thread_count < wanted && thread_start(&copiers->threads[copiers->thread_count], run_copier, copiers))
    copiers->thread_count++;
  return copiers;
}

void copiers_free(Copiers *copiers) {
  copiers->is_stopping = TRUE;
  wake(copiers);
  for (guint i = 0; i < copiers->thread_count; i++)
    pthread_join(copiers->threads[i], NULL);
  pthread_cond_destroy(&copiers->has_work);
  pthread_mutex_destroy(&copiers->mutex);
  free(copiers);
}

guint64 copiers_start(Copiers *copiers, const RowCopy *copy) {
  guint64 ticket = copiers->offered / SLICES;
  copiers->copies[ticket % RING_SLOTS].copy = *copy;
  copiers->copies[ticket % RING_SLOTS].slices_left = SLICES;
  copiers->offered += SLICES;
  wake(copiers);
  return ticket;
}

/* It takes no slice of a later copy, since the device is waiting for this one. */
void copiers_wait(Copiers *copiers, guint64 ticket) {
  guint pauses = 0;
  while (copiers->copies[ticket % RING_SLOTS].slices_left > 0) {
    if (!copy_a_slice(copiers, (ticket + 1) * SLICES))
      pause_briefly(&pauses);
  }
}

void copiers_wait_for_all(Copiers *copiers) {
  guint64 end = copiers->offered / SLICES;
  for (guint64 ticket = end - MIN(end, RING_SLOTS); ticket < end; ticket++)
    copiers_wait(copiers, ticket);
}
