#include "support/shell.h"

#include <string.h>

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:,+@"

char *shell_dup_word(const char *word) {
  gboolean is_plain = *word && !word[strspn(word, PLAIN_CHARACTERS)];
  return is_plain ? g_strdup(word) : g_shell_quote(word);
}
