#include "widgets/notices.h"

#include "widgets/labels.h"

#define TALLEST 240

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

static GtkSizeRequestMode get_request_mode(GtkWidget *widget) {
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* A scrolled window would ask for the height of unwrapped lines, and so hide the end of a long message. */
static void measure(GtkWidget *widget, GtkOrientation orientation, int width, int *least, int *natural,
                    int *least_baseline, int *natural_baseline) {
  int ignored = 0;
  gboolean is_height = orientation == GTK_ORIENTATION_VERTICAL;
  gtk_widget_measure(adw_bin_get_child(ADW_BIN(widget)), orientation, -1, least, &ignored, NULL, NULL);
  if (is_height) {
    int rows_height = 0;
    gtk_widget_measure(GTK_WIDGET(RIFFLE_NOTICES(widget)->rows), orientation, width, &rows_height, &ignored, NULL,
                       NULL);
    *least = CLAMP(rows_height, *least, TALLEST);
  }
  *natural = *least;
}

static void allocate(GtkWidget *widget, int width, int height, int baseline) {
  gtk_widget_allocate(adw_bin_get_child(ADW_BIN(widget)), width, height, baseline, NULL);
}

static void notices_init(Notices *self) {
  self->rows = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 1));
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy",
                                                GTK_POLICY_NEVER, NULL));
  gtk_widget_set_layout_manager(GTK_WIDGET(self), gtk_custom_layout_new(get_request_mode, measure, allocate));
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
