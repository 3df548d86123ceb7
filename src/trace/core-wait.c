#include "trace/core-wait.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_PERIOD_NANOSECONDS 20000000
/* A copy that a map begins may hold up a wait that comes many calls later, so sampling goes on for this many. */
#define CALLS_AFTER_MAPPING 64

typedef struct {
  pid_t id;
  gint64 waited; /* when it was last read */
} WatchedThread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  WatchedThread *threads;
  size_t count;
  pid_t ignored;
  gint64 total;
} watched;

/* Nanoseconds, or -1 for a thread that has ended. A kernel that does not count them has no file, or one of zeros. */
static gint64 read_wait(pid_t thread) {
  char path[64], text[128] = "";
  snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", thread);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return -1;
  gboolean was_read = read(descriptor, text, sizeof text - 1) > 0;
  close(descriptor);
  /* The fields are the time on a core, the time in wait for one, and the number of turns. */
  char *next = text;
  strtoll(next, &next, 10);
  gint64 waited = strtoll(next, &next, 10);
  gboolean is_counted = thread != gettid() || strtoll(next, &next, 10) > 0;
  return was_read && is_counted ? waited : -1;
}

/* Returns whether the thread is still there. */
static gboolean add_new_waits(WatchedThread *thread) {
  gint64 waited = read_wait(thread->id);
  if (waited < 0)
    return FALSE;
  watched.total += MAX(waited - thread->waited, 0);
  thread->waited = waited;
  return TRUE;
}

static WatchedThread *find_thread(pid_t id) {
  for (size_t i = 0; i < watched.count; i++) {
    if (watched.threads[i].id == id)
      return &watched.threads[i];
  }
  return NULL;
}

static void add_thread(pid_t id) {
  gint64 waited = read_wait(id);
  WatchedThread *threads = waited >= 0 ? reallocarray(watched.threads, watched.count + 1, sizeof *threads) : NULL;
  if (!threads)
    return;
  watched.threads = threads;
  watched.threads[watched.count++] = (WatchedThread){.id = id, .waited = waited};
}

void core_wait_watch_all(void) {
  DIR *folder = read_wait(gettid()) >= 0 ? opendir("/proc/self/task") : NULL;
  if (!folder)
    return;
  pthread_mutex_lock(&lock);
  for (const struct dirent *entry; (entry = readdir(folder));) {
    pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
    if (id > 0 && !find_thread(id))
      add_thread(id);
  }
  pthread_mutex_unlock(&lock);
  closedir(folder);
}

void core_wait_watch_caller(void) {
  pthread_mutex_lock(&lock);
  WatchedThread *thread = find_thread(gettid());
  if (thread)
    add_new_waits(thread);
  else
    add_thread(gettid());
  pthread_mutex_unlock(&lock);
}

void core_wait_ignore_caller(void) {
  pthread_mutex_lock(&lock);
  watched.ignored = gettid();
  pthread_mutex_unlock(&lock);
}

gboolean core_wait_sample(TraceRecord *sample) {
  if (pthread_mutex_trylock(&lock) != 0)
    return FALSE;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  for (size_t i = watched.count; i-- > 0;) {
    if (watched.threads[i].id == watched.ignored || !add_new_waits(&watched.threads[i]))
      watched.threads[i] = watched.threads[--watched.count];
  }
  gint64 now = time.tv_sec * 1000000000 + time.tv_nsec;
  *sample = (TraceRecord){
      .kind = RECORD_CORE_WAIT, .name = CORE_WAIT_NAME, .begin = now, .end = now, .core_wait = watched.total};
  gboolean has_threads = watched.count > 0;
  pthread_mutex_unlock(&lock);
  return has_threads;
}

/* Only maps and unmaps hide copies, so a run that makes no large one pays nothing. */
gboolean core_wait_sample_after(const TraceRecord *call, TraceRecord *sample) {
  static _Atomic guint64 last_watched_id;
  static _Atomic gint64 sampled_at;
  if (record_is_bulk_mapping(call))
    last_watched_id = call->id + CALLS_AFTER_MAPPING;
  if (call->id > last_watched_id || call->end - sampled_at < SAMPLE_PERIOD_NANOSECONDS)
    return FALSE;
  sampled_at = call->end;
  core_wait_watch_all();
  return core_wait_sample(sample);
}

void core_wait_forget(void) {
  /* Another thread may have been moving the list at the fork, so it is not freed. */
  pthread_mutex_init(&lock, NULL);
  watched.threads = NULL;
  watched.count = 0;
  watched.ignored = 0;
  watched.total = 0;
}
