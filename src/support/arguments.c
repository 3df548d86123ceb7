#include "support/arguments.h"

#include "support/error.h"

#include <string.h>

/* GOption keeps the separator when an operand after it starts with a dash. */
static void drop_separator(GStrv arguments) {
  for (guint i = 1; arguments[i]; i++) {
    if (g_str_equal(arguments[i], "--")) {
      g_free(arguments[i]);
      memmove(arguments + i, arguments + i + 1, g_strv_length(arguments + i) * sizeof(char *));
      return;
    }
  }
}

gboolean arguments_parse(GOptionContext *context, GStrv *arguments, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (g_option_context_parse_strv(context, arguments, &cause)) {
    drop_separator(*arguments);
    return TRUE;
  }
  if (cause->domain == RIFFLE_ERROR)
    return fail(error, RIFFLE_ERROR_USAGE, "%s", cause->message);
  return fail(error, RIFFLE_ERROR_USAGE, "%s; see '%s --help'", cause->message, g_get_prgname());
}
