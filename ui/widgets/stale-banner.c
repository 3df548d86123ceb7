#include "widgets/stale-banner.h"

#include "widgets/labels.h"

GtkWidget *stale_banner_new(const char *action) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Run Again", "action-name", action, NULL);
  GtkWidget *banner = box_new(GTK_ORIENTATION_HORIZONTAL, 12, label_new_shrinking("", ""), button, NULL);
  gtk_widget_set_visible(banner, FALSE);
  return widget_with_class(banner, "stale-banner");
}

void stale_banner_show(GtkWidget *banner, const char *changes) {
  g_autofree char *text = changes ? g_strconcat("These results are of earlier settings. Now: ", changes, NULL) : NULL;
  label_set(GTK_LABEL(gtk_widget_get_first_child(banner)), text ? text : "");
  gtk_widget_set_tooltip_text(banner, text);
  gtk_widget_set_visible(banner, changes != NULL);
}

void widget_set_stale(GtkWidget *widget, gboolean is_stale) {
  if (is_stale)
    gtk_widget_add_css_class(widget, "stale");
  else
    gtk_widget_remove_css_class(widget, "stale");
}
