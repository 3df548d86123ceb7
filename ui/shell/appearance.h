/* The window's size, and whether it is light or dark, from one session to the next. */
#pragma once

#include "model/settings.h"

#include <adwaita.h>

/* Also gives the window its action "win.style": "system", "light" or "dark". */
void appearance_restore(GtkWindow *window, Settings *settings);
void appearance_remember(GtkWindow *window, Settings *settings);
