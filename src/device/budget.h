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
/* The least `memory.max` of a group, such as "/jobs/7", and of those above it; else G_MAXUINT64. */
guint64 control_group_limit(const char *root, const char *group);
/* What `ulimit -v` allows, or G_MAXUINT64, and how much of that is not yet mapped. */
guint64 address_space_limit(void);
guint64 address_space_left(void);

/* How much Riffle may take of a card with `bytes` free. The driver needs the rest for itself. */
guint64 budget_share_of_card(guint64 bytes);

/* Fails, and changes nothing, where a limit would be passed. */
gboolean budget_take(Budget *budget, Charge charge, GError **error);
void budget_return(Budget *budget, Charge charge);
