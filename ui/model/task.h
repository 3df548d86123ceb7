/* Slow work that another thread does while the main thread polls it. Each kind of task starts with this struct. */
#pragma once

#include "job/job.h"

typedef enum {
  RUN_ACTIVE,
  RUN_FINISHED,
  RUN_CANCELLED,
  RUN_FAILED,
} RunState;

typedef enum {
  TASK_USES_GALLERY, /* on the engine thread, whose job keeps the gallery placed from run to run */
  TASK_USES_DEVICE,  /* on the engine thread, with a new job, so that all of the device is free */
  TASK_USES_FILES,   /* on a thread of its own, with no job */
} TaskNeed;

typedef struct Task Task;

typedef struct {
  gsize size;
  TaskNeed need;
  const char *title; /* while it is active: "Measuring" */
  gboolean (*execute)(Task *task, Job *job, GError **error);
  void (*clear)(Task *task);
} TaskKind;

struct Task {
  const TaskKind *kind;
  _Atomic(const char *) title; /* at first its kind's */
  Progress progress;
  GCancellable *cancellable;
  GAsyncQueue *warnings;
  _Atomic gboolean claimed; /* by the thread that executes it, or by a cancel that came first */
  _Atomic RunState state;   /* once it has ended, the main thread may read all that the task wrote */
  GError *error;            /* of a failed task */
};

/* The rest of the kind's struct starts as zeros. */
gpointer task_new(const TaskKind *kind);
gpointer task_ref(gpointer task);
void task_unref(gpointer task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_unref)

/* For the thread that does the work. The first blocks; the second fits the engine's hooks. */
void task_execute(Task *task, Job *job);
void task_warn(const char *text, gpointer task);

/* A task that is still waiting for its turn ends at once. */
void task_cancel(Task *task);
/* The oldest warning not yet taken, or NULL. */
char *task_take_warning(Task *task);
/* "Matching", "Stopping", "Finished"... */
const char *task_get_title(Task *task, RunState state);
