/* The window: a header bar over a stack of pages, which share one engine thread. */
#pragma once

#include "launch.h"
#include "model/engine-thread.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Workbench, workbench, RIFFLE, WORKBENCH, AdwApplicationWindow)

/* The application that a window needs, with its style and shortcuts. */
GtkApplication *workbench_application_new(void);
/* `engine` must outlive the window. */
GtkWindow *workbench_open(GtkApplication *application, EngineThread *engine, const Launch *launch);
