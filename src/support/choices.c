#include "support/choices.h"

#include "support/error.h"

const void *choices_get(const Choices *choices, gsize index) {
  return (const char *)choices->rows + index * choices->row_bytes;
}

const void *choices_find(const Choices *choices, const char *name, GError **error) {
  for (gsize i = 0; i < choices->count; i++) {
    const Choice *choice = choices_get(choices, i);
    if (g_ascii_strcasecmp(choice->name, name) == 0)
      return choice;
  }
  g_autofree char *names = choices_dup_names(choices);
  error_set(error, RIFFLE_ERROR_USAGE, "there is no %s '%s'; choose from %s", choices->noun, name, names);
  return NULL;
}

char *choices_dup_names(const Choices *choices) {
  GString *names = g_string_new(NULL);
  for (gsize i = 0; i < choices->count; i++) {
    const Choice *choice = choices_get(choices, i);
    g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", choice->name);
  }
  return g_string_free(names, FALSE);
}
