/* What a page shows before it has results: what it is for, and the buttons that start it. */
#pragma once

#include <adwaita.h>

GtkWidget *welcome_new(const char *icon, const char *title, const char *description);
/* Puts a widget under the buttons. */
void welcome_add_widget(GtkWidget *welcome, GtkWidget *widget);
/* The first is the suggested one. The label may have a mnemonic. Returns the button. */
GtkWidget *welcome_add_button(GtkWidget *welcome, const char *label, const char *action);
