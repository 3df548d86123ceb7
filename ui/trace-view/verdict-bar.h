/* What limits a run, in a sentence, beside a bar of where its time went. */
#pragma once

#include "diagnose/diagnosis.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(VerdictBar, verdict_bar, RIFFLE, VERDICT_BAR, GtkBox)

/* With a NULL diagnosis it shows the excuse. */
void verdict_bar_show(VerdictBar *self, const Diagnosis *diagnosis, const char *excuse);
