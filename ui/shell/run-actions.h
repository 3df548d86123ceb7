/* The actions of the group "runs", which carry a kept run to the page that shows it. */
#pragma once

#include "shell/workbench.h"

/* Call it once the window has its pages. */
void run_actions_install(Workbench *window);
