#include "diagnose/report/site.h"

#include "support/printable.h"
#include "support/units.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_SOURCE_BYTES (16 * MIB)
#define MOST_LINE_CHARACTERS 160

static char *dup_place(const StackFrame *frame) {
  if (frame->file && frame->line) {
    g_autofree char *name = g_path_get_basename(frame->file);
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT "%s%s", name, frame->line, frame->function ? " in " : "",
                           frame->function ? frame->function : "");
  }
  if (frame->function && frame->module)
    return g_strdup_printf("%s in %s", frame->function, frame->module);
  if (frame->function)
    return g_strdup(frame->function);
  return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", frame->module ? frame->module : "unknown code", frame->offset);
}

char *frame_dup_text(const StackFrame *frame) {
  g_autofree char *place = dup_place(frame);
  return printable_dup_line(place);
}

char *site_dup_text(const Stack *stack) {
  const StackFrame *site = stack_get_site(stack);
  if (site)
    return frame_dup_text(site);
  if (!stack || stack->count == 0)
    return g_strdup("no stack was recorded");
  g_autofree char *innermost = frame_dup_text(&stack->frames[0]);
  return g_strconcat(innermost, ", with no caller of the program's own", NULL);
}

/* Merely opening a device or a FIFO can block or have effects, so the path is looked at first. The kernel's own files,
 * as under /proc, pass for regular, but give their size as 0. */
static GString *dup_head_of_regular_file(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return NULL;
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  gsize most = MIN((gsize)status.st_size, MOST_SOURCE_BYTES);
  GString *head = g_string_sized_new(most);
  /* Unlike read, pread refuses a FIFO that has taken the file's place meanwhile. */
  gssize length = pread(descriptor, head->str, most, 0);
  close(descriptor);
  return g_string_set_size(head, (gsize)MAX(length, 0));
}

static char *dup_line(const char *text, guint64 number) {
  for (; text && number > 1; number--) {
    text = strchr(text, '\n');
    text = text ? text + 1 : NULL;
  }
  return text ? g_strstrip(g_strndup(text, strcspn(text, "\n"))) : NULL;
}

char *frame_dup_source(const StackFrame *frame) {
  if (!frame || !frame->file || !frame->line)
    return NULL;
  g_autoptr(GString) head = dup_head_of_regular_file(frame->file);
  if (!head || memchr(head->str, '\0', head->len))
    return NULL;
  g_autofree char *line = dup_line(head->str, frame->line);
  if (!line || !*line)
    return NULL;
  g_autofree char *printable = printable_dup_line(line);
  if (g_utf8_strlen(printable, -1) <= MOST_LINE_CHARACTERS)
    return g_steal_pointer(&printable);
  *g_utf8_offset_to_pointer(printable, MOST_LINE_CHARACTERS) = '\0';
  return g_strconcat(printable, "...", NULL);
}

static void append_sizes(GString *text, const char *lead, const guint64 *sizes) {
  for (gsize i = 0; i < 3 && sizes[i]; i++)
    g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, i == 0 ? lead : " x ", sizes[i]);
}

char *launch_dup_sizes(const KernelLaunch *launch) {
  if (!launch || !launch->global_size[0])
    return NULL;
  GString *text = g_string_new(NULL);
  append_sizes(text, "", launch->global_size);
  append_sizes(text, " in groups of ", launch->local_size);
  return g_string_free(text, FALSE);
}
