#include "layer/lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local gboolean is_using_lock;

/* Programs often exit from a signal handler, and then release their objects. If the signal came while this thread held
 * the lock, it will never come free, so after a second the thread takes it to be its own. */
void layer_lock(void) {
  if (!is_using_lock) {
    is_using_lock = TRUE;
    pthread_mutex_lock(&lock);
    return;
  }
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  pthread_mutex_timedlock(&lock, &deadline);
}

void layer_unlock(void) {
  pthread_mutex_unlock(&lock);
  is_using_lock = FALSE;
}

gboolean layer_can_lock(const struct timespec *deadline) {
  return pthread_mutex_timedlock(&lock, deadline) == 0 && pthread_mutex_unlock(&lock) == 0;
}
