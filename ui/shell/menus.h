/* The parts of the Open menu that are not fixed. */
#pragma once

#include "model/settings.h"

#include <gio/gio.h>

/* Items of "tracer.example", under the name of their card. */
void menu_fill_examples(GMenu *menu);
/* Replaces the items with those of "win.open-recent". */
void menu_fill_recent(GMenu *menu, Settings *settings);
