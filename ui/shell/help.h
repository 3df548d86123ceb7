#pragma once

#include "widgets/notices.h"

/* Hands the window's page of the manual to the desktop's program for Markdown. A failure goes to `notices`. */
void help_open(GtkWindow *window, Notices *notices);
