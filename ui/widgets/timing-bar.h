/* A time as a bar. Its colours split it into transfer, kernel and host time, and a whisker shows its spread. */
#pragma once

#include "model/timing.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(TimingBar, timing_bar, RIFFLE, TIMING_BAR, GtkDrawingArea)

/* The whole width stands for `longest` seconds, which bars that are to be compared must share. */
GtkWidget *timing_bar_new(const Timing *timing, double longest);
/* A line that says what the colours mean. */
GtkWidget *timing_legend_new(void);
