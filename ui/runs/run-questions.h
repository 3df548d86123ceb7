/* The questions that come before a run is named or deleted. Each acts on the store if the user agrees. */
#pragma once

#include "model/runs/store.h"

#include <gtk/gtk.h>

void run_ask_for_name(GtkWindow *window, RunStore *store, const RunEntry *entry);
void run_ask_to_delete(GtkWindow *window, RunStore *store, const RunEntry *entry);
void runs_ask_to_clear(GtkWindow *window, RunStore *store);
