#include "record/program-panel.h"

#include "model/command-line.h"
#include "widgets/file-chooser.h"
#include "widgets/labels.h"

#define CONTENTS_KEY "trace-contents"
#define MAX_OUTPUT_CHARACTERS 100000
/* A line is laid out whole, however little of it shows. */
#define LONGEST_LINE 1000

typedef enum {
  FIELD_COMMAND,
  FIELD_FOLDER,
  FIELD_ENVIRONMENT,
  FIELD_COUNT
} Field;

static const struct {
  const char *key, *label, *placeholder;
} fields[FIELD_COUNT] = {
    {"trace-command", "_Command", "./program --with arguments"},
    {"trace-folder", "_Folder", "The current one"},
    {"trace-environment", "_Environment", "NAME=value OTHER='two words'"},
};

struct _ProgramPanel {
  GtkBox parent;
  GtkEditable *entries[FIELD_COUNT];
  char *given[FIELD_COUNT]; /* what was last put in each, of which an entry holds only the UTF-8 */
  GtkSwitch *contents;
  GtkTextView *output;
  GtkTextMark *end;
  guint line_length;
};

G_DEFINE_FINAL_TYPE(ProgramPanel, program_panel, GTK_TYPE_BOX)

static void set_field(ProgramPanel *self, Field field, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  gtk_editable_set_text(self->entries[field], valid);
  gtk_editable_set_position(self->entries[field], -1);
  g_free(self->given[field]);
  self->given[field] = g_strdup(text);
}

/* A chosen file keeps its own bytes, whatever is typed after it. */
static char *dup_field(ProgramPanel *self, Field field) {
  const char *text = gtk_editable_get_text(self->entries[field]), *given = self->given[field] ? self->given[field] : "";
  g_autofree char *shown = g_utf8_make_valid(given, -1);
  return g_str_has_prefix(text, shown) ? g_strconcat(given, text + strlen(shown), NULL) : g_strdup(text);
}

static void on_program_chosen(GtkWidget *self, const char *const *paths) {
  g_autoptr(GString) line = g_string_new(NULL);
  command_line_append(line, paths[0]);
  set_field(RIFFLE_PROGRAM_PANEL(self), FIELD_COMMAND, line->str);
}

static void on_folder_chosen(GtkWidget *self, const char *const *paths) {
  set_field(RIFFLE_PROGRAM_PANEL(self), FIELD_FOLDER, paths[0]);
}

static void choose_program(GtkWidget *self) {
  files_choose(self, "Choose a Program", CHOOSE_ONE, NULL, on_program_chosen);
}

static void choose_folder(GtkWidget *self) {
  files_choose(self, "Choose the Folder to Run In", CHOOSE_FOLDER, NULL, on_folder_chosen);
}

static void on_enter(GtkWidget *entry) {
  gtk_widget_activate_action(entry, "win.run", NULL);
}

static void append_heading(ProgramPanel *self, const char *text, GtkWidget *of) {
  GtkWidget *label = label_new(text, "heading");
  g_object_set(label, "use-underline", TRUE, "mnemonic-widget", of, NULL);
  gtk_accessible_update_relation(GTK_ACCESSIBLE(of), GTK_ACCESSIBLE_RELATION_LABELLED_BY, label, NULL, -1);
  gtk_box_append(GTK_BOX(self), label);
}

static GtkBox *append_field(ProgramPanel *self, Field field) {
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", fields[field].placeholder, "hexpand", TRUE, NULL);
  g_signal_connect(entry, "activate", G_CALLBACK(on_enter), NULL);
  self->entries[field] = GTK_EDITABLE(entry);
  append_heading(self, fields[field].label, entry);
  GtkWidget *line = box_new(GTK_ORIENTATION_HORIZONTAL, 4, entry, NULL);
  gtk_box_append(GTK_BOX(self), line);
  return GTK_BOX(line);
}

static void append_chooser(ProgramPanel *self, GtkBox *line, const char *name, void (*choose)(GtkWidget *self)) {
  GtkWidget *button = icon_button_new("document-open-symbolic", name);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(choose), self);
  gtk_box_append(line, button);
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
  append_chooser(self, append_field(self, FIELD_COMMAND), "Choose a Program", choose_program);
  append_chooser(self, append_field(self, FIELD_FOLDER), "Choose a Folder", choose_folder);
  append_field(self, FIELD_ENVIRONMENT);
  append_contents_switch(self);
  self->output = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE, "accepts-tab", FALSE,
                              "wrap-mode", GTK_WRAP_WORD_CHAR, NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output);
  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  GtkTextIter end;
  gtk_text_buffer_get_end_iter(buffer, &end);
  self->end = gtk_text_buffer_create_mark(buffer, NULL, &end, FALSE);
  append_heading(self, "O_utput", GTK_WIDGET(self->output));
  gtk_box_append(GTK_BOX(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->output, "vexpand", TRUE,
                                             "has-frame", TRUE, NULL));
}

static void finalize(GObject *object) {
  for (Field field = 0; field < FIELD_COUNT; field++)
    g_free(RIFFLE_PROGRAM_PANEL(object)->given[field]);
  G_OBJECT_CLASS(program_panel_parent_class)->finalize(object);
}

static void program_panel_class_init(ProgramPanelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "programpanel");
}

void program_panel_restore(ProgramPanel *self, Settings *settings) {
  for (Field field = 0; field < FIELD_COUNT; field++) {
    g_autofree char *text = settings_dup_text(settings, fields[field].key);
    set_field(self, field, text);
  }
  gtk_switch_set_active(self->contents, settings_get_number(settings, CONTENTS_KEY, FALSE));
}

void program_panel_remember(ProgramPanel *self, Settings *settings) {
  for (Field field = 0; field < FIELD_COUNT; field++) {
    g_autofree char *text = dup_field(self, field);
    settings_set_text(settings, fields[field].key, text);
  }
  settings_set_number(settings, CONTENTS_KEY, gtk_switch_get_active(self->contents));
}

Tracing *program_panel_new_tracing(ProgramPanel *self, GError **error) {
  g_autofree char *command = dup_field(self, FIELD_COMMAND);
  g_autofree char *folder = dup_field(self, FIELD_FOLDER);
  g_autofree char *environment = dup_field(self, FIELD_ENVIRONMENT);
  Tracing *tracing = tracing_new(command, folder, environment, error);
  if (tracing)
    tracing->hashes_contents = gtk_switch_get_active(self->contents);
  return tracing;
}

void program_panel_focus_command(ProgramPanel *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self->entries[FIELD_COMMAND]));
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
