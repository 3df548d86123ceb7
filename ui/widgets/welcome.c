#include "widgets/welcome.h"

GtkWidget *welcome_new(const char *icon, const char *title, const char *description) {
  GtkWidget *buttons = g_object_new(GTK_TYPE_BOX, "halign", GTK_ALIGN_CENTER, "homogeneous", TRUE, "spacing", 12, NULL);
  GtkWidget *column = gtk_box_new(GTK_ORIENTATION_VERTICAL, 18);
  gtk_box_append(GTK_BOX(column), buttons);
  return g_object_new(ADW_TYPE_STATUS_PAGE, "icon-name", icon, "title", title, "description", description, "child",
                      column, NULL);
}

void welcome_add_widget(GtkWidget *welcome, GtkWidget *widget) {
  gtk_box_append(GTK_BOX(adw_status_page_get_child(ADW_STATUS_PAGE(welcome))), widget);
}

GtkWidget *welcome_add_button(GtkWidget *welcome, const char *label, const char *action) {
  GtkWidget *buttons = gtk_widget_get_first_child(adw_status_page_get_child(ADW_STATUS_PAGE(welcome)));
  GtkWidget *button = gtk_button_new_with_mnemonic(label);
  gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
  gtk_widget_add_css_class(button, "pill");
  if (!gtk_widget_get_first_child(buttons))
    gtk_widget_add_css_class(button, "suggested-action");
  gtk_box_append(GTK_BOX(buttons), button);
  return button;
}
