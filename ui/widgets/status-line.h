/* A page's heading: what is going on, a line of detail, how far it has come, and controls at the far end. */
#pragma once

#include "model/task.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(StatusLine, status_line, RIFFLE, STATUS_LINE, GtkBox)

StatusLine *status_line_new(void);
void status_line_append(StatusLine *self, GtkWidget *control);
void status_line_set(StatusLine *self, const char *title, const char *detail);
/* With the task's title and progress. */
void status_line_show_task(StatusLine *self, Task *task, RunState state, const char *detail);
