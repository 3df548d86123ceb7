/* Runs, for a sidebar: a heading that folds, over a row for each run and recording. Its rows and menus use the actions
 * of the group "runs", which the window must have. */
#pragma once

#include "model/runs/store.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(RunList, run_list, RIFFLE, RUN_LIST, GtkBox)

/* A sidebar of `top` over the list, which hides while there is no run. */
GtkWidget *sidebar_with_runs(GtkWidget *top, RunStore *store);
