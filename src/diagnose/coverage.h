/* Which calls the cures of `riffle cure` would act on, as far as a trace tells. */
#pragma once

#include "cure/cures.h"
#include "diagnose/operation.h"

/* The first question takes one pass over the table. No cure acts on a run of Riffle's own. */
gboolean cure_acts_on(CureId cure, OperationTable *table, const Operation *operation);
