/* How much memory Riffle holds, and may hold. */
#pragma once

#include "device/info.h"

typedef struct {
  guint64 host, device;
} Charge;

typedef struct {
  Charge limit, held, peak;
} Budget;

/* The machine's memory, or less where a control group or `ulimit -v` says so. */
guint64 host_memory_bytes(void);

/* Fails, and changes nothing, where a limit would be passed. */
gboolean budget_take(Budget *budget, Charge charge, GError **error);
void budget_return(Budget *budget, Charge charge);
