/* The kernels that a variant makes for a metric and a shape.
 *
 * The direct program is one kernel, which scores pairs and passes its candidates to the host. The bulk program is for
 * many probes. It can select on the device, and its scan may be a filter that needs records and probes prepared. */
#pragma once

#include "device/kernel.h"
#include "engine/scan/variant.h"

/* A kernel that the tiling does not need is NULL. */
typedef struct {
  Tiling tiling;
  Kernel *scan, *select, *score;
  Kernel *find_centre, *narrow_records, *narrow_probes, *pack_probes, *pack_limits;
} BulkProgram;

typedef struct {
  const Variant *variant;
  Scoring scoring;
  Tiling tiling;
  Kernel *kernel;
  BulkProgram bulk;       /* all zeros where there is none */
  gboolean host_rescores; /* the device lacks doubles, so candidates may come without their keys */
} ScanProgram;

/* Builds the direct program. */
gboolean scan_program_build(ScanProgram *program, Device *device, const Variant *variant, const Scoring *scoring,
                            GError **error);
/* Builds the bulk program too, if the device can run it and it pays for so many probes. */
gboolean scan_program_add_bulk(ScanProgram *program, Device *device, guint64 probes, GError **error);
