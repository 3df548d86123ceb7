#include "capture/layer/build-log.h"

#include <glib.h>
#include <string.h>

/* PoCL writes the source to a file of this name and a random ending. */
#define TEMPORARY_FILE "tempfile"
#define SOURCE_NAME "<source>"

static gboolean is_carets(const char *line) {
  size_t length = strcspn(line, "\n");
  size_t marks = strspn(line, " \t\r|~^");
  return marks == length && strcspn(line, "~^") < length;
}

/* Newer compilers put the line's number and a bar before the source. */
static gboolean is_indented_or_numbered(const char *line) {
  return *line == ' ' || *line == '\t' || strncmp(line + strspn(line, "0123456789"), " |", 2) == 0;
}

/* Each compiler has a form of its own, so a line counts as a message only if it reads as one. */
static gboolean is_message(const char *line, const char *following) {
  static const char *const words[] = {"error",   "warning", "note:",     "fatal",     "fail",
                                      "invalid", "cannot",  "undefined", "unresolved"};
  if (is_indented_or_numbered(line) || is_carets(following))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
    if (strcasestr(line, words[i]))
      return TRUE;
  }
  return FALSE;
}

/* `path` starts with a slash. A folder's name may hold spaces, so the path runs to a colon or a quote. */
static const char *skip_folders(const char *path) {
  const char *name = (const char *)memrchr(path, '/', strcspn(path, ":'\"`")) + 1;
  gboolean is_operator = strchr(" =*/'\"", path[1]) != NULL;
  return is_operator ? path : name;
}

/* Returns the end of the copy, which is no longer than the line. */
static char *copy_without_folders(char *to, const char *line) {
  for (gboolean starts_word = TRUE; *line;) {
    if (starts_word && *line == '/')
      line = skip_folders(line);
    if (starts_word && strncmp(line, TEMPORARY_FILE, strlen(TEMPORARY_FILE)) == 0) {
      line += strcspn(line, ": '\"");
      to = mempcpy(to, SOURCE_NAME, strlen(SOURCE_NAME));
    }
    if (!*line)
      break;
    starts_word = strchr(" '\"`(<=:", *line) != NULL;
    *to++ = *line++;
  }
  return to;
}

void build_log_keep_messages(char *log) {
  char *kept = log;
  char *rest = log;
  do {
    const char *line = strsep(&rest, "\n");
    if (!is_message(line, rest ? rest : ""))
      continue;
    if (kept > log)
      *kept++ = '\n';
    kept = copy_without_folders(kept, line);
  } while (rest);
  *kept = '\0';
}
