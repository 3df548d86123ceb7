#include "support/printable.h"

#include <string.h>

/* What g_utf8_get_char_validated returns in place of a character. */
#define INVALID ((gunichar)(-1))
#define CUT_OFF ((gunichar)(-2))
#define LONGEST_CHARACTER 4

gsize printable_append(GString *into, const char *text, gsize length, gboolean more_follows) {
  gsize at = 0;
  while (at < length) {
    gunichar character = (guchar)text[at];
    if (character >= 0x80)
      character = g_utf8_get_char_validated(text + at, (gssize)(length - at));
    if (character == CUT_OFF && more_follows && length - at < LONGEST_CHARACTER)
      break;
    if (character == INVALID || character == CUT_OFF) {
      g_string_append_printf(into, "\\x%02x", (guchar)text[at++]);
      continue;
    }
    if (g_unichar_iscntrl(character) && character != '\t' && character != '\n')
      g_string_append_printf(into, "\\u%04x", character);
    else
      g_string_append_unichar(into, character);
    at += (gsize)g_unichar_to_utf8(character, NULL);
  }
  return at;
}

char *printable_dup(const char *text) {
  GString *printable = g_string_new(NULL);
  printable_append(printable, text, strlen(text), FALSE);
  return g_string_free(printable, FALSE);
}

char *printable_dup_line(const char *text) {
  return g_strdelimit(printable_dup(text), "\t\n", ' ');
}
