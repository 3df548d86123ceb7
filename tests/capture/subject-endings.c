/* Programs that end inside a call. */
#include "capture/wire.h"
#include "subject.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static gpointer wait_for_ever(gpointer event) {
  clWaitForEvents(1, event);
  return NULL;
}

static guint count_calls_on_queues(void) {
  const char *folder_path = g_getenv(WIRE_FOLDER_VARIABLE);
  g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
  g_autofree char *prefix = g_strdup_printf("%d-", getpid());
  const char *name = g_dir_read_name(folder);
  while (!g_str_has_prefix(name, prefix))
    name = g_dir_read_name(folder);
  g_autofree char *path = g_build_filename(folder_path, name, NULL);
  g_autofree WireHeader *header = NULL;
  g_assert_true(g_file_get_contents(path, (char **)&header, NULL, NULL));
  guint count = 0;
  for (guint i = 0; i < WIRE_OPEN_CALLS; i++)
    count += header->open_calls[i].id && header->open_calls[i].call.record.queue;
  return count;
}

/* Only the layer's own notes can say for sure that the other threads are inside their calls. */
static gpointer end_the_hang(gpointer unused) {
  while (count_calls_on_queues() < 2)
    g_usleep(1000);
  if (subject.number)
    kill(getpid(), subject.number);
  puts("stuck");
  fflush(stdout);
  return NULL;
}

/* Two threads wait for a write behind an event that nobody sets. The number is a signal that ends it, or 0. */
void run_hang(void) {
  cl_event gate = clCreateUserEvent(subject.context, NULL);
  cl_event held = NULL;
  subject_write(subject.queue, 7, 1, &gate, &held);
  g_thread_new(NULL, wait_for_ever, &held);
  g_thread_new(NULL, end_the_hang, NULL);
  clFinish(subject.queue);
}

static void crash(cl_program program, void *unused) {
  check(clFlush(subject.queue));
  raise(SIGKILL);
}

/* PoCL calls back from inside the build, which has then had another call inside it. */
void run_crash_in_callback(void) {
  const char *source = "kernel void nothing(void) {}";
  clBuildProgram(clCreateProgramWithSource(subject.context, 1, &source, NULL, NULL), 0, NULL, NULL, crash, NULL);
}

/* The layer begins this call, and then has nothing to log. */
void run_unknown_svm(void) {
  clSVMFree(subject.context, NULL);
}

/* None of these calls is a point of cancellation, and there are enough of them to fill a segment of the log. */
static void *call_while_cancelled(void *finished) {
  pthread_cancel(pthread_self());
  for (guint64 bytes = 0; bytes <= WIRE_SEGMENT_BYTES; bytes += sizeof(WireRecord))
    check(clGetPlatformIDs(0, NULL, &(cl_uint){0}));
  *(gboolean *)finished = TRUE;
  return NULL;
}

void run_cancelled(void) {
  gboolean finished = FALSE;
  pthread_t thread;
  g_assert_cmpint(pthread_create(&thread, NULL, call_while_cancelled, &finished), ==, 0);
  pthread_join(thread, NULL);
  g_assert_true(finished);
  check(clFinish(subject.queue));
}

/* It polls a write that is held back, before and after a pause of 2 ms, and is then killed. */
void run_killed_polling(void) {
  cl_event gate = clCreateUserEvent(subject.context, NULL);
  cl_event held = NULL;
  subject_write(subject.queue, 7, 1, &gate, &held);
  for (int i = 0; i < 2; i++) {
    check(clGetEventInfo(held, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &(cl_int){0}, NULL));
    g_usleep(2000);
  }
  raise(SIGKILL);
}

static void flush_at_exit(void) {
  check(clFlush(subject.queue));
}

static void exit_on_signal(int signal) {
  exit(0); /* NOLINT(bugprone-signal-handler): many programs do so, and that is what is tested. */
}

/* The layer reads a wait list while it holds its lock, so an unreadable one brings a signal at just that moment. */
void run_exit_in_handler(void) {
  g_assert_no_errno(atexit(flush_at_exit));
  signal(SIGSEGV, exit_on_signal);
  subject_write(subject.queue, 7, 1, mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), NULL);
  g_assert_not_reached();
}
