#include "device/budget.h"

#include "support/error.h"
#include "support/units.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

guint64 control_group_limit(const char *root, const char *group) {
  g_auto(GStrv) names = g_strsplit(group, "/", -1);
  g_autoptr(GString) folder = g_string_new(root);
  guint64 least = G_MAXUINT64;
  for (gsize i = 0; names[i]; i++) {
    g_string_append_printf(folder, "/%s", names[i]);
    g_autofree char *path = g_build_filename(folder->str, "memory.max", NULL), *text = NULL;
    guint64 limit = 0;
    if (g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, G_MAXUINT64, &limit, NULL))
      least = MIN(least, limit);
  }
  return least;
}

static char *dup_control_group(void) {
  g_autofree char *text = NULL;
  const char *line = g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ? strstr(text, "0::/") : NULL;
  const char *group = line ? strchr(line, '/') : "/";
  return g_strndup(group, strcspn(group, "\n"));
}

guint64 address_space_limit(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : G_MAXUINT64;
}

guint64 address_space_left(void) {
  g_autofree char *text = NULL;
  guint64 pages = g_file_get_contents("/proc/self/statm", &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;
  guint64 limit = address_space_limit();
  return limit - MIN(limit, pages * (guint64)sysconf(_SC_PAGESIZE));
}

guint64 host_memory_bytes(void) {
  g_autofree char *group = dup_control_group();
  guint64 bytes = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
  guint64 group_bytes = control_group_limit("/sys/fs/cgroup", group), address_bytes = address_space_limit();
  return MIN(bytes, MIN(group_bytes, address_bytes));
}

guint64 budget_share_of_card(guint64 bytes) {
  return bytes / 10 * 9;
}

static gboolean check_side(const char *side, guint64 held, guint64 more, guint64 limit, GError **error) {
  if (held <= limit && more <= limit - held)
    return TRUE;
  return fail(error, RIFFLE_ERROR_MEMORY,
              "%s more beside the %s held would pass the %s of %s memory; raise --%s-memory", size_text(more).text,
              size_text(held).text, size_text(limit).text, side, side);
}

gboolean budget_take(Budget *budget, Charge charge, GError **error) {
  if (!check_side("host", budget->held.host, charge.host, budget->limit.host, error) ||
      !check_side("device", budget->held.device, charge.device, budget->limit.device, error))
    return FALSE;
  budget->held.host += charge.host;
  budget->held.device += charge.device;
  budget->peak.host = MAX(budget->peak.host, budget->held.host);
  budget->peak.device = MAX(budget->peak.device, budget->held.device);
  return TRUE;
}

void budget_return(Budget *budget, Charge charge) {
  budget->held.host -= charge.host;
  budget->held.device -= charge.device;
}
