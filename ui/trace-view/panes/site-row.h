/* A place in the traced program: its site and line of source, which unfold into the whole stack. */
#pragma once

#include "trace/side-tables.h"

#include <gtk/gtk.h>

/* `index` is that of a stack in the tables, to which the row keeps a reference. `cost` stands before the site, and may
 * be NULL. */
GtkWidget *site_row_new(SideTables *tables, guint32 index, const char *cost);
