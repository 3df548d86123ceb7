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

/* Builds the direct program. Only the portable variant takes another arithmetic than the usual one. */
gboolean scan_program_build(ScanProgram *program, Device *device, const Variant *variant, Arithmetic arithmetic,
                            const Scoring *scoring, GError **error);
/* Builds the bulk program too, if the device can run it and it pays for so many probes. */
gboolean scan_program_add_bulk(ScanProgram *program, Device *device, guint64 probes, GError **error);

/* These say what would be compiled, and need no open device. The files are those of kernels/, in order. */
Tiling scan_program_tile_bulk(const ScanProgram *program, const DeviceInfo *device);
GStrv scan_program_dup_files(const Scoring *scoring, const Tiling *tiling);
char *scan_program_dup_options(const DeviceInfo *device, const Scoring *scoring, const Tiling *tiling);
