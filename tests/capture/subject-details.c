/* Scenarios for what the layer knows of kernels, builds and events. */
#include "subject.h"

#define SOURCE "kernel void blend(global const int *in, global int *out, ulong n) { if (in) out[0] = in[0] + n; }"

static cl_program new_program(const char *source) {
  cl_program program = clCreateProgramWithSource(subject.context, 1, &source, NULL, NULL);
  g_assert_nonnull(program);
  return program;
}

static void launch(cl_kernel kernel, size_t items) {
  check(clEnqueueNDRangeKernel(subject.queue, kernel, 2, NULL, (size_t[]){items, 1}, (size_t[]){1, 1}, ALONE));
}

/* Each launch has one more work item than the last. */
void run_arguments(void) {
  cl_program program = new_program(SOURCE);
  check(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "blend", NULL);
  cl_mem result = subject_new_buffer(CL_MEM_WRITE_ONLY, NULL);
  cl_buffer_region region = {.origin = 1024, .size = 512};
  cl_mem part = clCreateSubBuffer(subject.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &part));
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &result));
  check(clSetKernelArg(kernel, 2, sizeof(cl_ulong), &(cl_ulong){0x1234}));
  launch(kernel, 1);
  launch(kernel, 1);

  cl_kernel clone = clCloneKernel(kernel, NULL);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
  launch(kernel, 2);
  launch(clone, 3);

  guint8 *shared = clSVMAlloc(subject.context, CL_MEM_READ_WRITE, 2048, 0);
  check(clSetKernelArgSVMPointer(kernel, 0, shared + 64));
  launch(kernel, 4);
  g_assert_cmpint(clSetKernelArg(kernel, 9, sizeof(cl_mem), &part), ==, CL_INVALID_ARG_INDEX);
  g_assert_null(clCreateKernel(program, "absent", NULL));

  check(clEnqueueWriteBuffer(subject.queue, part, CL_TRUE, 16, 100, subject.heap, ALONE));
  clSVMFree(subject.context, shared);
  check(clReleaseKernel(clone));
  check(clReleaseKernel(kernel));
  check(clReleaseProgram(program));
  check(clReleaseMemObject(part));
  check(clReleaseMemObject(result));
}

static void build_and_release(const char *source, const char *options, gboolean succeeds) {
  cl_program program = new_program(source);
  g_assert_cmpint(clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS, ==, succeeds);
  check(clReleaseProgram(program));
}

void run_builds(void) {
  build_and_release(SOURCE, "-cl-kernel-arg-info", TRUE);
  build_and_release(SOURCE, "-cl-kernel-arg-info", TRUE);
  build_and_release(SOURCE, "-no-such-option", FALSE);
  build_and_release("kernel void broken(global int *secret) { secret[0] = missing; }", "-cl-kernel-arg-info", FALSE);
}

static int callback_has_returned;

static void open_gate(cl_event event, cl_int status, void *gate) {
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  g_atomic_int_set(&callback_has_returned, TRUE);
}

static cl_int poll_status(cl_event event) {
  cl_int status = CL_QUEUED;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}

void run_events(void) {
  cl_event first_gate = clCreateUserEvent(subject.context, NULL);
  cl_event second_gate = clCreateUserEvent(subject.context, NULL);
  cl_event write = NULL;
  subject_write(subject.queue, 1, 1, &first_gate, &write);
  check(clSetEventCallback(write, CL_COMPLETE, open_gate, second_gate));
  for (int i = 0; i < 1000; i++)
    g_assert_cmpint(poll_status(write), >, CL_COMPLETE);
  check(clSetUserEventStatus(first_gate, CL_COMPLETE));
  check(clWaitForEvents(1, &second_gate));
  while (poll_status(write) != CL_COMPLETE)
    g_thread_yield();
  poll_status(write);
  /* Were the program to end while the callback is in its call, the trace would rightly say so. */
  while (!g_atomic_int_get(&callback_has_returned))
    g_thread_yield();

  /* The first is a question that the driver refuses, and the second a mistake. */
  g_assert_cmpint(clGetDeviceInfo(subject.devices[0], 0xffff, 0, NULL, NULL), ==, CL_INVALID_VALUE);
  g_assert_cmpint(clGetSupportedImageFormats(subject.context, 0, CL_MEM_OBJECT_IMAGE2D, 0, &(cl_image_format){0}, NULL),
                  ==, CL_INVALID_VALUE);
  check(clReleaseEvent(write));
  check(clReleaseEvent(first_gate));
  check(clReleaseEvent(second_gate));
}
