/* The window: a header bar, whose button and menus act on the page in front, over a stack of pages. */
#pragma once

#include "page/page.h"
#include "shell/launch.h"

G_DECLARE_FINAL_TYPE(Workbench, workbench, RIFFLE, WORKBENCH, AdwApplicationWindow)

/* `session` must outlive the window. */
GtkWindow *workbench_open(GtkApplication *application, Session *session, const StartupRequest *launch);
Page *workbench_get_page(Workbench *self, const char *title);
/* Closes the window with no question, as a signal must. An unsaved recording goes to a file under Recent. */
void workbench_close_now(Workbench *self);
