/* Errors and warnings, shown in place until the next run. */
#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Notices, notices, RIFFLE, NOTICES, AdwBin)

void notices_add_error(Notices *self, const GError *error);
void notices_add_warning(Notices *self, const char *text);
void notices_clear(Notices *self);
