/* The commands that only order others, or hand memory to and from other libraries. */
#include "capture/layer/calls/command.h"
#include "capture/layer/objects/kernel.h"

#define DEFINE_ORDERING(name, function)                                                                                \
  static cl_int name(cl_command_queue queue, ORDER_PARAMETERS) {                                                       \
    TracedCommand it;                                                                                                  \
    ENQUEUE(&it, function, ACTIVITY_OTHER);                                                                            \
    return command_end(&it, CL_FALSE);                                                                                 \
  }

/* With no objects, the call succeeds without a command, and need not make an event. */
#define DEFINE_HANDOVER(name, function)                                                                                \
  static cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *objects, ORDER_PARAMETERS) {                 \
    if (count == 0)                                                                                                    \
      return next.function(queue, count, objects, wait_count, waits, event);                                           \
    kernels_expect_foreign_memory();                                                                                   \
    TracedCommand it;                                                                                                  \
    ENQUEUE(&it, function, ACTIVITY_OTHER, count, objects);                                                            \
    return command_end(&it, CL_FALSE);                                                                                 \
  }

DEFINE_ORDERING(marker, clEnqueueMarkerWithWaitList)
DEFINE_ORDERING(barrier, clEnqueueBarrierWithWaitList)
DEFINE_HANDOVER(acquire_from_gl, clEnqueueAcquireGLObjects)
DEFINE_HANDOVER(release_to_gl, clEnqueueReleaseGLObjects)
DEFINE_HANDOVER(acquire_from_egl, clEnqueueAcquireEGLObjectsKHR)
DEFINE_HANDOVER(release_to_egl, clEnqueueReleaseEGLObjectsKHR)

/* OpenCL 1.1's marker must be given an event, and its two kinds of barrier have none. */
static cl_int old_marker(cl_command_queue queue, cl_event *event) {
  TracedCommand it;
  command_begin(&it, "clEnqueueMarker", ACTIVITY_OTHER, queue, 0, NULL, event);
  call_returned(&it.call, next.clEnqueueMarker(queue, event));
  return command_end(&it, CL_FALSE);
}

static cl_int old_barrier(cl_command_queue queue) {
  TracedCommand it;
  command_begin(&it, "clEnqueueBarrier", ACTIVITY_OTHER, queue, 0, NULL, NULL);
  call_returned(&it.call, next.clEnqueueBarrier(queue));
  return command_end(&it, CL_FALSE);
}

static cl_int old_barrier_after(cl_command_queue queue, cl_uint wait_count, const cl_event *waits) {
  TracedCommand it;
  command_begin(&it, "clEnqueueWaitForEvents", ACTIVITY_OTHER, queue, wait_count, waits, NULL);
  call_returned(&it.call, next.clEnqueueWaitForEvents(queue, wait_count, waits));
  return command_end(&it, CL_FALSE);
}

void order_install(cl_icd_dispatch *table) {
  table->clEnqueueMarkerWithWaitList = marker;
  table->clEnqueueBarrierWithWaitList = barrier;
  table->clEnqueueAcquireGLObjects = acquire_from_gl;
  table->clEnqueueReleaseGLObjects = release_to_gl;
  table->clEnqueueAcquireEGLObjectsKHR = acquire_from_egl;
  table->clEnqueueReleaseEGLObjectsKHR = release_to_egl;
  table->clEnqueueMarker = old_marker;
  table->clEnqueueBarrier = old_barrier;
  table->clEnqueueWaitForEvents = old_barrier_after;
}
