/* What a fix that was tried came to: its times as bars, and its words. */
#pragma once

#include "trace-view/findings-text.h"

#include <gtk/gtk.h>

GtkWidget *trial_card_new(const FixTrial *trial);
