/* The Trace page's sidebar: the program to record. Enter in a field activates "win.run". */
#pragma once

#include "model/settings.h"
#include "record/tracing.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(ProgramPanel, program_panel, RIFFLE, PROGRAM_PANEL, GtkBox)

void program_panel_restore(ProgramPanel *self, Settings *settings);
void program_panel_remember(ProgramPanel *self, Settings *settings);
void program_panel_set(ProgramPanel *self, const Invocation *invocation, gboolean hashes_contents);
/* Fails where a field cannot be understood. */
Tracing *program_panel_new_tracing(ProgramPanel *self, GError **error);
void program_panel_focus_command(ProgramPanel *self);
