#include "runs/run-list.h"

#include "runs/run-row.h"
#include "widgets/labels.h"

/* The list grows to this share of the window's height, and then scrolls. */
#define MAX_SHARE 0.26

struct _RunList {
  GtkBox parent;
  RunStore *store;
  GtkListBox *rows;
  GtkWidget *scroller, *fold, *size;
  gulong layout_handler;
};

G_DEFINE_FINAL_TYPE(RunList, run_list, GTK_TYPE_BOX)

static void show_size(RunList *self) {
  guint64 most = run_store_get_max_bytes(self->store);
  g_autofree char *size =
      g_strdup_printf("%s of %s", size_text(run_store_get_bytes(self->store)).text, size_text(most).text);
  label_set(GTK_LABEL(self->size), most > 0 ? size : "None are kept");
}

static void on_changed(RunList *self) {
  gtk_widget_set_visible(GTK_WIDGET(self), g_list_model_get_n_items(run_store_get_entries(self->store)) > 0);
  show_size(self);
  const RunEntry *baseline = run_store_get_baseline(self->store);
  GtkListBoxRow *row = NULL;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->rows, i)); i++)
    run_row_show_baseline(RIFFLE_RUN_ROW(row), baseline);
}

static void on_folded(RunList *self) {
  gboolean is_open = gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->fold));
  gtk_widget_set_visible(self->scroller, is_open);
  adw_button_content_set_icon_name(ADW_BUTTON_CONTENT(gtk_button_get_child(GTK_BUTTON(self->fold))),
                                   is_open ? "pan-down-symbolic" : "pan-end-symbolic");
}

static void on_window_resized(RunList *self, int width, int height) {
  gtk_scrolled_window_set_max_content_height(GTK_SCROLLED_WINDOW(self->scroller), (int)(MAX_SHARE * height));
}

static GdkSurface *get_surface(GtkWidget *widget) {
  return gtk_native_get_surface(gtk_widget_get_native(widget));
}

static void realize(GtkWidget *widget) {
  RunList *self = RIFFLE_RUN_LIST(widget);
  GTK_WIDGET_CLASS(run_list_parent_class)->realize(widget);
  self->layout_handler = g_signal_connect_swapped(get_surface(widget), "layout", G_CALLBACK(on_window_resized), self);
  on_window_resized(self, 0, gdk_surface_get_height(get_surface(widget)));
}

static void unrealize(GtkWidget *widget) {
  g_clear_signal_handler(&RIFFLE_RUN_LIST(widget)->layout_handler, get_surface(widget));
  GTK_WIDGET_CLASS(run_list_parent_class)->unrealize(widget);
}

static GtkWidget *heading_new(RunList *self) {
  GtkWidget *title = g_object_new(ADW_TYPE_BUTTON_CONTENT, "label", "Runs", NULL);
  self->fold = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "child", title, "active", TRUE, "has-frame", FALSE, "tooltip-text",
                            "Show or Hide the Runs", NULL);
  g_signal_connect_swapped(self->fold, "toggled", G_CALLBACK(on_folded), self);
  self->size = label_new_shrinking("", "caption dim-label numeric");
  g_object_set(self->size, "xalign", 1.0, "tooltip-text",
               "Their size on disk. The oldest make room for new ones, except the baseline and those that you name.",
               NULL);
  GtkWidget *clear = icon_button_new("user-trash-symbolic", "Delete Unnamed Runs…");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(clear), "runs.clear");
  return widget_with_class(box_new(GTK_ORIENTATION_HORIZONTAL, 6, self->fold, self->size, clear, NULL), "runs-heading");
}

static void run_list_init(RunList *self) {
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  self->rows = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "show-separators", TRUE, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->rows), "Runs");
  self->scroller = scroller_new(GTK_WIDGET(self->rows));
  gtk_scrolled_window_set_propagate_natural_height(GTK_SCROLLED_WINDOW(self->scroller), TRUE);
  gtk_box_append(GTK_BOX(self), heading_new(self));
  gtk_box_append(GTK_BOX(self), self->scroller);
  on_folded(self);
}

static void finalize(GObject *object) {
  g_object_unref(RIFFLE_RUN_LIST(object)->store);
  G_OBJECT_CLASS(run_list_parent_class)->finalize(object);
}

static void run_list_class_init(RunListClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->realize = realize;
  GTK_WIDGET_CLASS(class)->unrealize = unrealize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "runlist");
}

static GtkWidget *create_row(gpointer entry, gpointer store) {
  return run_row_new(store, entry);
}

GtkWidget *sidebar_with_runs(GtkWidget *top, RunStore *store) {
  RunList *self = g_object_new(run_list_get_type(), NULL);
  self->store = g_object_ref(store);
  gtk_list_box_bind_model(self->rows, run_store_get_entries(store), create_row, store, NULL);
  g_signal_connect_object(store, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  on_changed(self);
  gtk_widget_set_vexpand(top, TRUE);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, top, self, NULL);
}
