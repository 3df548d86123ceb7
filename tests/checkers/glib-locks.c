/* Preloaded, tells ThreadSanitizer how GLib orders threads. GLib uses futexes and atomics, which it cannot see. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>
#include <stdlib.h>

/* Shells and other programs that the tests start have no sanitizer. */
#pragma weak __tsan_acquire
#pragma weak __tsan_release

#define REAL(name)                                                                                                     \
  ({                                                                                                                   \
    static _Atomic(void *) found;                                                                                      \
    if (!found)                                                                                                        \
      found = dlsym(RTLD_NEXT, #name);                                                                                 \
    (__typeof__(&(name)))found;                                                                                        \
  })

static void acquire(const volatile void *address) {
  if (__tsan_acquire)
    __tsan_acquire((void *)address);
}

static void release(const volatile void *address) {
  if (__tsan_release)
    __tsan_release((void *)address);
}

void g_mutex_lock(GMutex *mutex) {
  REAL(g_mutex_lock)(mutex);
  acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex) {
  release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
  release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time) {
  release(mutex);
  gboolean was_signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  acquire(mutex);
  return was_signalled;
}

typedef struct {
  GFunc func;
  gpointer data;
} Work;

static void work_on(gpointer task, gpointer data) {
  const Work *work = data;
  acquire(task);
  work->func(task, work->data);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive, GError **error) {
  Work *work = malloc(sizeof *work);
  *work = (Work){func, user_data};
  return REAL(g_thread_pool_new)(work_on, work, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error) {
  release(data);
  return REAL(g_thread_pool_push)(pool, data, error);
}
