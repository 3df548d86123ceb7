#pragma once

#include "link/bench-task.h"

#include <adwaita.h>

/* One suite's answers in plain words, then what was asked of each kind of memory, and what was left out. */
GtkWidget *answers_new(const SuiteNotes *notes);
