/* The members of "args" in each event of a trace file. docs/formats.md lists them, and import/ reads them back. */
#pragma once

#include "trace/store.h"

/* Of a call, a command, work or a phase. A call's indices of the side tables are left to the writer. */
void arguments_add_event(GString *json, const TraceRecord *record);
void arguments_add_device(GString *json, const TraceRecord *device);
void arguments_add_stack(GString *json, const Stack *stack);
void arguments_add_launch(GString *json, const KernelLaunch *launch);
void arguments_add_log(GString *json, const char *log);

/* The facts that a file's first event holds, and those of its last. */
void arguments_add_first_facts(GString *json, const TraceFacts *facts);
void arguments_add_last_facts(GString *json, const TraceFacts *facts);
