/* Finds the functions, files and lines of an address in a module's DWARF. */
#pragma once

#include "trace/side-tables.h"

#include <elfutils/libdw.h>

typedef struct DebugInfo DebugInfo;

/* `dwarf` must outlive it. */
DebugInfo *debug_info_new(Dwarf *dwarf);
void debug_info_free(DebugInfo *info);

/* Appends a StackFrame for each function that is inlined at the address, innermost first, and one for the function
 * that holds them. It sets only `function`, which may be mangled, `file` and `line`. Where the information is missing
 * or does not hold together, it leaves those out, or appends nothing. */
void debug_info_describe(DebugInfo *info, guint64 address, GArray *frames);
