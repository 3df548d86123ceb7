/* A callback may run on a thread that a queue needs, so the cures must neither wait inside one nor wait for one. */
#include "cured-card.h"

#include <pthread.h>
#include <unistd.h>

#define SETTINGS "eager=1,slot=1024,small=16,threads=1"
/* A write of this size is neither batched nor staged. */
#define RELAY_BYTES 100
#define HANG_SECONDS 60

typedef struct {
  const char *path, *card_settings;
  void (*test)(void);
} Case;

static guint8 relayed[SMALL];
static int has_called_back;

static void await_callback(void) {
  while (!g_atomic_int_get(&has_called_back))
    g_usleep(100);
}

static cl_mem new_buffer(void) {
  return clCreateBuffer(card.context, CL_MEM_READ_WRITE, SMALL, NULL, NULL);
}

static void write_each_byte(cl_mem buffer, guint8 value) {
  for (gsize offset = 0; offset < SMALL; offset++)
    assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, offset, 1, &value, 0, NULL, NULL));
}

static void CL_CALLBACK enqueue_marker(cl_mem buffer, void *data) {
  assert_cl(clEnqueueMarkerWithWaitList(card.other_queue, 0, NULL, NULL));
  g_atomic_int_set(&has_called_back, TRUE);
}

/* The callback's command would send a batch, and the card reports a wait inside a callback. */
static void test_destructor_finds_no_batch(void) {
  const guint8 zero = 0;
  cl_mem buffer = card_context_buffer_of(0), dying = new_buffer();
  assert_cl(clSetMemObjectDestructorCallback(dying, enqueue_marker, NULL));
  assert_cl(clEnqueueFillBuffer(card.other_queue, dying, &zero, 1, 0, SMALL, 0, NULL, NULL));
  write_each_byte(buffer, 1);
  g_assert_cmpuint(count_of(CURE_BATCH), >, 0);
  assert_cl(clReleaseMemObject(dying));
  write_each_byte(buffer, 2);
  assert_cl(clFlush(card.other_queue));
  await_callback();
  assert_buffer(buffer, 2);

  /* Batches start again once the callback has returned. */
  for (guint64 batched = count_of(CURE_BATCH); count_of(CURE_BATCH) == batched;)
    write_each_byte(buffer, 3);
}

static void CL_CALLBACK relay(cl_mem buffer, void *to) {
  assert_cl(clEnqueueWriteBuffer(card.queue, to, CL_FALSE, 0, RELAY_BYTES, relayed, 0, NULL, NULL));
  g_atomic_int_set(&has_called_back, TRUE);
}

/* The thread that stages the read has the buffer's last reference, so the callback runs on that thread. */
static void test_destructor_relays_a_read(void) {
  const guint8 value = 4;
  cl_mem from = new_buffer(), to = card_context_buffer_of(0);
  assert_cl(clSetMemObjectDestructorCallback(from, relay, to));
  assert_cl(clEnqueueFillBuffer(card.queue, from, &value, 1, 0, SMALL, 0, NULL, NULL));
  assert_cl(clEnqueueReadBuffer(card.queue, from, CL_FALSE, 0, SMALL, relayed, 0, NULL, NULL));
  assert_cl(clReleaseMemObject(from));
  assert_cl(clFlush(card.queue));
  await_callback();
  assert_cl(clFinish(card.queue));
  assert_bytes(relayed, value);
}

static void CL_CALLBACK take_mutex(cl_event event, cl_int status, void *mutex) {
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
}

/* The callback holds the queue up until the program has left its calls, none of which is a blocking one. */
static void test_relay_awaits_no_callback(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  cl_mem from = card_context_buffer_of(5), to = card_context_buffer_of(5);
  cl_event marker = NULL;
  memset(relayed, 0, sizeof relayed);
  pthread_mutex_lock(&mutex);
  assert_cl(clEnqueueMarkerWithWaitList(card.queue, 0, NULL, &marker));
  assert_cl(clSetEventCallback(marker, CL_COMPLETE, take_mutex, &mutex));
  assert_cl(clEnqueueReadBuffer(card.queue, from, CL_FALSE, 0, SMALL, relayed, 0, NULL, NULL));
  assert_cl(card_context_write(to, relayed, RELAY_BYTES, NULL));
  pthread_mutex_unlock(&mutex);
  assert_buffer(to, 5);
  assert_cl(clReleaseEvent(marker));
}

/* The card refuses a native kernel, and reports it. The layer never batches again, so this case comes last. */
static void test_native_kernel_ends_batches(void) {
  cl_mem buffer = card_context_buffer_of(0);
  write_each_byte(buffer, 1);
  guint64 batched = count_of(CURE_BATCH);
  g_assert_cmpuint(batched, >, 0);
  clEnqueueNativeKernel(card.other_queue, g_free, NULL, 0, 0, NULL, NULL, 0, NULL, NULL);
  simcard_configure("");
  write_each_byte(buffer, 2);
  g_assert_cmpuint(count_of(CURE_BATCH), ==, batched);
  assert_buffer(buffer, 2);
}

static void run_case(const void *data) {
  const Case *it = data;
  memset(tally, 0, sizeof *tally);
  has_called_back = FALSE;
  alarm(HANG_SECONDS);
  card_context_open(it->card_settings);
  it->test();
  card_context_close();
  alarm(0);
}

int main(int argc, char **argv) {
  static const Case cases[] = {
      {"/callbacks/destructor/finds-no-batch", "", test_destructor_finds_no_batch},
      {"/callbacks/destructor/relays-a-read", "pose=nvidia,link=100K", test_destructor_relays_a_read},
      {"/callbacks/relay-awaits-no-callback", "pose=amd", test_relay_awaits_no_callback},
      {"/callbacks/native-kernel/ends-batches", "", test_native_kernel_ends_batches},
  };
  g_setenv(CURE_SETTINGS_VARIABLE, SETTINGS, TRUE);
  cured_card_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].path, &cases[i], run_case);
  return harness_run();
}
