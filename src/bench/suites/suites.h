/* Each suite adds its results and its plain answer to the runner's report. */
#pragma once

#include "bench/runner.h"

gboolean suite_link(BenchRunner *runner, GError **error);
gboolean suite_readback(BenchRunner *runner, GError **error);
gboolean suite_updates(BenchRunner *runner, GError **error);
gboolean suite_memory(BenchRunner *runner, GError **error);
gboolean suite_match(BenchRunner *runner, GError **error);
