#pragma once

#include "model/recording.h"

#include <gtk/gtk.h>

/* Two studied recordings' figures side by side, and the findings of each. */
GtkWidget *differences_new(const Recording *first, const Recording *second);
