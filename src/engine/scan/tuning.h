/* Finds the fastest arithmetic of the portable variant by timing each on the device, and keeps the answer. */
#pragma once

#include "engine/scan/scanner.h"

const char *arithmetic_name(Arithmetic arithmetic);
/* The one that RIFFLE_ARITHMETIC names, which lets tests and benchmarks try each on any device. Returns FALSE where the
 * variable names none that suits. */
gboolean tuning_get_forced(const DeviceInfo *device, const Scoring *scoring, Arithmetic *arithmetic);
/* FALSE where a tuned variant takes the scoring, on NVIDIA's cards, which the usual arithmetic was made for, and where
 * no other arithmetic suits. */
gboolean tuning_has_choice(const DeviceInfo *device, const Scoring *scoring);
/* Returns FALSE where the cache has no answer for this device, driver and scoring. */
gboolean tuning_load(const DeviceInfo *device, const Scoring *scoring, Arithmetic *arithmetic);
/* Times the direct program with each arithmetic that builds and passes its self-test, and caches the fastest. After a
 * failure, the scanner must be reset. */
gboolean tuning_run(Scanner *scanner, const Scoring *scoring, Arithmetic *fastest, GError **error);
