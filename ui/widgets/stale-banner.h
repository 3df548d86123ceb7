/* Says that the results below it are of other settings than the sidebar's, and offers to run again. */
#pragma once

#include <gtk/gtk.h>

/* `action` runs again. */
GtkWidget *stale_banner_new(const char *action);
/* `changes` names what the sidebar now has. NULL hides the banner. */
void stale_banner_show(GtkWidget *banner, const char *changes);
/* Fades a widget that shows such results. */
void widget_set_stale(GtkWidget *widget, gboolean is_stale);
