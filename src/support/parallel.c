#include "support/parallel.h"

#include "support/units.h"

#include <unistd.h>

/* It is on the heap, since the caller does not wait for a helper that wakes after the last piece was taken. */
typedef struct {
  guint64 total, step;
  RangeFunc func;
  gpointer data;
  GMutex lock;
  GCond finished;
  guint64 next;
  guint running; /* pieces */
  guint holders; /* the caller and its helpers, the last of which frees the loop */
  GError *error;
} Loop;

guint parallel_threads(void) {
  /* Asking is a system call. */
  static gsize threads;
  if (g_once_init_enter(&threads))
    g_once_init_leave(&threads, g_get_num_processors());
  return (guint)threads;
}

/* The lock is held on entry and on return. */
static void run_pieces(Loop *loop) {
  while (loop->next < loop->total) {
    guint64 first = loop->next;
    guint64 count = MIN(loop->step, loop->total - first);
    loop->next += count;
    loop->running++;
    g_mutex_unlock(&loop->lock);
    g_autoptr(GError) error = NULL;
    gboolean done = loop->func(first, count, loop->data, &error);
    g_mutex_lock(&loop->lock);
    if (!done && error && !loop->error) {
      loop->error = g_steal_pointer(&error);
      loop->next = loop->total;
    }
    if (--loop->running == 0 && loop->next == loop->total)
      g_cond_signal(&loop->finished);
  }
}

static void unlock_and_leave(Loop *loop) {
  gboolean is_last = --loop->holders == 0;
  g_mutex_unlock(&loop->lock);
  if (!is_last)
    return;
  g_mutex_clear(&loop->lock);
  g_cond_clear(&loop->finished);
  g_free(loop);
}

static void help(gpointer task, gpointer pool_data) {
  Loop *loop = task;
  g_mutex_lock(&loop->lock);
  run_pieces(loop);
  unlock_and_leave(loop);
}

static gpointer start_pool(gpointer unused) {
  g_autoptr(GError) error = NULL;
  GThreadPool *pool = g_thread_pool_new(help, NULL, (int)parallel_threads(), TRUE, &error);
  if (error && pool)
    g_thread_pool_free(pool, TRUE, FALSE);
  return error ? NULL : pool;
}

/* NULL where no thread can be started, or where they stayed behind in the process that forked this one. The caller then
 * does all the work. */
static GThreadPool *get_pool(void) {
  static GOnce pool_once = G_ONCE_INIT;
  static int owner;
  g_atomic_int_compare_and_exchange(&owner, 0, getpid());
  return g_atomic_int_get(&owner) == getpid() ? g_once(&pool_once, start_pool, NULL) : NULL;
}

gboolean parallel_for(guint64 total, guint64 step, RangeFunc func, gpointer data, GError **error) {
  guint threads = (guint)MIN(divide_up(total, step), parallel_threads());
  GThreadPool *pool = threads > 1 ? get_pool() : NULL;
  guint helpers = pool ? threads - 1 : 0;
  Loop *loop = g_new(Loop, 1);
  *loop = (Loop){.total = total, .step = step, .func = func, .data = data, .holders = helpers + 1};
  g_mutex_init(&loop->lock);
  g_cond_init(&loop->finished);
  for (guint i = 0; i < helpers; i++)
    g_thread_pool_push(pool, loop, NULL);

  g_mutex_lock(&loop->lock);
  run_pieces(loop);
  while (loop->running > 0)
    g_cond_wait(&loop->finished, &loop->lock);
  GError *cause = loop->error;
  unlock_and_leave(loop);
  if (cause)
    g_propagate_error(error, cause);
  return !cause;
}
