/* For calls that are too many and too quick to record, unless they fail. */
#pragma once

#include "capture/layer/layer.h"

/* Logs a call that has just failed, as an instant, and passes any status on. */
cl_int note_failure(const char *name, cl_int status);
/* The same for a query. Programs learn what a driver offers by asking, so a refusal of the question is no failure. */
cl_int note_failed_query(const char *name, cl_int status);
