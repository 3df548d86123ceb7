/* Errors and warnings, shown in place until the next run. They name the sidebar's rows where the engine names flags.
 *
 * Signal: "answered" (Notices *, const char *option, const char *value). While it has a handler, an error that offers
 * settings has a button for each.
 * Signal: "picked" (Notices *, const char *name), for the buttons of `notices_offer_names`.
 * Signal: "dismissed" (Notices *), once the user has closed a notice. */
#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Notices, notices, RIFFLE, NOTICES, AdwBin)

/* Does nothing where a notice says the same already. */
void notices_add_error(Notices *self, const GError *error);
/* From now on, this error has a button for each name. It replaces the last such offer. */
void notices_offer_names(Notices *self, const GError *error, const char *const *names);
void notices_remove_error(Notices *self, const GError *error);
/* Whether this error is showing as a question, with buttons that answer it. */
gboolean notices_is_asking(Notices *self, const GError *error);
void notices_add_warning(Notices *self, const char *text);
void notices_clear(Notices *self);
