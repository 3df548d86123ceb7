/* Which command runs when: flushes, the order of a queue, holds, and the host's waits. */
#include "command.h"
#include "support/units.h"

void queue_flush(SimQueue *queue) {
  gint64 now = clock_now();
  for (GList *link = queue->commands.tail; link; link = link->prev) {
    SimCommand *command = link->data;
    if (command->status != CL_QUEUED)
      break;
    command->status = CL_SUBMITTED;
    command->stamps[STAMP_SUBMIT] = now;
  }
  card_wake();
}

/* The first event in its wait list that has failed, or else that is not complete. */
static SimCommand *find_obstacle(const SimCommand *command) {
  SimCommand *unfinished = NULL;
  for (guint i = 0; i < command->waits->len; i++) {
    SimCommand *earlier = command->waits->pdata[i];
    if (earlier->status < 0)
      return earlier;
    if (!unfinished && earlier->status != CL_COMPLETE)
      unfinished = earlier;
  }
  return unfinished;
}

gboolean queue_is_in_order(const SimQueue *queue) {
  return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static gboolean follows_all_before(const SimCommand *command) {
  gboolean is_fence = command->type == CL_COMMAND_MARKER || command->type == CL_COMMAND_BARRIER;
  return queue_is_in_order(command->queue) || (is_fence && command->waits->len == 0);
}

/* The command itself if its queue lets it go next, or else one that must go before it and that the queue lets go. */
static SimCommand *find_turn(SimCommand *command) {
  SimCommand *head = g_queue_peek_head(&command->queue->commands);
  if (follows_all_before(command))
    return head;
  SimCommand *turn = head;
  while (turn != command && turn->type != CL_COMMAND_BARRIER)
    turn = turn->link.next->data;
  return follows_all_before(turn) ? head : turn;
}

SimCommand *command_demand(SimCommand *command) {
  while (command->queue && command->status == CL_SUBMITTED) {
    SimCommand *turn = find_turn(command);
    command = find_obstacle(turn);
    if (command && command->status > CL_COMPLETE)
      continue;
    if (!turn->wanted && card.settings.hold)
      card_wake();
    turn->wanted = TRUE;
    return turn;
  }
  return command;
}

cl_int command_await(SimCommand *command) {
  gint64 patience_ends = 0;
  object_ref(command);
  while (command->status > CL_COMPLETE && (command->queue || !card.lost)) {
    SimCommand *obstacle = command_demand(command);
    if (!obstacle->queue || obstacle->status != CL_QUEUED || card.lost)
      patience_ends = 0;
    else if (obstacle->thread == g_thread_self() || (patience_ends && clock_now() >= patience_ends)) {
      violation(CL_SUCCESS, "this wait could never end: it needs a %s on a queue that was not flushed", obstacle->call);
      queue_flush(obstacle->queue);
      continue;
    } else if (!patience_ends)
      patience_ends = clock_now() + PATIENCE_NS;
    card_wait(patience_ends);
  }
  cl_int status = command->status > CL_COMPLETE ? card.settings.fail_status : command->status;
  object_unref(command);
  return status;
}

/* When a flushed command whose turn it is can run or fail, or G_MAXINT64 while it waits for an event. */
static gint64 due_time(const SimCommand *command) {
  const SimCommand *obstacle = find_obstacle(command);
  if (obstacle)
    return obstacle->status < 0 ? 0 : G_MAXINT64;
  return command->wanted ? 0 : command->stamps[STAMP_SUBMIT] + (gint64)card.settings.hold * NS_PER_MS;
}

/* The newest command that is due, so that an out-of-order queue departs from the order of the calls whenever it may.
 * With none, `next_due` is when the first hold ends. */
static SimCommand *choose(const SimQueue *queue, gint64 *next_due) {
  SimCommand *chosen = NULL;
  gint64 now = clock_now();
  for (const GList *link = queue->commands.head; link; link = link->next) {
    SimCommand *command = link->data;
    if (command->status == CL_QUEUED)
      break;
    gint64 due = link->prev && follows_all_before(command) ? G_MAXINT64 : due_time(command);
    if (due <= now)
      chosen = command;
    *next_due = MIN(*next_due, due);
    if (queue_is_in_order(queue) || command->type == CL_COMMAND_BARRIER)
      break;
  }
  return chosen;
}

/* A callback is one of the host's ways to wait, so it ends a hold. Says whether the queue may have changed. */
static gboolean attend_to_callbacks(const SimQueue *queue) {
  for (const GList *link = queue->commands.head; link; link = link->next) {
    SimCommand *command = link->data;
    if (command->status == CL_QUEUED)
      break;
    if (command_notify(command))
      return TRUE;
    if (command->callbacks->len > 0 && card.settings.hold)
      command_demand(command);
  }
  return FALSE;
}

static void attempt(SimCommand *command) {
  if (find_obstacle(command)) {
    command_end(command, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return;
  }
  command->status = CL_RUNNING;
  command_notify(command);
  current_call = command->call;
  if (card.lost)
    command_end(command, card.settings.fail_status);
  else
    command_run(command);
}

SimCommand *queue_advance(SimQueue *queue) {
  if (card.lost) {
    SimCommand *head = g_queue_peek_head(&queue->commands);
    command_end(head, card.settings.fail_status);
    return head;
  }
  gint64 next_due = G_MAXINT64;
  SimCommand *command = choose(queue, &next_due);
  if (!command) {
    if (attend_to_callbacks(queue))
      return NULL;
    command = choose(queue, &next_due);
  }
  if (command)
    attempt(command);
  else
    card_wait(next_due == G_MAXINT64 ? 0 : next_due);
  return command;
}
