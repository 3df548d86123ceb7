#pragma once

#include "engine/search-setup.h"
#include "simcard.h"

static inline void assert_card_is_clean(void) {
  g_autofree char *violations = simcard_dup_violations();
  g_autofree char *live = simcard_dup_live();
  g_assert_cmpstr(violations, ==, "");
  g_assert_cmpstr(live, ==, "");
}
