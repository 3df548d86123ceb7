/* The program's queues, and their commands whose stamps are still to come. Hold the lock. */
#pragma once

#include "capture/layer/objects/device.h"
#include "layer/table.h"

#include <sys/queue.h>

#define MAX_QUEUE_PROPERTIES 33

/* See contents.h. */
typedef struct Arrival Arrival;

typedef struct Pending {
  TAILQ_ENTRY(Pending) link;
  cl_event event; /* the layer's own reference */
  guint64 id;
  Arrival *arrival; /* or NULL */
  gboolean loads_link;
  guint64 host_address;
  gboolean is_always_timed; /* unlike barriers and maps, to which a driver may give no stamps */
} Pending;

typedef struct TracedQueue {
  HandleKey key;
  LIST_ENTRY(TracedQueue) link;
  TAILQ_HEAD(, Pending) pending;
  guint32 number;
  guint references; /* the program's. At 0, the harvest frees it once it is empty */
  guint callers;    /* inside an enqueuing call, which keeps it too */
  DeviceFacts device;
  gboolean out_of_order;
  guint64 newest, newest_at_last_turn; /* of the harvest's timer */
  guint64 awaited;                     /* this command, or a later one, is known to have ended */
  /* The program asked for no profiling, and must not learn of it from a query. */
  gboolean hides_profiling;
  cl_queue_properties asked[MAX_QUEUE_PROPERTIES];
  size_t asked_bytes;
} TracedQueue;

/* Call this one without the lock. `asked` is the program's list of properties, if it gave one. */
void queue_add(cl_command_queue handle, cl_device_id device, cl_command_queue_properties bits,
               const cl_queue_properties *asked, size_t asked_count);
TracedQueue *queue_find(cl_command_queue handle);
/* Frees its handle for another queue. It stays in the list of all. */
void queue_remove(const TracedQueue *queue);
/* The start of the list of all queues. */
TracedQueue *queue_get_newest(void);
/* In a forked child. */
void queues_forget(void);
