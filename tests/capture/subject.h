/* An OpenCL program for the layer to record. Each scenario checks its own results, traced or not. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <glib.h>

#define BYTES 4096
#define check(call) g_assert_cmpint(call, ==, CL_SUCCESS)
/* The end of a command that waits for nothing and wants no event. */
#define ALONE 0, NULL, NULL

typedef struct {
  cl_platform_id platform;
  cl_device_id devices[2]; /* the same twice where there is only one */
  cl_context context;
  cl_command_queue queue; /* not profiled */
  cl_mem buffer;          /* of BYTES */
  guint8 *heap;           /* two pages */
  int number;             /* from the command line */
} Subject;

extern Subject subject;

void subject_open(void);
void subject_close(void);
cl_mem subject_new_buffer(cl_mem_flags flags, void *host);
cl_command_queue subject_new_queue(cl_command_queue_properties properties);
/* Writes this much of the heap to the buffer, without blocking. */
void subject_write(cl_command_queue queue, size_t bytes, cl_uint wait_count, const cl_event *waits, cl_event *event);

void run_buffers(void);
void run_images(void);
void run_svm(void);
void run_kernels(void);
void run_pointers(void);
void run_host_only(void);
void run_references(void);

void run_arguments(void);
void run_builds(void);
void run_events(void);

void run_same_bytes(void);
void run_late_bytes(void);
void run_withdrawn_bytes(void);

void run_many(void);
void run_threads(void);
void run_children(void);
void run_waits(void);
void run_out_of_order(void);
void run_held_back(void);
void run_failures(void);
void run_callbacks(void);
void run_queries(void);
void run_unflushed(void);
void run_killed(void);
void run_behind_blocked(void);
void run_unmap(void);

void run_hang(void);
void run_crash_in_callback(void);
void run_unknown_svm(void);
void run_cancelled(void);
void run_killed_polling(void);
void run_exit_in_handler(void);
