#include "engine/scan/task.h"

Chunk **task_hold_chunk(Chunk *chunk) {
  Chunk **held = g_rc_box_new(Chunk *);
  *held = chunk;
  return held;
}

static void release_held(gpointer held) {
  chunk_release(*(Chunk **)held);
}

void task_drop_chunk(Chunk **held) {
  g_rc_box_release_full((gpointer)held, release_held);
}

Task *task_copy(const Task *task) {
  g_rc_box_acquire((gpointer)task->chunk);
  if (task->retry)
    g_rc_box_acquire(task->retry);
  return g_memdup2(task, sizeof *task);
}

void task_free(gpointer task) {
  Task *self = task;
  task_drop_chunk(self->chunk);
  g_clear_pointer(&self->retry, g_rc_box_release);
  g_free(self);
}

Task *task_new_retry(const Task *task, const Candidate *candidates, guint32 count) {
  guint32 lowest = G_MAXUINT32, highest = 0, unproven = 0;
  for (const Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
    if (candidate->key == KEY_UNPROVEN) {
      lowest = MIN(lowest, candidate->probe);
      highest = MAX(highest, candidate->probe);
      unproven++;
    }
  }
  g_assert(unproven > 0);
  Task *again = task_copy(task);
  again->span.first_probe += lowest;
  again->span.probes = highest - lowest + 1;
  g_clear_pointer(&again->retry, g_rc_box_release);
  again->retry = g_rc_box_alloc0(sizeof(Retry) + again->span.probes);
  again->retry->pace = pace_start_again(task->batch_pace, unproven);
  for (const Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
    if (candidate->key == KEY_UNPROVEN)
      again->retry->wanted[candidate->probe - lowest] = TRUE;
  }
  return again;
}

Pace *task_get_pace(const Task *task) {
  return task->retry ? &task->retry->pace : task->batch_pace;
}

int task_compare(gconstpointer first, gconstpointer second, gpointer unused) {
  const Task *a = first, *b = second;
  if (a->part.serial != b->part.serial || a->batch_pace == b->batch_pace)
    return a->span.first_record < b->span.first_record ? -1 : 1;
  return a->span.first_probe < b->span.first_probe ? -1 : 1;
}
