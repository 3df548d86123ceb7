#include "record/program-fields.h"

#include "model/command-line.h"
#include "widgets/file-chooser.h"
#include "widgets/labels.h"

static const struct {
  const char *key, *label, *placeholder;
} fields[FIELD_COUNT] = {
    {"trace-command", "_Command", "./program --with arguments"},
    {"trace-folder", "_Folder", "The current one"},
    {"trace-environment", "_Environment", "NAME=value OTHER='two words'"},
};

struct _ProgramFields {
  GtkBox parent;
  GtkEditable *entries[FIELD_COUNT];
  char *given[FIELD_COUNT]; /* what was last put in each, of which an entry holds only the UTF-8 */
};

G_DEFINE_FINAL_TYPE(ProgramFields, program_fields, GTK_TYPE_BOX)

static void set_field(ProgramFields *self, Field field, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_free(self->given[field]);
  self->given[field] = g_strdup(text);
  gtk_editable_set_text(self->entries[field], valid);
  gtk_editable_set_position(self->entries[field], -1);
}

/* A chosen file keeps its own bytes, whatever is typed after it. */
static char *dup_field(ProgramFields *self, Field field) {
  const char *text = gtk_editable_get_text(self->entries[field]), *given = self->given[field] ? self->given[field] : "";
  g_autofree char *shown = g_utf8_make_valid(given, -1);
  return g_str_has_prefix(text, shown) ? g_strconcat(given, text + strlen(shown), NULL) : g_strdup(text);
}

static void on_program_chosen(GtkWidget *self, const char *const *paths) {
  g_autoptr(GString) line = g_string_new(NULL);
  command_line_append(line, paths[0]);
  set_field(RIFFLE_PROGRAM_FIELDS(self), FIELD_COMMAND, line->str);
}

static void on_folder_chosen(GtkWidget *self, const char *const *paths) {
  set_field(RIFFLE_PROGRAM_FIELDS(self), FIELD_FOLDER, paths[0]);
}

static void choose_program(GtkWidget *self) {
  files_choose(self, "Choose a Program", CHOOSE_ONE, NULL, on_program_chosen);
}

static void choose_folder(GtkWidget *self) {
  files_choose(self, "Choose the Folder to Run In", CHOOSE_FOLDER, NULL, on_folder_chosen);
}

static void on_enter(ProgramFields *self) {
  g_signal_emit_by_name(self, "entered");
}

static void on_changed(ProgramFields *self) {
  g_signal_emit_by_name(self, "changed");
}

static GtkBox *append_field(ProgramFields *self, Field field) {
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", fields[field].placeholder, "hexpand", TRUE, NULL);
  g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_enter), self);
  g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_changed), self);
  self->entries[field] = GTK_EDITABLE(entry);
  gtk_box_append(GTK_BOX(self), heading_new_for(fields[field].label, entry));
  GtkWidget *line = box_new(GTK_ORIENTATION_HORIZONTAL, 4, entry, NULL);
  gtk_box_append(GTK_BOX(self), line);
  return GTK_BOX(line);
}

static void append_chooser(ProgramFields *self, GtkBox *line, const char *name, void (*choose)(GtkWidget *self)) {
  GtkWidget *button = icon_button_new("document-open-symbolic", name);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(choose), self);
  gtk_box_append(line, button);
}

static void program_fields_init(ProgramFields *self) {
  g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
  append_chooser(self, append_field(self, FIELD_COMMAND), "Choose a Program", choose_program);
  append_chooser(self, append_field(self, FIELD_FOLDER), "Choose a Folder", choose_folder);
  append_field(self, FIELD_ENVIRONMENT);
}

static void finalize(GObject *object) {
  for (Field field = 0; field < FIELD_COUNT; field++)
    g_free(RIFFLE_PROGRAM_FIELDS(object)->given[field]);
  G_OBJECT_CLASS(program_fields_parent_class)->finalize(object);
}

static void program_fields_class_init(ProgramFieldsClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "programfields");
  g_signal_new("changed", program_fields_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("entered", program_fields_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void program_fields_restore(ProgramFields *self, Settings *settings) {
  for (Field field = 0; field < FIELD_COUNT; field++) {
    g_autofree char *text = settings_dup_text(settings, fields[field].key);
    set_field(self, field, text);
  }
}

void program_fields_remember(ProgramFields *self, Settings *settings) {
  for (Field field = 0; field < FIELD_COUNT; field++) {
    g_autofree char *text = dup_field(self, field);
    settings_set_text(settings, fields[field].key, text);
  }
}

void program_fields_set(ProgramFields *self, const Invocation *invocation) {
  for (Field field = 0; field < FIELD_COUNT; field++)
    set_field(self, field, invocation->typed[field]);
}

Invocation *program_fields_dup_invocation(ProgramFields *self, GError **error) {
  g_autofree char *command = dup_field(self, FIELD_COMMAND);
  g_autofree char *folder = dup_field(self, FIELD_FOLDER);
  g_autofree char *environment = dup_field(self, FIELD_ENVIRONMENT);
  return invocation_new(command, folder, environment, error);
}

gboolean program_fields_have_command(ProgramFields *self) {
  const char *text = gtk_editable_get_text(self->entries[FIELD_COMMAND]);
  return text[strspn(text, " \t\n")] != '\0';
}

void program_fields_focus_command(ProgramFields *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self->entries[FIELD_COMMAND]));
}
