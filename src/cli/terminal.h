/* The progress bar on standard error, and the lines that must not collide with it. */
#pragma once

#include "support/progress.h"

#define ERASE_LINE "\r\033[K"

/* Does nothing unless standard error is a terminal. */
void terminal_draw_progress(Progress *progress);
/* Erases the bar, and draws no more. */
void terminal_end_progress(void);
