#include "model/task.h"

#include "support/error.h"

gpointer task_new(const TaskKind *kind) {
  Task *task = g_atomic_rc_box_alloc0(kind->size);
  task->kind = kind;
  task->title = kind->title;
  task->cancellable = g_cancellable_new();
  task->warnings = g_async_queue_new_full(g_free);
  progress_start(&task->progress, "Waiting its turn", 0);
  return task;
}

gpointer task_ref(gpointer task) {
  return g_atomic_rc_box_acquire(task);
}

static void task_clear(gpointer data) {
  Task *task = data;
  task->kind->clear(task);
  g_object_unref(task->cancellable);
  g_async_queue_unref(task->warnings);
  g_clear_error(&task->error);
}

void task_unref(gpointer task) {
  g_atomic_rc_box_release_full(task, task_clear);
}

void task_execute(Task *task, Job *job) {
  if (atomic_exchange(&task->claimed, TRUE))
    return;
  progress_start(&task->progress, NULL, 0);
  gboolean finished = task->kind->execute(task, job, &task->error);
  task->state = finished ? RUN_FINISHED : error_is_cancelled(task->error) ? RUN_CANCELLED : RUN_FAILED;
}

void task_warn(const char *text, gpointer task) {
  g_async_queue_push(((Task *)task)->warnings, g_utf8_make_valid(text, -1));
}

void task_cancel(Task *task) {
  g_cancellable_cancel(task->cancellable);
  if (!atomic_exchange(&task->claimed, TRUE))
    task->state = RUN_CANCELLED;
}

char *task_take_warning(Task *task) {
  return g_async_queue_try_pop(task->warnings);
}

const char *task_get_title(Task *task, RunState state) {
  static const char *const ends[] = {
      [RUN_FINISHED] = "Finished", [RUN_CANCELLED] = "Cancelled", [RUN_FAILED] = "Failed"};
  if (state != RUN_ACTIVE)
    return ends[state];
  return g_cancellable_is_cancelled(task->cancellable) ? "Stopping" : task->title;
}
