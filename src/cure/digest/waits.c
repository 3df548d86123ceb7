/* The calls, other than transfers, through which a program learns that commands have ended. */
#include "cure/digest/arrivals.h"

#include <stdlib.h>

/* One of the program's functions, which the driver calls once. */
typedef struct {
  void(CL_CALLBACK *on_event)(cl_event event, cl_int status, void *data);
  void(CL_CALLBACK *on_destroyed)(cl_mem object, void *data);
  void *data;
  cl_int awaited_status;
} Callback;

static cl_int finish(cl_command_queue queue) {
  Fence fence = arrivals_make_fence(FENCE_FINISH, queue);
  cl_int status = next.clFinish(queue);
  arrivals_pass_fence(&fence, status);
  return status;
}

static cl_int settled(cl_int status) {
  arrivals_settle();
  return status;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
  return settled(next.clWaitForEvents(count, events));
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value, size_t *bytes_out) {
  cl_int status = next.clGetEventInfo(event, name, room, value, bytes_out);
  return name == CL_EVENT_COMMAND_EXECUTION_STATUS ? settled(status) : status;
}

/* A command has its times only once it has ended. */
static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *bytes_out) {
  return settled(next.clGetEventProfilingInfo(event, name, room, value, bytes_out));
}

/* Some drivers finish a queue when it is released. The layer's events must not keep a queue or a context alive. */
static cl_int release_queue(cl_command_queue queue) {
  return settled(next.clReleaseCommandQueue(queue));
}

static cl_int release_context(cl_context context) {
  return settled(next.clReleaseContext(context));
}

static Callback *keep(Callback callback) {
  Callback *kept = malloc(sizeof *kept);
  if (kept)
    *kept = callback;
  else
    arrivals_stop_following();
  return kept;
}

static Callback take(void *kept) {
  Callback callback = *(Callback *)kept;
  free(kept);
  return callback;
}

static void CL_CALLBACK relay_event(cl_event event, cl_int status, void *kept) {
  Callback callback = take(kept);
  /* Before an event has ended, a driver may call back while it holds locks that a question to it would need. */
  if (callback.awaited_status == CL_COMPLETE)
    arrivals_settle_in_callback(event, status);
  else
    arrivals_give_up_all();
  callback.on_event(event, status, callback.data);
}

static cl_int set_event_callback(cl_event event, cl_int awaited, void(CL_CALLBACK *on_event)(cl_event, cl_int, void *),
                                 void *data) {
  Callback *kept = on_event ? keep((Callback){.on_event = on_event, .data = data, .awaited_status = awaited}) : NULL;
  if (!kept)
    return next.clSetEventCallback(event, awaited, on_event, data);
  cl_int status = next.clSetEventCallback(event, awaited, relay_event, kept);
  if (status != CL_SUCCESS)
    free(kept);
  return status;
}

/* A buffer is destroyed only after the reads from it have ended, and the driver may be holding any lock. */
static void CL_CALLBACK relay_destruction(cl_mem object, void *kept) {
  Callback callback = take(kept);
  arrivals_give_up_all();
  callback.on_destroyed(object, callback.data);
}

static cl_int set_destructor(cl_mem object, void(CL_CALLBACK *on_destroyed)(cl_mem, void *), void *data) {
  Callback *kept = on_destroyed ? keep((Callback){.on_destroyed = on_destroyed, .data = data}) : NULL;
  if (!kept)
    return next.clSetMemObjectDestructorCallback(object, on_destroyed, data);
  cl_int status = next.clSetMemObjectDestructorCallback(object, relay_destruction, kept);
  if (status != CL_SUCCESS)
    free(kept);
  return status;
}

void waits_install(cl_icd_dispatch *table) {
  table->clFinish = finish;
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_event_info;
  table->clGetEventProfilingInfo = get_profiling_info;
  table->clReleaseCommandQueue = release_queue;
  table->clReleaseContext = release_context;
  table->clSetEventCallback = set_event_callback;
  table->clSetMemObjectDestructorCallback = set_destructor;
}
