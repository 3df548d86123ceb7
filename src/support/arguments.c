#include "support/arguments.h"

#include "support/error.h"

#include <string.h>

/* GOption keeps the separator when an operand after it starts with a dash. Where the first operand ends the options,
 * any later "--" is an operand too. */
static void drop_separator(GStrv arguments, gboolean only_first) {
  for (guint i = 1; arguments[i] && !(only_first && i > 1); i++) {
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
    drop_separator(*arguments, g_option_context_get_strict_posix(context));
    return TRUE;
  }
  if (cause->domain == RIFFLE_ERROR)
    return fail(error, RIFFLE_ERROR_USAGE, "%s", cause->message);
  return fail(error, RIFFLE_ERROR_USAGE, "%s; see '%s --help'", cause->message, g_get_prgname());
}
