#include "support/error.h"

/* G_DEFINE_QUARK would cache it without a lock. */
GQuark riffle_error_quark(void) {
  return g_quark_from_static_string("riffle_error");
}

void error_set(GError **error, RiffleError code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  /* File names and driver logs can hold any bytes, and a GError must hold UTF-8. */
  g_autofree char *text = g_utf8_make_valid(message, -1);
  g_set_error_literal(error, RIFFLE_ERROR, (int)code, text);
}

gboolean error_is_cancelled(const GError *error) {
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}
