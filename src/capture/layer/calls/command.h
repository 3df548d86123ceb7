/* The steps that every enqueuing call shares. Call them without the lock. */
#pragma once

#include "capture/layer/hash.h"
#include "capture/layer/objects/queue.h"

/* The macros below use the names of ORDER_PARAMETERS, and `queue`. */

typedef struct {
  TraceRecord call;
  cl_command_queue handle;
  TracedQueue *queue; /* NULL for one that the layer did not see made */
  cl_event *event;    /* to pass to the driver: the program's, or `supplied` */
  cl_event supplied;
  HostBox host; /* the memory that a write takes, or that another command fills */
} TracedCommand;

void command_begin(TracedCommand *it, const char *name, Activity activity, cl_command_queue queue, ORDER_PARAMETERS);
/* Logs the call, which has returned and been described, and passes on its status. */
cl_int command_end(TracedCommand *it, cl_bool blocking);

/* Begins a command and makes its call, with these arguments between the queue and the wait list. */
#define ENQUEUE(it, function, activity, ...)                                                                           \
  (command_begin(it, #function, activity, queue, wait_count, waits, event),                                            \
   call_returned(&(it)->call, next.function(queue, ##__VA_ARGS__, wait_count, waits, (it)->event)))

/* Only the arguments of a call that the driver accepted are safe to follow. */
static inline gboolean command_accepted(const TracedCommand *it) {
  return it->call.status == CL_SUCCESS;
}

/* The bytes of a box whose sides are counted in elements. */
guint64 command_box_bytes(const TracedCommand *it, const size_t *sides, size_t element_bytes);
