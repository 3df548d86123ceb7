#include "widgets/status-line.h"

#include "widgets/labels.h"

struct _StatusLine {
  GtkBox parent;
  GtkBox *row;
  GtkWidget *title, *detail;
  GtkProgressBar *bar;
};

G_DEFINE_FINAL_TYPE(StatusLine, status_line, GTK_TYPE_BOX)

static void status_line_init(StatusLine *self) {
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  self->title = label_new_shrinking("", "title-3");
  self->detail = label_new_shrinking("", "caption dim-label numeric");
  self->row = GTK_BOX(box_new(GTK_ORIENTATION_HORIZONTAL, 12,
                              box_new(GTK_ORIENTATION_VERTICAL, 0, self->title, self->detail, NULL), NULL));
  self->bar = progress_bar_new();
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->row));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->bar));
  gtk_box_append(GTK_BOX(self), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
}

static void status_line_class_init(StatusLineClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "statusline");
}

StatusLine *status_line_new(void) {
  return g_object_new(status_line_get_type(), NULL);
}

void status_line_append(StatusLine *self, GtkWidget *control) {
  gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
  gtk_box_append(self->row, control);
}

static void show(StatusLine *self, const char *title, const char *detail, double fraction) {
  label_set(GTK_LABEL(self->title), title);
  label_set(GTK_LABEL(self->detail), detail);
  progress_bar_show(self->bar, fraction);
}

void status_line_set(StatusLine *self, const char *title, const char *detail) {
  show(self, title, detail, 0);
}

void status_line_show_task(StatusLine *self, Task *task, RunState state, const char *detail) {
  const char *stage = state == RUN_ACTIVE ? task->progress.stage : NULL;
  g_autofree char *line = g_strconcat(stage ? stage : "", stage && *detail ? " · " : "", detail, NULL);
  show(self, task_get_title(task, state), line, state == RUN_ACTIVE ? progress_get_fraction(&task->progress) : 0);
}
