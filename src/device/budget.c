#include "device/budget.h"

#include "support/error.h"
#include "support/units.h"

#include <sys/resource.h>
#include <unistd.h>

guint64 host_memory_bytes(void) {
  guint64 bytes = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
  struct rlimit address_space;
  if (getrlimit(RLIMIT_AS, &address_space) == 0)
    bytes = MIN(bytes, address_space.rlim_cur);
  g_autofree char *text = NULL;
  guint64 group_limit = 0;
  if (g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL) &&
      g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, G_MAXUINT64, &group_limit, NULL))
    bytes = MIN(bytes, group_limit);
  return bytes;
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
