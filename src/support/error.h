#pragma once

#include "riffle.h"

void error_set(GError **error, RiffleError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets the error and yields FALSE. A macro, so that the compiler and the analyser see the value. */
#define fail(error, code, ...) (error_set(error, code, __VA_ARGS__), FALSE)

/* For a public function: yields whether a pointer was given, and else sets an error that names it. */
#define check_given(argument, error)                                                                                   \
  ((argument) || fail(error, RIFFLE_ERROR_USAGE, "%s: %s is NULL", __func__, #argument))

gboolean error_is_cancelled(const GError *error);
