#include "record/program-panel.h"

#include "record/program-fields.h"
#include "widgets/labels.h"

#define CONTENTS_KEY "trace-contents"

struct _ProgramPanel {
  GtkBox parent;
  ProgramFields *fields;
  GtkSwitch *contents;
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

void program_panel_set(ProgramPanel *self, const Invocation *invocation, gboolean hashes_contents) {
  program_fields_set(self->fields, invocation);
  gtk_switch_set_active(self->contents, hashes_contents);
}

Tracing *program_panel_new_tracing(ProgramPanel *self, GError **error) {
  g_autoptr(Invocation) invocation = program_fields_dup_invocation(self->fields, error);
  return invocation ? tracing_new(invocation, gtk_switch_get_active(self->contents)) : NULL;
}

void program_panel_focus_command(ProgramPanel *self) {
  program_fields_focus_command(self->fields);
}
