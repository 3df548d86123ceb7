#pragma once

#include <adwaita.h>

/* The application that a window needs, with its style and shortcuts. */
GtkApplication *application_new(void);
