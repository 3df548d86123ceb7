#pragma once

#include <gtk/gtk.h>

/* Left-aligned plain text, with style classes that spaces separate. */
GtkWidget *label_new(const char *text, const char *classes);
GtkWidget *label_new_wrapping(const char *text, const char *classes);
/* A flat button whose tooltip is its accessible name too. */
GtkWidget *icon_button_new(const char *icon, const char *name);
