#include "widgets/labels.h"

GtkWidget *label_new(const char *text, const char *classes) {
  g_auto(GStrv) names = g_strsplit(classes, " ", -1);
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "css-classes", names, NULL);
}

GtkWidget *label_new_wrapping(const char *text, const char *classes) {
  GtkWidget *label = label_new(text, classes);
  g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);
  return label;
}

GtkWidget *icon_button_new(const char *icon, const char *name) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name, "has-frame", FALSE,
                                   "valign", GTK_ALIGN_CENTER, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  return button;
}
