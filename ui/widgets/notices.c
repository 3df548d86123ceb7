#include "widgets/notices.h"

#include "widgets/labels.h"

#define TALLEST 130

struct _Notices {
  AdwBin parent;
  GtkBox *rows;
};

G_DEFINE_FINAL_TYPE(Notices, notices, ADW_TYPE_BIN)

static void remove_row(Notices *self, GtkWidget *row) {
  gtk_box_remove(self->rows, row);
  gtk_widget_set_visible(GTK_WIDGET(self), gtk_widget_get_first_child(GTK_WIDGET(self->rows)) != NULL);
}

static void on_dismiss(GtkWidget *button, Notices *self) {
  remove_row(self, gtk_widget_get_parent(button));
}

/* The newest comes first, so that an error is never hidden below warnings. */
static void add_row(Notices *self, const char *text, const char *icon, const char *style) {
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "spacing", 10, "accessible-role", GTK_ACCESSIBLE_ROLE_ALERT, NULL);
  gtk_widget_add_css_class(row, style);
  GtkWidget *label = label_new_wrapping(text, "");
  gtk_label_set_selectable(GTK_LABEL(label), TRUE);
  GtkWidget *dismiss = icon_button_new("window-close-symbolic", "Dismiss");
  g_signal_connect(dismiss, "clicked", G_CALLBACK(on_dismiss), self);
  gtk_box_append(GTK_BOX(row), gtk_image_new_from_icon_name(icon));
  gtk_box_append(GTK_BOX(row), label);
  gtk_box_append(GTK_BOX(row), dismiss);
  gtk_box_prepend(self->rows, row);
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
}

static void notices_init(Notices *self) {
  self->rows = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 1));
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy", GTK_POLICY_NEVER,
                                 "propagate-natural-height", TRUE, "max-content-height", TALLEST, NULL));
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

static void notices_class_init(NoticesClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "notices");
}

void notices_add_error(Notices *self, const GError *error) {
  add_row(self, error->message, "dialog-error-symbolic", "error-notice");
}

void notices_add_warning(Notices *self, const char *text) {
  add_row(self, text, "dialog-warning-symbolic", "warning-notice");
}

void notices_clear(Notices *self) {
  for (GtkWidget *row = NULL; (row = gtk_widget_get_first_child(GTK_WIDGET(self->rows)));)
    remove_row(self, row);
}
