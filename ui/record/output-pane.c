#include "record/output-pane.h"

#include "widgets/labels.h"

#define MAX_OUTPUT_CHARACTERS 100000
/* A line is laid out whole, however little of it shows. */
#define LONGEST_LINE 1000

struct _OutputPane {
  AdwBin parent;
  GtkTextView *output;
  GtkTextMark *end;
  guint line_length;
};

G_DEFINE_FINAL_TYPE(OutputPane, output_pane, ADW_TYPE_BIN)

static void output_pane_init(OutputPane *self) {
  self->output = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE, "accepts-tab", FALSE,
                              "wrap-mode", GTK_WRAP_WORD_CHAR, NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output);
  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  GtkTextIter end;
  gtk_text_buffer_get_end_iter(buffer, &end);
  self->end = gtk_text_buffer_create_mark(buffer, NULL, &end, FALSE);
  widget_set_accessible_name(GTK_WIDGET(self->output), "Output");
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->output, NULL));
}

static void output_pane_class_init(OutputPaneClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "outputpane");
}

void output_pane_clear(OutputPane *self) {
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->output), "", 0);
  self->line_length = 0;
}

static char *dup_with_short_lines(OutputPane *self, const char *text) {
  GString *broken = g_string_new(NULL);
  for (; *text; text = g_utf8_next_char(text)) {
    g_string_append_unichar(broken, g_utf8_get_char(text));
    self->line_length = *text == '\n' || *text == '\r' ? 0 : self->line_length + 1;
    if (self->line_length > 0 && self->line_length % LONGEST_LINE == 0)
      g_string_append_c(broken, '\n');
  }
  return g_string_free(broken, FALSE);
}

void output_pane_add(OutputPane *self, const char *text) {
  if (!*text)
    return;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output);
  g_autofree char *broken = dup_with_short_lines(self, text);
  GtkTextIter begin, end;
  gtk_text_buffer_get_end_iter(buffer, &end);
  gtk_text_buffer_insert(buffer, &end, broken, -1);
  gtk_text_buffer_get_start_iter(buffer, &begin);
  gtk_text_buffer_get_iter_at_offset(buffer, &end,
                                     MAX(gtk_text_buffer_get_char_count(buffer) - MAX_OUTPUT_CHARACTERS, 0));
  gtk_text_buffer_delete(buffer, &begin, &end);
  /* Whoever has clicked in it is reading. */
  if (!gtk_widget_is_focus(GTK_WIDGET(self->output)))
    gtk_text_view_scroll_mark_onscreen(self->output, self->end);
}
