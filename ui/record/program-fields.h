/* The entries for a program's command, folder and environment.
 *
 * Signals: "changed", when the text of one has; "entered", when the user presses Enter in one. */
#pragma once

#include "model/settings.h"
#include "record/invocation.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(ProgramFields, program_fields, RIFFLE, PROGRAM_FIELDS, GtkBox)

void program_fields_restore(ProgramFields *self, Settings *settings);
void program_fields_remember(ProgramFields *self, Settings *settings);
void program_fields_set(ProgramFields *self, const Invocation *invocation);
/* Fails where a field cannot be understood. */
Invocation *program_fields_dup_invocation(ProgramFields *self, GError **error);
gboolean program_fields_have_command(ProgramFields *self);
void program_fields_focus_command(ProgramFields *self);
