/* Errors and warnings, shown in place until the next run. They name the sidebar's rows where the engine names flags.
 *
 * Signal: "answered" (Notices *, const char *option, const char *value). While it has a handler, an error that offers
 * settings has a button for each. */
#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Notices, notices, RIFFLE, NOTICES, AdwBin)

/* Does nothing where a notice says the same already. */
void notices_add_error(Notices *self, const GError *error);
void notices_remove_error(Notices *self, const GError *error);
void notices_add_warning(Notices *self, const char *text);
void notices_clear(Notices *self);
