/* A command's four stamps as a bar, under its call on the same scale, with each stretch's length in words. */
#pragma once

#include "timeline/event-log.h"

#include <gtk/gtk.h>

/* `call` may be NULL. Copies both. */
GtkWidget *stamp_bar_new(const Event *call, const Event *command);
