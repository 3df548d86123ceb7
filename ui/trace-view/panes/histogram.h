/* How the durations of one kernel or call are spread, in bins that each span a doubling. */
#pragma once

#include "diagnose/profile.h"

#include <gtk/gtk.h>

/* Copies the entry, which must have a timed duration. Its tooltip and its accessible description give the counts. */
GtkWidget *histogram_new(const ProfileEntry *entry, Activity activity);
