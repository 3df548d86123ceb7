/* Each suite adds its results and its plain answer to the meter's report. */
#pragma once

#include "bench/meter.h"

gboolean suite_link(Meter *meter, GError **error);
gboolean suite_readback(Meter *meter, GError **error);
gboolean suite_updates(Meter *meter, GError **error);
gboolean suite_memory(Meter *meter, GError **error);
gboolean suite_match(Meter *meter, GError **error);
