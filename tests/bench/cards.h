/* The device that the benchmarks' tests run on. */
#pragma once

#include "bench/bench.h"

/* As `harness_init`, with a cache of link rates that starts empty. Without `simulated`, the device is PoCL's. */
void cards_init(int *argc, char ***argv, gboolean simulated);
/* NULL settings are for PoCL. */
DeviceInfo cards_get(const char *settings);
/* No rule was broken, and everything was released. */
void assert_card_is_clean(void);
