/* Counts what each cure does, for the launcher. Any thread may count, with or without a lock. */
#pragma once

#include "cure/cures.h"

/* Makes this process's file, where the environment names a folder. A forked child goes on in its parent's. */
void tally_start(void);
void tally_count(CureId cure, guint64 bytes);
void tally_aside(CureId cure, AsideReason reason);
