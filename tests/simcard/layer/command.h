/* A command, which is also its own event, and the queue that holds it. */
#pragma once

#include "buffer.h"

/* How long another thread gets to make a flush that a wait needs. */
#define PATIENCE_NS ((gint64)2000000000)

typedef struct {
  Object object;
  Context *context;
  cl_device_id device;
  guint device_index;
  cl_command_queue_properties properties;
  cl_command_queue real; /* runs its kernels */
  GQueue commands;       /* unfinished ones, oldest first */
} Queue;

typedef enum {
  STAMP_QUEUED,
  STAMP_SUBMIT,
  STAMP_START,
  STAMP_END,
  STAMPS,
} Stamp;

typedef struct {
  Buffer *buffer;
  gboolean writes;
} Use;

typedef struct Command Command;

/* Called with the lock, which it gives up for long work. */
typedef cl_int (*Action)(Command *command, void *data);

struct Command {
  Object object;
  Context *context;
  Queue *queue; /* NULL for a user event */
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
  gboolean wanted; /* by the host, which ends its hold */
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

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, object_unref)

/* The arguments that every clEnqueue call has. */
typedef struct {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event *waits;
  cl_event *event;
} Request;

Command *command_new(Context *context, cl_command_type type);
/* Sets `command` even when it fails. */
cl_int command_begin(Request request, cl_command_type type, Command **command);
void command_set_action(Command *command, Action action, void *data, GDestroyNotify free_data);
/* Checks that the command may use the buffer, charges it, and keeps it until the command ends. */
cl_int command_use(Command *command, Buffer *buffer, gboolean writes);
cl_int command_enqueue(Command *command, Request request, gboolean blocking);
void command_run(Command *command);
void command_end(Command *command, cl_int status);
/* Calls the callbacks that are due, without the lock. */
void command_notify(Command *command);

/* Copies without the lock. */
void move_bytes(void *to, const void *from, gsize size);

void queue_flush(Queue *queue);
/* The command on which this one's progress now hangs: one that is free to run, a user event, or one not yet flushed. */
Command *command_demand(Command *command);
/* Waits for a flushed command, and returns its status. */
cl_int command_await(Command *command);
