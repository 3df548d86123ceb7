/* How much of a trace the window keeps, and how it says what it dropped. */
#pragma once

#include "timeline/timeline.h"

/* The most records of a trace, and the most events of its timeline. */
guint history_get_capacity(void);
/* For tests, before they open a window. */
void history_set_capacity(guint records);

/* NULL where nothing was dropped. */
char *history_dup_loss(Trace *trace, const Timeline *timeline);
