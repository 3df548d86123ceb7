/* A command, which is also its own event, and the queue that holds it. */
#pragma once

#include "buffer.h"

#define NS_PER_MS 1000000
/* How long another thread gets to make a flush that a wait needs. */
#define PATIENCE_NS ((gint64)2000000000)

typedef struct {
  Object object;
  SimContext *context;
  cl_device_id device;
  guint device_index;
  cl_command_queue_properties properties;
  cl_command_queue real;  /* runs its kernels */
  GQueue commands;        /* unfinished ones, oldest first */
  pthread_cond_t stirred; /* wakes its thread while it has no commands */
  GBytes *property_list;  /* NULL unless it was made with one */
} SimQueue;

typedef enum {
  STAMP_QUEUED,
  STAMP_SUBMIT,
  STAMP_START,
  STAMP_END,
  STAMPS,
} SimStamp;

typedef struct {
  SimBuffer *buffer;
  gboolean writes;
} Use;

typedef struct SimCommand SimCommand;

/* Called with the lock, which it gives up for long work. */
typedef cl_int (*Action)(SimCommand *command, void *data);

struct SimCommand {
  Object object;
  SimContext *context;
  SimQueue *queue; /* NULL for a user event */
  GList link;      /* in its queue */
  const char *call;
  GThread *thread; /* that enqueued it */
  cl_command_type type;
  cl_int status;
  gint64 stamps[STAMPS];
  GPtrArray *waits;
  GArray *uses, *callbacks;
  Action action;
  void *data;
  GDestroyNotify free_data;
  gboolean wanted;      /* by the host, which ends its hold */
  gboolean unconfirmed; /* a user event, ended by a call that was made to fail */
  gint64 first_poll;
  guint polls;
  /* The action adds what crosses the link, and the queue then lets that time pass. */
  guint64 crossing[DIRECTIONS];
  gboolean pageable, hides_time;
};

typedef void(CL_CALLBACK *EventCallback)(cl_event event, cl_int status, void *user_data);

typedef struct {
  EventCallback function;
  cl_int status;
  void *user_data;
} Callback;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimCommand, object_unref)

/* The arguments that every clEnqueue call has. */
typedef struct {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event *waits;
  cl_event *event;
} Request;

SimCommand *command_new(SimContext *context, cl_command_type type);
/* Sets `command` even when it fails. */
cl_int command_begin(Request request, cl_command_type type, SimCommand **command);
void command_set_action(SimCommand *command, Action action, void *data, GDestroyNotify free_data);
gboolean command_is_map_or_unmap(const SimCommand *command);
/* Checks that the command may use the buffer, charges it, and keeps it until the command ends. */
cl_int command_use(SimCommand *command, SimBuffer *buffer, gboolean writes);
cl_int command_enqueue(SimCommand *command, Request request, gboolean blocking);
void command_run(SimCommand *command);
void command_end(SimCommand *command, cl_int status);
/* Calls the callbacks that are due, without the lock, and says whether there were any. */
gboolean command_notify(SimCommand *command);

/* Copies without the lock. */
void move_bytes(void *to, const void *from, gsize size);

/* A blocking call is forbidden there. */
void report_wait_in_callback(void);

gboolean queue_is_in_order(const SimQueue *queue);
void queue_flush(SimQueue *queue);
/* Runs or ends one command, or calls callbacks, or waits for a change. Returns the command that ended, if any. */
SimCommand *queue_advance(SimQueue *queue);
/* The command on which this one's progress now hangs: one that is free to run, a user event, or one not yet flushed. */
SimCommand *command_demand(SimCommand *command);
/* Waits for a flushed command, and returns its status. */
cl_int command_await(SimCommand *command);
