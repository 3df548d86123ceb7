/* Scenarios of threads, processes, events and endings. */
#include "subject.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_int status_of(cl_event event) {
  cl_int status = 0;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}

void run_many(void) {
  for (int i = 1; i <= subject.number; i++) {
    subject_write(subject.queue, 8, ALONE);
    if (i % 100 == 0)
      check(clFinish(subject.queue));
  }
}

static gpointer use_own_queue(gpointer device) {
  cl_command_queue queue = clCreateCommandQueueWithProperties(subject.context, device, NULL, NULL);
  for (int i = 0; i < subject.number; i++) {
    cl_mem buffer = subject_new_buffer(0, NULL);
    cl_event event = NULL;
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 8, subject.heap, 0, NULL, &event));
    check(clWaitForEvents(1, &event));
    check(clReleaseEvent(event));
    check(clReleaseMemObject(buffer));
  }
  check(clReleaseCommandQueue(queue));
  return NULL;
}

void run_threads(void) {
  GThread *threads[4];
  for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
    threads[i] = g_thread_new(NULL, use_own_queue, subject.devices[i % 2]);
  for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
    g_thread_join(threads[i]);
}

/* With a number, one child carries on with OpenCL after its fork, which only a driver without threads allows. */
void run_children(void) {
  subject_write(subject.queue, 1, ALONE);
  check(clFinish(subject.queue));
  for (int carries_on = 0; carries_on <= (subject.number > 0); carries_on++) {
    pid_t child = fork();
    if (child == 0 && !carries_on) {
      execl("/proc/self/exe", "child", "many", "3", NULL);
      _exit(1);
    }
    if (child == 0) {
      subject_open();
      subject_write(subject.queue, 2, ALONE);
      _exit(clFinish(subject.queue));
    }
    int status = -1;
    waitpid(child, &status, 0);
    g_assert_cmpint(status, ==, 0);
  }
}

void run_waits(void) {
  cl_command_queue other = subject_new_queue(0);
  cl_event events[6];
  /* The two queues run side by side, so each write has bytes of its own. */
  for (gsize i = 0; i < G_N_ELEMENTS(events); i++)
    check(clEnqueueWriteBuffer(i < 4 ? subject.queue : other, subject.buffer, CL_FALSE, 64 * i, i + 1, subject.heap, 0,
                               NULL, &events[i]));
  check(clFlush(subject.queue));
  subject_write(other, 10, G_N_ELEMENTS(events), events, NULL);
  /* The new event takes the place of the one that it waits for. */
  cl_event chain = events[0];
  subject_write(other, 11, 1, &chain, &chain);
  check(clWaitForEvents(1, &chain));
  check(clReleaseEvent(chain));
  for (gsize i = 0; i < G_N_ELEMENTS(events); i++)
    check(clReleaseEvent(events[i]));
  check(clReleaseCommandQueue(other));
}

/* The first write ends last. */
void run_out_of_order(void) {
  cl_command_queue queue = subject_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent(subject.context, NULL);
  cl_event second = NULL;
  cl_mem other = subject_new_buffer(0, NULL);
  subject_write(queue, 1, 1, &gate, NULL);
  check(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, 2, subject.heap, 0, NULL, &second));
  check(clWaitForEvents(1, &second));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  check(clReleaseEvent(gate));
  check(clReleaseEvent(second));
  check(clReleaseMemObject(other));
  check(clReleaseCommandQueue(queue));
}

/* Prints the end of each command, some of which are held back for a few of the layer's periods. */
void run_held_back(void) {
  cl_command_queue queue = subject_new_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_event gate = clCreateUserEvent(subject.context, NULL);
  cl_event events[3];
  for (gsize i = 0; i < G_N_ELEMENTS(events); i++)
    subject_write(queue, i + 1, i == 1, i == 1 ? &gate : NULL, &events[i]);
  check(clFlush(queue));
  g_usleep(G_USEC_PER_SEC / 10);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  for (gsize i = 0; i < G_N_ELEMENTS(events); i++) {
    guint64 end = 0;
    check(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    printf("%" G_GUINT64_FORMAT "\n", end);
  }
}

void run_failures(void) {
  cl_int status = CL_SUCCESS;
  g_assert_null(clCreateBuffer(subject.context, 0, 0, NULL, &status));
  g_assert_cmpint(status, ==, CL_INVALID_BUFFER_SIZE);
  status = clEnqueueWriteBuffer(subject.queue, subject.buffer, CL_TRUE, 1, BYTES, subject.heap, ALONE);
  g_assert_cmpint(status, ==, CL_INVALID_VALUE);
  status = clEnqueueWriteBuffer(subject.queue, subject.buffer, CL_TRUE, 0, 3, subject.heap, 1, NULL, NULL);
  g_assert_cmpint(status, ==, CL_INVALID_EVENT_WAIT_LIST);
  status = clEnqueueCopyBufferRect(subject.queue, subject.buffer, subject.buffer, NULL, NULL, NULL, 0, 0, 0, 0, ALONE);
  g_assert_cmpint(status, ==, CL_INVALID_VALUE);
  g_assert_cmpint(clFinish(NULL), ==, CL_INVALID_COMMAND_QUEUE);

  cl_event gate = clCreateUserEvent(subject.context, NULL);
  cl_event doomed = NULL;
  subject_write(subject.queue, 1, 1, &gate, &doomed);
  check(clSetUserEventStatus(gate, -1));
  g_assert_cmpint(clWaitForEvents(1, &doomed), <, 0);
  subject_write(subject.queue, 2, ALONE);
}

static void enqueue_from_callback(cl_event event, cl_int status, void *done) {
  subject_write(subject.queue, 2, ALONE);
  check(clReleaseEvent(event));
  g_atomic_int_inc((int *)done);
}

void run_callbacks(void) {
  static int done;
  for (int i = 0; i < subject.number; i++) {
    cl_event event = NULL;
    subject_write(subject.queue, 1, 0, NULL, &event);
    check(clSetEventCallback(event, CL_COMPLETE, enqueue_from_callback, &done));
  }
  check(clFinish(subject.queue));
  while (g_atomic_int_get(&done) < subject.number)
    g_usleep(1000);
}

static void print_answers(cl_command_queue queue) {
  cl_command_queue_properties bits = 0;
  cl_queue_properties list[8] = {0};
  size_t list_bytes = 0;
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
  cl_int list_status = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &list_bytes);
  cl_event event = NULL;
  cl_ulong end = 0;
  subject_write(queue, 1, 0, NULL, &event);
  check(clFinish(queue));
  check(clRetainEvent(event));
  check(clReleaseEvent(event));
  cl_int stamp_status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  printf("%d %d %zu %d %d\n", (int)bits, list_status, list_bytes, (int)list[1], stamp_status);
  check(clReleaseEvent(event));
  check(clReleaseCommandQueue(queue));
}

/* Prints what a program can learn about profiling. */
void run_queries(void) {
  const cl_queue_properties lists[][3] = {{CL_QUEUE_PROPERTIES, 0}, {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}};
  print_answers(subject_new_queue(0));
  print_answers(subject_new_queue(CL_QUEUE_PROFILING_ENABLE));
  print_answers(clCreateCommandQueueWithProperties(subject.context, subject.devices[0], NULL, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    print_answers(clCreateCommandQueueWithProperties(subject.context, subject.devices[0], lists[i], NULL));
}

/* For the simulated card, on which no command starts before a flush. */
void run_unflushed(void) {
  cl_event event = NULL;
  cl_command_queue other = subject_new_queue(0);
  subject_write(subject.queue, 1, 0, NULL, &event);
  check(clFinish(other));
  g_usleep(G_USEC_PER_SEC / 5);
  g_assert_cmpint(status_of(event), ==, CL_QUEUED);
  check(clReleaseEvent(event));
  check(clReleaseCommandQueue(other));
}

/* Dies this many milliseconds after ten commands have run, with no wait among its calls. */
void run_killed(void) {
  cl_event last = NULL;
  for (int i = 1; i <= 10; i++)
    subject_write(subject.queue, i, 0, NULL, i == 10 ? &last : NULL);
  check(clFlush(subject.queue));
  while (status_of(last) != CL_COMPLETE)
    g_usleep(100);
  g_usleep(subject.number * 1000UL);
  raise(SIGKILL);
}

/* Runs ten commands behind this many that never start, and then waits to be killed. */
void run_behind_blocked(void) {
  cl_command_queue queue = subject_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent(subject.context, NULL);
  for (int i = 0; i < subject.number; i++)
    check(clEnqueueWriteBuffer(queue, subject_new_buffer(0, NULL), CL_FALSE, 0, 1, subject.heap, 1, &gate, NULL));
  for (int i = 0; i < 10; i++)
    subject_write(queue, 2, ALONE);
  check(clFlush(queue));
  pause();
}
