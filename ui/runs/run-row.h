/* One run or recording in the list: its name, verdict, time and settings, how it stands to the baseline, and its menu.
 */
#pragma once

#include "model/runs/store.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(RunRow, run_row, RIFFLE, RUN_ROW, GtkListBoxRow)

/* The store must outlive the row. */
GtkWidget *run_row_new(RunStore *store, RunEntry *entry);
/* `baseline` may be NULL. */
void run_row_show_baseline(RunRow *self, const RunEntry *baseline);
