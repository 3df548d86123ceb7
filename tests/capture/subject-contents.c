/* Scenarios for `riffle trace --contents`. */
#include "subject.h"

#include <string.h>
#include <sys/mman.h>

#define ROW_BYTES ((size_t)32)
#define ROWS ((size_t)8)
#define PITCH ((size_t)48)
#define BOX_BYTES (ROW_BYTES * ROWS)

/* The same bytes go by every way that there is, packed and with gaps between their rows. */
void run_same_bytes(void) {
  guint8 spaced[PITCH * (ROWS + 1)] = {0};
  guint8 back[sizeof spaced];
  for (size_t row = 0; row < ROWS; row++)
    memcpy(spaced + (row + 1) * PITCH + 4, subject.heap + row * ROW_BYTES, ROW_BYTES);
  const size_t start[] = {0, 0, 0}, in_spaced[] = {4, 1, 0}, in_buffer[] = {8, 2, 0}, sides[] = {ROW_BYTES, ROWS, 1};
  cl_command_queue queue = subject.queue;
  cl_mem copied = clCreateBuffer(subject.context, CL_MEM_COPY_HOST_PTR, BOX_BYTES, subject.heap, NULL);
  check(clEnqueueReadBuffer(queue, copied, CL_TRUE, 0, BOX_BYTES, back, ALONE));
  check(clEnqueueWriteBuffer(queue, subject.buffer, CL_FALSE, 0, BOX_BYTES, subject.heap, ALONE));
  check(clEnqueueWriteBufferRect(queue, subject.buffer, CL_TRUE, in_buffer, in_spaced, sides, 64, 0, PITCH, 0, spaced,
                                 ALONE));
  check(clEnqueueReadBufferRect(queue, copied, CL_FALSE, start, in_spaced, sides, 0, 0, PITCH, 0, back, ALONE));
  check(clFinish(queue));

  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const size_t pixels[] = {ROW_BYTES / 4, ROWS, 1};
  cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = pixels[0], .image_height = ROWS, .image_row_pitch = PITCH};
  guint8 rows[PITCH * ROWS] = {0};
  memcpy(rows, spaced + PITCH + 4, sizeof rows - 4);
  cl_mem exact = clCreateImage(subject.context, CL_MEM_COPY_HOST_PTR, &format, &shape, rows, NULL);
  shape = (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};
  cl_mem larger = clCreateImage(subject.context, 0, &format, &shape, NULL, NULL);
  check(clEnqueueWriteImage(queue, larger, CL_TRUE, (size_t[]){1, 3, 0}, pixels, PITCH, 0, rows, ALONE));
  check(clEnqueueReadImage(queue, larger, CL_TRUE, (size_t[]){1, 3, 0}, pixels, 0, 0, back, ALONE));

  check(clEnqueueWriteBuffer(queue, subject.buffer, CL_TRUE, 0, BOX_BYTES - 1, subject.heap, ALONE));
  check(clReleaseMemObject(larger));
  check(clReleaseMemObject(exact));
  check(clReleaseMemObject(copied));
}

static guint8 *new_page(void) {
  guint8 *page = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_assert_true(page != MAP_FAILED);
  return page;
}

/* The page stays mapped, so that a late look at it would crash. */
static void withdraw(guint8 *page) {
  g_assert_cmpint(mprotect(page, BYTES, PROT_NONE), ==, 0);
}

static void withdraw_when_read(cl_event event, cl_int status, void *page) {
  withdraw(page);
}

static cl_event read_later(size_t bytes, guint8 *page, cl_event gate) {
  cl_event event = NULL;
  check(clEnqueueReadBuffer(subject.queue, subject.buffer, CL_FALSE, 0, bytes, page, gate != NULL, gate ? &gate : NULL,
                            &event));
  return event;
}

/* Transfers are told apart by their sizes. Blocking writes of the same sizes come first, to give the true hashes. */
void run_late_bytes(void) {
  for (size_t bytes = 101; bytes <= 106; bytes++)
    check(clEnqueueWriteBuffer(subject.queue, subject.buffer, CL_TRUE, 0, bytes, subject.heap, ALONE));
  cl_mem other = subject_new_buffer(0, NULL);
  cl_command_queue second = subject_new_queue(0);
  cl_event reads[5];

  guint8 *page = new_page();
  reads[0] = read_later(101, page, NULL);
  check(clWaitForEvents(1, &reads[0]));
  withdraw(page);

  page = new_page();
  reads[1] = read_later(102, page, NULL);
  check(clSetEventCallback(reads[1], CL_COMPLETE, withdraw_when_read, page));
  check(clFinish(subject.queue));

  /* The program learns of this one's end from another queue. */
  page = new_page();
  reads[2] = read_later(103, page, NULL);
  check(clFlush(subject.queue));
  check(clEnqueueWriteBuffer(second, other, CL_TRUE, 0, 1, subject.heap, 1, &reads[2], NULL));
  withdraw(page);
  check(clFinish(subject.queue));

  /* A read fills the source of this write. */
  page = new_page();
  reads[3] = read_later(104, page, NULL);
  check(clEnqueueWriteBuffer(subject.queue, other, CL_FALSE, 0, 104, page, ALONE));
  check(clFinish(subject.queue));

  /* The host fills the source of this one, after the call. */
  page = new_page();
  cl_event gate = clCreateUserEvent(subject.context, NULL);
  check(clEnqueueWriteBuffer(subject.queue, other, CL_FALSE, 0, 105, page, 1, &gate, NULL));
  memcpy(page, subject.heap, 105);

  /* A second read replaces the bytes of this one. */
  page = new_page();
  reads[4] = read_later(106, page, gate);
  check(clEnqueueReadBuffer(subject.queue, subject.buffer, CL_FALSE, 1, 107, page, ALONE));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(subject.queue));

  for (gsize i = 0; i < G_N_ELEMENTS(reads); i++)
    check(clReleaseEvent(reads[i]));
  check(clReleaseEvent(gate));
  check(clReleaseCommandQueue(second));
  check(clReleaseMemObject(other));
}

static _Atomic int withdrawals;

static void withdraw_and_count(guint8 *page) {
  withdraw(page);
  withdrawals++;
}

static void withdraw_in_destructor(cl_mem buffer, void *page) {
  withdraw_and_count(page);
}

static void withdraw_in_place_of_free(cl_command_queue queue, cl_uint count, void **addresses, void *unused) {
  withdraw_and_count(addresses[0]);
}

static void withdraw_in_kernel(void *page) {
  withdraw_and_count(*(guint8 **)page);
}

/* It makes no call meanwhile from which the layer could learn that the read has ended. */
static void finish_after_withdrawal(int count) {
  check(clFlush(subject.queue));
  while (withdrawals < count)
    g_usleep(100);
  check(clFinish(subject.queue));
}

/* The driver runs functions of the program's that take away the memory which a read has just filled. */
void run_withdrawn_bytes(void) {
  guint8 *page = new_page();
  cl_mem buffer = subject_new_buffer(0, NULL);
  check(clSetMemObjectDestructorCallback(buffer, withdraw_in_destructor, page));
  check(clEnqueueReadBuffer(subject.queue, buffer, CL_FALSE, 0, 1, page, ALONE));
  check(clReleaseMemObject(buffer));
  finish_after_withdrawal(1);

  page = new_page();
  check(clEnqueueReadBuffer(subject.queue, subject.buffer, CL_FALSE, 0, 2, page, ALONE));
  check(clEnqueueSVMFree(subject.queue, 1, (void *[]){page}, withdraw_in_place_of_free, NULL, ALONE));
  finish_after_withdrawal(2);

  cl_device_exec_capabilities can_run = 0;
  check(clGetDeviceInfo(subject.devices[0], CL_DEVICE_EXECUTION_CAPABILITIES, sizeof can_run, &can_run, NULL));
  if (!(can_run & CL_EXEC_NATIVE_KERNEL))
    return;
  page = new_page();
  check(clEnqueueReadBuffer(subject.queue, subject.buffer, CL_FALSE, 0, 3, page, ALONE));
  check(clEnqueueNativeKernel(subject.queue, withdraw_in_kernel, &page, sizeof page, 0, NULL, NULL, ALONE));
  finish_after_withdrawal(3);
}
