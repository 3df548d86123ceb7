/* Finds the run: the part of a trace that a diagnosis judges. */
#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/wall/gaps.h"

/* Sets `is_rebuild`. */
void run_mark_rebuilds(OperationTable *table);
/* The spans of the searches of Riffle's own run. For another program they reach from the first command to the last,
 * less first builds and the pause before the work. A range in `options` takes their place. */
GArray *run_dup_spans(const OperationTable *table, const GArray *gaps, const DiagnosisOptions *options);
/* The spans in which kernels were built as part of the set-up. */
GArray *run_dup_first_builds(const OperationTable *table);

/* Drivers for processors compile a kernel at its first launch. */
static inline gboolean may_compile(const OperationTable *table, const Operation *operation) {
  return operation->first_launch && device_of(table, operation)->shares_host_memory;
}
