#include "trace-view/panes/site-row.h"

#include "diagnose/report/site.h"
#include "support/printable.h"
#include "widgets/labels.h"

/* A stored trace may hold a stack of any depth. */
#define MOST_FRAMES 128

typedef struct {
  SideTables *tables;
  const Stack *stack;
} Site;

static void site_free(gpointer data, GClosure *closure) {
  g_autofree Site *site = data;
  side_tables_unref(site->tables);
}

static GtkWidget *frame_line_new(const StackFrame *frame, const char *text, const char *classes) {
  GtkWidget *place = label_new(text, classes);
  gtk_label_set_ellipsize(GTK_LABEL(place), PANGO_ELLIPSIZE_END);
  GtkWidget *line = box_new(GTK_ORIENTATION_HORIZONTAL, 12, place, NULL);
  g_autofree char *source = frame_dup_source(frame);
  if (source) {
    GtkWidget *label = label_new_shrinking(source, "source");
    /* It asks for no room, so that the site is the last to be cut short. */
    gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
    gtk_box_append(GTK_BOX(line), label);
  }
  g_autofree char *path = frame && frame->file ? printable_dup_line(frame->file) : NULL;
  g_autofree char *tooltip = path ? g_strjoin("\n", path, source, NULL) : NULL;
  gtk_widget_set_tooltip_text(line, tooltip);
  return line;
}

/* Each frame's source is read from its file, so that waits until the user asks. */
static void on_expanded(GtkExpander *row, GParamSpec *property, const Site *site) {
  if (gtk_expander_get_child(row))
    return;
  const Stack *stack = site->stack;
  GtkBox *frames = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 1));
  gtk_widget_add_css_class(GTK_WIDGET(frames), "frames");
  for (guint32 i = 0; i < MIN(stack->count, MOST_FRAMES); i++) {
    g_autofree char *text = frame_dup_text(&stack->frames[i]);
    gtk_box_append(frames, frame_line_new(&stack->frames[i], text, i == stack->site ? "site" : "dim-label"));
  }
  if (stack->count > MOST_FRAMES)
    gtk_box_append(frames, label_new("…", "dim-label"));
  gtk_expander_set_child(row, GTK_WIDGET(frames));
}

GtkWidget *site_row_new(SideTables *tables, guint32 index, const char *cost) {
  const Stack *stack = side_tables_get_stack(tables, index);
  g_autofree char *text = site_dup_text(stack);
  GtkWidget *line = frame_line_new(stack_get_site(stack), text, "site");
  if (cost)
    gtk_box_prepend(GTK_BOX(line), label_new(cost, "numeric cost"));
  GtkWidget *row = g_object_new(GTK_TYPE_EXPANDER, "label-widget", line, "sensitive", stack != NULL, NULL);
  gtk_widget_add_css_class(row, "site-row");
  widget_set_accessible_name(row, text);
  Site site = {.tables = side_tables_ref(tables), .stack = stack};
  g_signal_connect_data(row, "notify::expanded", G_CALLBACK(on_expanded), g_memdup2(&site, sizeof site), site_free, 0);
  return row;
}
