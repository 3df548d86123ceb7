/* What the fault programs share: the first GPU, or else any device, with two queues and a kernel that takes time. */
#pragma once

#include "device/opencl.h"

#define CHECK(call) g_assert_cmpint(call, ==, CL_SUCCESS)

typedef struct {
  gboolean cured;
  gsize bytes;   /* of one transfer */
  guint rounds;  /* of the program's loop */
  cl_uint steps; /* of the kernel's */
  cl_device_id device;
  cl_context context;
  cl_command_queue queue, other_queue;
  cl_kernel kernel;
  GPtrArray *buffers;
  cl_mem pinned_buffer;
  guint8 *pinned;
  gint64 started;
} Fixture;

void fixture_open(Fixture *fixture, gboolean with_kernel);
void fixture_close(Fixture *fixture);
cl_kernel fixture_build_kernel(const Fixture *fixture);

/* Released by `fixture_close`. */
cl_mem fixture_buffer(Fixture *fixture, cl_mem_flags flags, gsize bytes, void *host);
/* A touched mapping of an ALLOC_HOST_PTR buffer. One a fixture. */
guint8 *fixture_pin(Fixture *fixture, gsize bytes);
/* Touched, aligned to a page, and with a page to spare. Free it with `free`. */
guint8 *dup_heap(gsize bytes);

/* Set-up is over, and the time that the program prints begins. */
void fixture_start(Fixture *fixture);
void fixture_stop(const Fixture *fixture);

/* `after` and `done` may be NULL. */
void fixture_launch(const Fixture *fixture, cl_mem buffer, const cl_event *after, cl_event *done);
/* Maps the buffer, changes a byte, unmaps it and waits. */
void fixture_touch(const Fixture *fixture, cl_mem buffer, cl_map_flags flags);
