#include "record/program-panel.h"

#include "record/program-fields.h"
#include "widgets/labels.h"

#define CONTENTS_KEY "trace-contents"
#define MAX_OUTPUT_CHARACTERS 100000
/* A line is laid out whole, however little of it shows. */
#define LONGEST_LINE 1000

struct _ProgramPanel {
  GtkBox parent;
  ProgramFields *fields;
  GtkSwitch *contents;
  GtkTextView *output;
  GtkTextMark *end;
  guint line_length;
};

G_DEFINE_FINAL_TYPE(ProgramPanel, program_panel, GTK_TYPE_BOX)

static void on_enter(GtkWidget *fields) {
  gtk_widget_activate_action(fields, "win.run", NULL);
}

static void append_contents_switch(ProgramPanel *self) {
  self->contents = g_object_new(GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *title = label_new("_Hash Contents", "heading");
  g_object_set(title, "use-underline", TRUE, "mnemonic-widget", self->contents, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->contents), "Hash Contents");
  GtkWidget *caption =
      label_new_wrapping("Finds repeated uploads and round trips, but slows transfers", "caption dim-label");
  GtkWidget *text = box_new(GTK_ORIENTATION_VERTICAL, 2, title, caption, NULL);
  gtk_box_append(GTK_BOX(self),
                 widget_with_class(box_new(GTK_ORIENTATION_HORIZONTAL, 12, text, self->contents, NULL), "switch-line"));
}

static void program_panel_init(ProgramPanel *self) {
  g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
  self->fields = g_object_new(program_fields_get_type(), NULL);
  g_signal_connect(self->fields, "entered", G_CALLBACK(on_enter), NULL);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->fields));
  append_contents_switch(self);
  self->output = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE, "accepts-tab", FALSE,
                              "wrap-mode", GTK_WRAP_WORD_CHAR, NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output);
  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  GtkTextIter end;
  gtk_text_buffer_get_end_iter(buffer, &end);
  self->end = gtk_text_buffer_create_mark(buffer, NULL, &end, FALSE);
  gtk_box_append(GTK_BOX(self), heading_new_for("O_utput", GTK_WIDGET(self->output)));
  gtk_box_append(GTK_BOX(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->output, "vexpand", TRUE,
                                             "has-frame", TRUE, NULL));
}

static void program_panel_class_init(ProgramPanelClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "programpanel");
}

void program_panel_restore(ProgramPanel *self, Settings *settings) {
  program_fields_restore(self->fields, settings);
  gtk_switch_set_active(self->contents, settings_get_number(settings, CONTENTS_KEY, FALSE));
}

void program_panel_remember(ProgramPanel *self, Settings *settings) {
  program_fields_remember(self->fields, settings);
  settings_set_number(settings, CONTENTS_KEY, gtk_switch_get_active(self->contents));
}

Tracing *program_panel_new_tracing(ProgramPanel *self, GError **error) {
  g_autoptr(Invocation) invocation = program_fields_dup_invocation(self->fields, error);
  return invocation ? tracing_new(invocation, gtk_switch_get_active(self->contents)) : NULL;
}

void program_panel_focus_command(ProgramPanel *self) {
  program_fields_focus_command(self->fields);
}

void program_panel_clear_output(ProgramPanel *self) {
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->output), "", 0);
  self->line_length = 0;
}

static char *dup_with_short_lines(ProgramPanel *self, const char *text) {
  GString *broken = g_string_new(NULL);
  for (; *text; text = g_utf8_next_char(text)) {
    g_string_append_unichar(broken, g_utf8_get_char(text));
    self->line_length = *text == '\n' || *text == '\r' ? 0 : self->line_length + 1;
    if (self->line_length > 0 && self->line_length % LONGEST_LINE == 0)
      g_string_append_c(broken, '\n');
  }
  return g_string_free(broken, FALSE);
}

void program_panel_add_output(ProgramPanel *self, const char *text) {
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
