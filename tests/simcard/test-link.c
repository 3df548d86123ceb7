/* The time that crossing the link takes. A busy machine only adds time, so "slow" is a lower bound, and "free" needs
 * just one quick try in several. */
#include "card-context.h"

/* SMALL bytes take 1/16 s. */
#define LINK "link=64K,"
#define CROSSING_NS (NS_PER_SECOND / 16)
#define TRIES 20

static const guint8 heap[SMALL];

typedef struct {
  gint64 host, event;
} Times;

typedef cl_event (*Step)(cl_mem buffer);

static gint64 stamp(cl_event event, cl_profiling_info name) {
  gint64 value = 0;
  assert_cl(clGetEventProfilingInfo(event, name, sizeof value, &value, NULL));
  return value;
}

static Times measure(Step step, cl_mem buffer) {
  cl_event event = step(buffer);
  gint64 start = clock_now();
  assert_cl(clWaitForEvents(1, &event));
  Times times = {clock_now() - start,
                 stamp(event, CL_PROFILING_COMMAND_END) - stamp(event, CL_PROFILING_COMMAND_START)};
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name < CL_PROFILING_COMMAND_END; name++)
    g_assert_cmpint(stamp(event, name), <=, stamp(event, name + 1));
  assert_cl(clReleaseEvent(event));
  return times;
}

/* The step takes as long as that many crossings, and less than one more. */
static void assert_crossings(Step step, cl_mem buffer, gint64 crossings) {
  for (int i = 0; i < TRIES; i++) {
    Times times = measure(step, buffer);
    g_assert_cmpint(times.host, >=, times.event);
    g_assert_cmpint(times.event, >=, crossings * CROSSING_NS);
    if (times.event < (crossings + 1) * CROSSING_NS)
      return;
  }
  g_assert_not_reached();
}

static cl_event write_from_heap(cl_mem buffer) {
  cl_event event = NULL;
  assert_cl(card_context_write(buffer, heap, SMALL, &event));
  return event;
}

static cl_event write_from_pinned(cl_mem buffer) {
  cl_mem pinned = card_context_host_only_buffer(SMALL);
  void *host = card_context_map(pinned, CL_MAP_READ, SMALL);
  cl_event event = NULL;
  assert_cl(card_context_write(buffer, host, SMALL, &event));
  assert_cl(clEnqueueUnmapMemObject(card.queue, pinned, host, 0, NULL, NULL));
  return event;
}

static cl_event unmap_written(cl_mem buffer) {
  cl_event event = NULL;
  void *host = card_context_map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, SMALL);
  assert_cl(clEnqueueUnmapMemObject(card.queue, buffer, host, 0, NULL, &event));
  return event;
}

static cl_event map_with(cl_mem buffer, cl_map_flags flags) {
  cl_event event = NULL;
  void *host = clEnqueueMapBuffer(card.queue, buffer, CL_FALSE, flags, 0, SMALL, 0, NULL, &event, NULL);
  assert_cl(clEnqueueUnmapMemObject(card.queue, buffer, host, 0, NULL, NULL));
  return event;
}

static cl_event map_to_write(cl_mem buffer) {
  return map_with(buffer, CL_MAP_WRITE);
}

static cl_event map_to_replace(cl_mem buffer) {
  return map_with(buffer, CL_MAP_WRITE_INVALIDATE_REGION);
}

static cl_event scan(cl_mem buffer) {
  cl_event event = NULL;
  assert_cl(card_context_launch(buffer, card_context_buffer_of(0), 1, &event));
  return event;
}

static cl_event copy_out(cl_mem buffer) {
  cl_event event = NULL;
  assert_cl(clEnqueueCopyBuffer(card.queue, buffer, card_context_buffer_of(0), 0, 0, SMALL, 0, NULL, &event));
  return event;
}

static void test_no_rate(void) {
  assert_crossings(write_from_heap, card_context_buffer_of(0), 0);
}

static void test_pinned_and_pageable(void) {
  assert_crossings(write_from_pinned, card_context_buffer_of(0), 1);
  assert_crossings(write_from_heap, card_context_buffer_of(0), 2);
}

static void test_map_reads_back(void) {
  assert_crossings(map_to_write, card_context_buffer_of(0), 1);
  assert_crossings(map_to_replace, card_context_buffer_of(0), 0);
}

/* Its bytes cross either at unmap or whenever the device reads them. */
static void assert_shadowed(cl_mem buffer, gboolean shadowed) {
  assert_crossings(unmap_written, buffer, shadowed);
  assert_crossings(scan, buffer, !shadowed);
  assert_crossings(copy_out, buffer, !shadowed);
}

static void test_shadow_and_host_only(void) {
  assert_shadowed(card_context_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL), TRUE);
  assert_shadowed(card_context_host_only_buffer(SMALL), FALSE);
}

static void test_unmap_copies_above_a_size(void) {
  assert_shadowed(card_context_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL), FALSE);
  assert_shadowed(card_context_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL + 1, NULL), TRUE);
}

static void test_persistent_memory(void) {
  cl_mem buffer = card_context_buffer(AMD_MEM_PERSISTENT, SMALL, NULL);
  assert_crossings(unmap_written, buffer, 0);
  assert_crossings(scan, buffer, 0);
}

static void test_hidden_copy(void) {
  Times times = measure(unmap_written, card_context_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL));
  g_assert_cmpint(times.event, ==, 2);
  g_assert_cmpint(times.host, >=, CROSSING_NS);
}

static void test_queues_share_the_link(void) {
  gint64 start = clock_now();
  assert_cl(clEnqueueWriteBuffer(card.other_queue, card_context_buffer_of(0), CL_FALSE, 0, SMALL, heap, 0, NULL, NULL));
  assert_cl(clFlush(card.other_queue));
  measure(write_from_heap, card_context_buffer_of(0));
  assert_cl(clFinish(card.other_queue));
  g_assert_cmpint(clock_now() - start, >=, 2 * CROSSING_NS);
}

static void test_second_card(void) {
  assert_crossings(write_from_heap, card_context_buffer_of(0), 0);
  CardContext first = card;
  cl_device_id devices[2];
  assert_cl(clGetDeviceIDs(card.platform, CL_DEVICE_TYPE_GPU, 2, devices, NULL));
  card.context = clCreateContext(NULL, 1, &devices[1], NULL, NULL, NULL);
  card.queue = clCreateCommandQueue(card.context, devices[1], CL_QUEUE_PROFILING_ENABLE, NULL);
  assert_crossings(write_from_heap, card_context_buffer_of(0), 1);
  assert_cl(clReleaseCommandQueue(card.queue));
  assert_cl(clReleaseContext(card.context));
  card = first;
}

int main(int argc, char **argv) {
  g_setenv("POCL_DEVICES", "pthread pthread", TRUE);
  simcard_install();
  harness_init(&argc, &argv);
  card_context_add("/simcard/link/no-rate", "", test_no_rate);
  card_context_add("/simcard/link/pinned-and-pageable", LINK "pageable=32K,pose=nvidia", test_pinned_and_pageable);
  card_context_add("/simcard/link/map-reads-back", LINK, test_map_reads_back);
  card_context_add("/simcard/link/shadow-and-host-only", LINK "pose=nvidia", test_shadow_and_host_only);
  card_context_add("/simcard/link/unmap-copies-above-a-size", LINK "pose=amd,unmap_copy=4K",
                   test_unmap_copies_above_a_size);
  card_context_add("/simcard/link/persistent-memory", LINK "pose=amd", test_persistent_memory);
  card_context_add("/simcard/link/hidden-copy", LINK "hide_copy=1", test_hidden_copy);
  card_context_add("/simcard/link/queues-share-the-link", LINK, test_queues_share_the_link);
  card_context_add("/simcard/link/second-card", "link=1G/64K", test_second_card);
  return harness_run();
}
