/* When commands run, and what the host may assume until then. */
#include "card-context.h"

#include <string.h>

static cl_int status_of(cl_event event) {
  cl_int status = 0;
  assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}

static void poll_and_release(cl_event event) {
  while (status_of(event) != CL_COMPLETE)
    g_usleep(1000);
  assert_cl(clReleaseEvent(event));
}

static cl_event mark(cl_command_queue queue, cl_event after) {
  cl_event event = NULL;
  assert_cl(clEnqueueMarkerWithWaitList(queue, after != NULL, after ? &after : NULL, &event));
  return event;
}

static void test_nothing_runs_before_a_flush(void) {
  cl_event event = mark(card.queue, NULL);
  g_usleep(20000);
  g_assert_cmpint(status_of(event), ==, CL_QUEUED);
  assert_cl(clFlush(card.queue));
  poll_and_release(event);
}

static void test_implied_flushes(void) {
  cl_event event = mark(card.queue, NULL);
  assert_cl(clWaitForEvents(1, &event));
  poll_and_release(event);

  event = mark(card.queue, NULL);
  assert_buffer(card_context_buffer_of(1), 1);
  poll_and_release(event);

  cl_command_queue queue = clCreateCommandQueueWithProperties(card.context, card.device, NULL, NULL);
  event = mark(queue, NULL);
  assert_cl(clReleaseCommandQueue(queue));
  poll_and_release(event);
}

static void test_polling_without_a_flush(void) {
  poll_and_release(mark(card.queue, NULL));
  assert_violation("polling could never end");
}

static void wait_across_queues(gboolean flushes) {
  cl_event first = mark(card.other_queue, NULL);
  if (flushes)
    assert_cl(clFlush(card.other_queue));
  cl_event second = mark(card.queue, first);
  assert_cl(clFinish(card.queue));
  poll_and_release(first);
  poll_and_release(second);
}

static void test_missing_flush(void) {
  wait_across_queues(TRUE);
  wait_across_queues(FALSE);
  assert_violation("clFinish: this wait could never end: it needs a clEnqueueMarkerWithWaitList");
}

static void *wait_for(void *event) {
  assert_cl(clWaitForEvents(1, (cl_event *)&event));
  return NULL;
}

static void wait_on_another_thread(gboolean flushes) {
  cl_event first = mark(card.other_queue, NULL), second = mark(card.queue, first);
  GThread *thread = g_thread_new("waiter", wait_for, second);
  g_usleep(20000);
  if (flushes)
    assert_cl(clFlush(card.other_queue));
  g_thread_join(thread);
  poll_and_release(first);
  poll_and_release(second);
}

static void test_flush_by_another_thread(void) {
  wait_on_another_thread(TRUE);
  wait_on_another_thread(FALSE);
  assert_violation("could never end");
}

static void test_write_happens_late(void) {
  guint8 host[SMALL];
  cl_mem buffer = card_context_buffer(0, SMALL, NULL);
  assert_cl(card_context_write(buffer, memset(host, 1, SMALL), SMALL, NULL));
  assert_cl(clFlush(card.queue));
  g_usleep(20000);
  memset(host, 2, SMALL);
  assert_buffer(buffer, 2);

  assert_cl(card_context_write(buffer, memset(host, 3, SMALL), SMALL, NULL));
  assert_cl(clFinish(card.queue));
  memset(host, 4, SMALL);
  assert_buffer(buffer, 3);
}

static void test_read_happens_late(void) {
  guint8 host[SMALL] = {0};
  assert_cl(clEnqueueReadBuffer(card.queue, card_context_buffer_of(5), CL_FALSE, 0, SMALL, host, 0, NULL, NULL));
  g_usleep(20000);
  assert_bytes(host, 0);
  assert_cl(clFinish(card.queue));
  assert_bytes(host, 5);
}

static void test_missing_event(void) {
  cl_mem buffer = card_context_buffer_of(1);
  cl_event fill = NULL;
  assert_cl(clEnqueueFillBuffer(card.other_queue, buffer, "\2", 1, 0, SMALL, 0, NULL, &fill));
  assert_cl(clFlush(card.other_queue));
  assert_buffer(buffer, 1);
  assert_cl(clEnqueueBarrierWithWaitList(card.queue, 1, &fill, NULL));
  assert_buffer(buffer, 2);
  assert_cl(clReleaseEvent(fill));
}

static void test_launch_keeps_its_arguments(void) {
  cl_mem first = card_context_buffer(0, SMALL, NULL), second = card_context_buffer(0, SMALL, NULL);
  assert_cl(card_context_launch(card_context_buffer_of(10), first, 1, NULL));
  g_ptr_array_remove_index(card.buffers, 2);
  assert_cl(card_context_launch(first, second, 5, NULL));
  assert_buffer(first, 11);
  assert_buffer(second, 16);
}

static void test_bad_launches(void) {
  size_t items = SMALL, group = 48;
  g_assert_cmpint(clEnqueueNDRangeKernel(card.queue, card_context_kernel(), 1, NULL, &items, NULL, 0, NULL, NULL), ==,
                  CL_INVALID_KERNEL_ARGS);
  assert_violation("argument 0 is not set");
  g_assert_cmpint(clEnqueueNDRangeKernel(card.queue, card.add, 1, NULL, &items, &group, 0, NULL, NULL), ==,
                  CL_INVALID_WORK_GROUP_SIZE);
  assert_violation("groups of 48");
  cl_mem gone = card_context_buffer_of(0);
  assert_cl(clSetKernelArg(card.add, 0, sizeof gone, &gone));
  g_ptr_array_remove(card.buffers, gone);
  g_assert_cmpint(card_context_launch_into(card_context_buffer_of(0), 0, NULL), ==, CL_INVALID_MEM_OBJECT);
  assert_violation("the buffer was released");
}

static void push_status(cl_event event, cl_int status, void *statuses) {
  g_assert_cmpint(status_of(event), ==, status);
  g_async_queue_push(statuses, GINT_TO_POINTER(status - 1));
}

static void test_user_events_and_callbacks(void) {
  g_autoptr(GAsyncQueue) statuses = g_async_queue_new();
  for (int fails = 0; fails < 2; fails++) {
    cl_event gate = clCreateUserEvent(card.context, NULL), event = mark(card.queue, gate);
    assert_cl(clSetEventCallback(event, CL_COMPLETE, push_status, statuses));
    assert_cl(clReleaseEvent(event));
    assert_cl(clFlush(card.queue));
    g_assert_null(g_async_queue_timeout_pop(statuses, 20000));
    assert_cl(clSetUserEventStatus(gate, -fails));
    g_assert_cmpint(GPOINTER_TO_INT(g_async_queue_pop(statuses)) + 1, ==,
                    fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE);
    assert_cl(clReleaseEvent(gate));
  }
}

int main(int argc, char **argv) {
  simcard_install();
  harness_init(&argc, &argv);
  card_context_add("/simcard/queues/nothing-runs-before-a-flush", "", test_nothing_runs_before_a_flush);
  card_context_add("/simcard/queues/implied-flushes", "hold=600000", test_implied_flushes);
  card_context_add("/simcard/queues/polling-without-a-flush", "", test_polling_without_a_flush);
  card_context_add("/simcard/queues/missing-flush", "", test_missing_flush);
  card_context_add("/simcard/queues/flush-by-another-thread", "", test_flush_by_another_thread);
  card_context_add("/simcard/queues/write-happens-late", "hold=600000", test_write_happens_late);
  card_context_add("/simcard/queues/read-happens-late", "", test_read_happens_late);
  card_context_add("/simcard/queues/missing-event", "hold=600000", test_missing_event);
  card_context_add("/simcard/queues/launch-keeps-its-arguments", "", test_launch_keeps_its_arguments);
  card_context_add("/simcard/queues/bad-launches", "", test_bad_launches);
  card_context_add("/simcard/queues/user-events-and-callbacks", "", test_user_events_and_callbacks);
  return harness_run();
}
