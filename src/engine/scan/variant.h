/* The table of scan kernels, and the program that one makes for a metric and a shape. */
#pragma once

#include "device/kernel.h"
#include "engine/score/metric.h"

/* How a variant cuts up a scan. */
typedef struct {
  const char *files[2];            /* in kernels/; the second may be NULL */
  guint group_size, group_records; /* a work-group's work-items, and the most records that it takes */
  guint group_probes;              /* the most that it takes; 0 for any number */
  guint probe_tile;                /* filtered probes are shared out in multiples of this; 0 for the usual */
  guint slice_records;             /* those of a group's records that stay in a processor's cache; else 0 */
  guint fewest_filtered;           /* with fewer probes, a group does without the processor's filter; 0 for none */
  guint rows, tile;                /* the records and the probes that the exact scorer takes at once */
  guint stack;                     /* the tiles of 16 records that a warp takes on tensor cores; else 0 */
  gboolean held;                   /* records stay in registers while the probes pass through local memory */
} Tiling;

typedef struct {
  Choice choice;
  /* Returns NULL, or why the device cannot run it. The function is NULL where any device can. */
  const char *(*why_lacking)(const DeviceInfo *device);
  /* Fills in `tiling` and returns NULL, or returns why it cannot take this scoring. */
  const char *(*tile)(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling);
} Variant;

/* Rows of Variant: `auto`, then `portable`, then the tuned ones. */
extern const Choices variant_choices;

const char *variant_why_lacking(const void *variant, const DeviceInfo *device);
gboolean variant_is_auto(const Variant *variant);
const Variant *variant_get_portable(void);
/* The fastest that runs here. */
const Variant *variant_pick(const DeviceInfo *device, const Scoring *scoring);

typedef struct {
  const Variant *variant;
  Scoring scoring;
  Tiling tiling;
  Kernel *kernel;
  gboolean host_rescores; /* the device lacks doubles, so candidates may come without their keys */
} ScanProgram;

gboolean scan_program_build(ScanProgram *program, Device *device, const Variant *variant, const Scoring *scoring,
                            GError **error);
