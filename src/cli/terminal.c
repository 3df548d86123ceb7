#include "cli/terminal.h"

#include "cli/command.h"
#include "support/printable.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BAR_WIDTH 30

static GMutex lock;
static gboolean bar_is_shown, bar_has_ended;

static void erase_bar(void) {
  if (bar_is_shown)
    fputs(ERASE_LINE, stderr);
  bar_is_shown = FALSE;
}

void terminal_draw_progress(Progress *progress) {
  if (!isatty(STDERR_FILENO))
    return;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  const char *stage = progress->stage;
  double fraction = progress_get_fraction(progress);
  erase_bar();
  if (!stage || bar_has_ended)
    return;
  g_autofree char *done = g_strnfill((gsize)(CLAMP(fraction, 0, 1) * BAR_WIDTH), '=');
  if (fraction < 0)
    fprintf(stderr, "%s...", stage);
  else
    fprintf(stderr, "%s [%-*s] %3d%%", stage, BAR_WIDTH, done, (int)(100 * fraction));
  bar_is_shown = TRUE;
}

void terminal_end_progress(void) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  erase_bar();
  bar_has_ended = TRUE;
}

/* In the shell's $'...' form, the only one that can spell a control character. */
static char *dup_escaped_operand(const char *operand) {
  GString *quoted = g_string_new("$'");
  for (const char *at = operand; *at; at++) {
    if (g_ascii_isprint(*at) && *at != '\'' && *at != '\\')
      g_string_append_c(quoted, *at);
    else
      g_string_append_printf(quoted, "\\%03o", (guchar)*at);
  }
  g_string_append_c(quoted, '\'');
  return g_string_free(quoted, FALSE);
}

char *command_dup_operand(const char *path) {
  g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, NULL);
  if (operand[strspn(operand, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/-")] == '\0')
    return g_steal_pointer(&operand);
  g_autofree char *printable = printable_dup(operand);
  return g_str_equal(printable, operand) ? g_shell_quote(operand) : dup_escaped_operand(operand);
}

void command_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *printable = printable_dup(line);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  erase_bar();
  fprintf(stderr, "%s\n", printable);
}
