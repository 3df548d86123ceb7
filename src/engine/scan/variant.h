/* The table of scan kernels, and the program that one makes for a metric and a shape. */
#pragma once

#include "device/kernel.h"
#include "engine/score/metric.h"

/* How a variant cuts up a scan. */
typedef struct {
  const char *files[2];
  guint group_size, group_records;
  guint group_probes; /* the most; 0 for any number */
  guint rows, tile, stack;
  gboolean held;
} Tiling;

typedef struct {
  Choice choice;
  const char *(*why_lacking)(const DeviceInfo *device);
  /* Returns NULL, or why it cannot take this scoring. */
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
