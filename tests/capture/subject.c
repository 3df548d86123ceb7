/* capture-subject SCENARIO [NUMBER] */
#include "subject.h"

#include <stdlib.h>
#include <string.h>

Subject subject;

static const struct {
  const char *name;
  void (*run)(void);
} scenarios[] = {
    {"buffers", run_buffers},
    {"images", run_images},
    {"svm", run_svm},
    {"kernels", run_kernels},
    {"pointers", run_pointers},
    {"host-only", run_host_only},
    {"references", run_references},
    {"arguments", run_arguments},
    {"builds", run_builds},
    {"events", run_events},
    {"same-bytes", run_same_bytes},
    {"late-bytes", run_late_bytes},
    {"withdrawn-bytes", run_withdrawn_bytes},
    {"many", run_many},
    {"threads", run_threads},
    {"children", run_children},
    {"waits", run_waits},
    {"out-of-order", run_out_of_order},
    {"failures", run_failures},
    {"callbacks", run_callbacks},
    {"queries", run_queries},
    {"unflushed", run_unflushed},
    {"killed", run_killed},
    {"hang", run_hang},
    {"crash-in-callback", run_crash_in_callback},
    {"unknown-svm", run_unknown_svm},
    {"cancelled", run_cancelled},
    {"exit-in-handler", run_exit_in_handler},
    {"killed-polling", run_killed_polling},
    {"unmap", run_unmap},
    {"held-back", run_held_back},
    {"behind-blocked", run_behind_blocked},
};

cl_mem subject_new_buffer(cl_mem_flags flags, void *host) {
  cl_mem buffer = clCreateBuffer(subject.context, flags, BYTES, host, NULL);
  g_assert_nonnull(buffer);
  return buffer;
}

cl_command_queue subject_new_queue(cl_command_queue_properties properties) {
  cl_command_queue queue = clCreateCommandQueue(subject.context, subject.devices[0], properties, NULL);
  g_assert_nonnull(queue);
  return queue;
}

void subject_write(cl_command_queue queue, size_t bytes, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  check(clEnqueueWriteBuffer(queue, subject.buffer, CL_FALSE, 0, bytes, subject.heap, wait_count, waits, event));
}

void subject_open(void) {
  cl_uint count = 0;
  check(clGetPlatformIDs(1, &subject.platform, NULL));
  check(clGetDeviceIDs(subject.platform, CL_DEVICE_TYPE_ALL, 2, subject.devices, &count));
  if (count == 1)
    subject.devices[1] = subject.devices[0];
  subject.context = clCreateContext(NULL, MIN(count, 2), subject.devices, NULL, NULL, NULL);
  subject.queue = subject_new_queue(0);
  subject.buffer = subject_new_buffer(0, NULL);
  subject.heap = g_aligned_alloc(2, BYTES, BYTES);
  for (int i = 0; i < 2 * BYTES; i++)
    subject.heap[i] = i % 251;
}

void subject_close(void) {
  check(clFinish(subject.queue));
  check(clReleaseMemObject(subject.buffer));
  check(clReleaseCommandQueue(subject.queue));
  check(clReleaseContext(subject.context));
  g_aligned_free(subject.heap);
}

int main(int argc, char **argv) {
  subject.number = argc > 2 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 0;
  for (gsize i = 0; argc > 1 && i < G_N_ELEMENTS(scenarios); i++) {
    if (g_str_equal(argv[1], scenarios[i].name)) {
      subject_open();
      scenarios[i].run();
      subject_close();
      return 0;
    }
  }
  return 2;
}
