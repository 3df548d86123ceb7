/* Asks the driver beneath a layer who it is. */
#pragma once

#include "layer/entry.h"
#include "support/quirks.h"

/* A query that fails counts as empty text. */
Quirks driver_ask_quirks(cl_device_id device);
