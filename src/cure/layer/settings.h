/* What the environment asks of the layer. It is read once, before the first call. */
#pragma once

#include "cure/lists.h"

extern CureSettings settings;

/* A name or number that it does not know is a line on standard error, and turns every cure off. */
void settings_read(void);
