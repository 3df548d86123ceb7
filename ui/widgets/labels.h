#pragma once

#include "chart/pen.h"

#include <gtk/gtk.h>

/* Left-aligned plain text, with style classes that spaces separate. */
GtkWidget *label_new(const char *text, const char *classes);
/* This and the makers of labels take any bytes, such as a captured program's names. */
void label_set(GtkLabel *label, const char *text);
GtkWidget *label_new_wrapping(const char *text, const char *classes);
/* Names a control, with an underscore before its mnemonic. */
GtkWidget *heading_new_for(const char *text, GtkWidget *control);
/* A flat button whose tooltip is its accessible name too. */
GtkWidget *icon_button_new(const char *icon, const char *name);
/* Takes the room that there is, and ends in an ellipsis where that is too little. */
GtkWidget *label_new_shrinking(const char *text, const char *classes);

void widget_set_accessible_name(GtkWidget *widget, const char *name);
/* Adds a style class, and returns the widget. */
GtkWidget *widget_with_class(GtkWidget *widget, const char *name);
/* A pen in the widget's colours and font, for the caller to clear. */
Pen pen_for_widget(GtkWidget *widget, cairo_t *cairo);
/* The children end with NULL. */
GtkWidget *box_new(GtkOrientation orientation, int spacing, ...) G_GNUC_NULL_TERMINATED;
/* A line of controls over a pane. The children end with NULL. */
#define pane_header_new(...) widget_with_class(box_new(GTK_ORIENTATION_HORIZONTAL, 12, __VA_ARGS__), "pane-header")
/* Scrolls up and down, and follows the focus. */
GtkWidget *scroller_new(GtkWidget *child);
/* A scroller of fixed width, for the far side of a page. */
GtkWidget *side_pane_new(GtkWidget *child, int width);
/* A thin line. A negative fraction pulses it. */
GtkProgressBar *progress_bar_new(void);
void progress_bar_show(GtkProgressBar *bar, double fraction);
void box_clear(GtkBox *box);
/* `map` is a GActionMap. */
void action_set_enabled(gpointer map, const char *name, gboolean enabled);
