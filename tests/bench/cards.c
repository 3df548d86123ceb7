#include "cards.h"

#include "harness.h"
#include "simcard.h"

#include <glib/gstdio.h>

void cards_init(int *argc, char ***argv, gboolean simulated) {
  harness_init(argc, argv);
  /* PoCL's own cache stays where it was, so that kernels are compiled only once. */
  const char *usual = g_getenv("XDG_CACHE_HOME");
  g_autofree char *compiled = g_build_filename(usual ? usual : g_get_tmp_dir(), "pocl", "kcache", NULL);
  g_autofree char *scratch = g_get_current_dir();
  g_setenv("POCL_CACHE_DIR", compiled, FALSE);
  g_setenv("XDG_CACHE_HOME", scratch, TRUE);
  if (simulated)
    simcard_install();
}

DeviceInfo cards_get(const char *settings) {
  if (settings)
    simcard_configure(settings);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) devices = devices_list(&error);
  g_assert_no_error(error);
  const DeviceInfo *device = devices_select(devices, settings ? "Simulated" : "cpu", &error);
  g_assert_no_error(error);
  return *device;
}

void assert_card_is_clean(void) {
  g_autofree char *violations = simcard_dup_violations();
  g_autofree char *live = simcard_dup_live();
  g_assert_cmpstr(violations, ==, "");
  g_assert_cmpstr(live, ==, "");
}
