#pragma once

#include "riffle.h"

void error_set(GError **error, RiffleError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets the error and yields FALSE. A macro, so that the compiler and the analyser see the value. */
#define fail(error, code, ...) (error_set(error, code, __VA_ARGS__), FALSE)

gboolean error_is_cancelled(const GError *error);
