/* The device that the benchmarks' tests run on. */
#pragma once

#include "bench/bench.h"

/* As `harness_init`, with a cache of link rates that starts empty. Without `simulated`, the device is PoCL's. */
void cards_init(int *argc, char ***argv, gboolean simulated);
/* NULL settings are for PoCL. */
DeviceInfo cards_get(const char *settings);
/* No rule was broken, and everything was released. */
void assert_card_is_clean(void);

/* Must succeed. */
BenchReport *cards_run(const char *settings, BenchSpec spec);
/* Every figure is sound, and every mode of the engine's tables that the device has was measured. */
void assert_report_is_whole(const BenchReport *report, const DeviceInfo *device);
/* Checks that one of the lines holds `part`. */
void assert_some_line_contains(const GPtrArray *lines, const char *part);
