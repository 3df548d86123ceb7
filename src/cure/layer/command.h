/* The steps that every call on a queue shares. Call them without the lock. */
#pragma once

#include "cure/layer/objects/queue.h"

typedef struct {
  gboolean is_small_write; /* set before it begins, by a command that carries on a run of them */
  CuredQueue *queue;       /* NULL for one that the layer does not know */
  guint64 number;
  gboolean began_alone; /* no other thread was inside a call on the queue */
  gboolean found_idle;  /* and every earlier command was known to be complete */
  gboolean was_retried;
} Command;

/* Puts all that the cures have held back ahead of the command. If that fails, the command has ended, and the program's
 * call must return the status. */
cl_int command_begin(Command *command, cl_command_queue handle);
/* Whether to make the call again, which failed while the cures held memory. */
gboolean command_should_retry(Command *command, cl_int status);
/* Notes that this command, and all before it on its queue, are complete. */
void command_note_finished(const Command *command);
/* Passes the status on. */
cl_int command_end(Command *command, cl_int status);

/* Whether no other thread's command can lie among those that this one has enqueued so far. */
gboolean command_is_alone(const Command *command);
/* Keeps a command's place in its queue while its work goes on elsewhere. Other threads are not blocked: each of their
 * commands goes behind a gate, which is a user event, and ending the hold opens the gates. It fails unless the command
 * is alone. */
gboolean command_hold_queue(const Command *command);
void command_end_hold(const Command *command);
/* Sets a user event of the layer's own, and releases it. */
void gate_open(cl_event gate, cl_int execution_status);

cl_int command_finish_queue(Command *command, cl_command_queue queue);

/* Of all commands so far. Hold the lock. */
guint64 last_command_number(void);
