/* Sets the layer up. */
#include "cure/layer/cure.h"

static gboolean is_wanted(void) {
  return TRUE;
}

static void install(cl_icd_dispatch *table) {
  settings_read();
  tally_start();
}

const LayerKind this_layer = {.name = "riffle-cure", .is_wanted = is_wanted, .install = install};
