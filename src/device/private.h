/* What the files of this folder share. */
#pragma once

#include "device/queue.h"
#include "trace/pcie.h"

typedef struct {
  cl_command_queue handle;
  GQueue pending; /* of Command, oldest first */
  CommandId flushed;
} Queue;

typedef struct {
  cl_context handle;
  char *notice; /* the driver's latest explanation, which may come on any thread */
} Context;

struct Device {
  DeviceInfo info;
  Context *context;
  Queue queues[QUEUE_COUNT];
  GHashTable *commands; /* id -> Command, until it is known to be done */
  GHashTable *kernels;  /* name, files and options -> Kernel */
  Budget budget;
  Trace *trace;
  LinkReadings link;
  gint64 link_read_at;
};

/* Bracket an OpenCL call. `call_end` records it and turns a bad status into an error. */
TraceRecord call_begin(const Device *device, const char *name, Activity activity);
gboolean call_end(Device *device, TraceRecord *call, cl_int status, GError **error);
/* For the calls that are too slight to record. */
gboolean call_check(Device *device, const char *name, cl_int status, GError **error);

/* What a trace calls the queue. */
guint32 queue_trace_id(const Device *device, QueueRole role);
gboolean queue_open(Device *device, QueueRole role, GError **error);

/* A command on its way into a queue. */
typedef struct {
  EnqueueInfo enqueue;
  TraceRecord call;
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event *waits; /* NULL, or `wait_events` */
  cl_event wait_events[MAX_DEPENDENCIES];
  cl_event event;
} Enqueuing;

gboolean enqueuing_begin(Device *device, Enqueuing *enqueuing, EnqueueInfo enqueue, const char *name, Activity activity,
                         GError **error);
CommandId enqueuing_end(Device *device, Enqueuing *enqueuing, cl_int status, GError **error);

void kernel_free(gpointer data);
