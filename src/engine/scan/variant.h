/* The table of scan kernels, and how each cuts up a scan. */
#pragma once

#include "device/info.h"
#include "engine/score/metric.h"

/* The ways in which the portable variant can count bits and multiply bytes. All give the same results. */
typedef enum {
  ARITHMETIC_USUAL,
  ARITHMETIC_POPCOUNTS,
  ARITHMETIC_MUL24,
  ARITHMETIC_DOT_PRODUCTS,
  ARITHMETIC_COUNT
} Arithmetic;

/* How a variant cuts up a scan. */
typedef struct {
  const char *files[4];            /* in kernels/; the later ones may be NULL */
  guint group_size, group_records; /* a work-group's work-items, and the most records that it takes */
  guint group_probes;              /* the most that it takes; 0 for any number */
  guint probe_tile;                /* filtered probes are shared out in multiples of this; 0 for the usual */
  guint slice_records;             /* those of a group's records that stay in a processor's cache; else 0 */
  guint fewest_filtered;           /* with fewer probes, a group does without the processor's filter; 0 for none */
  guint rows, tile;                /* the records and the probes that the exact scorer takes at once */
  guint stack;                     /* the tiles of 16 records that a warp takes on tensor cores; else 0 */
  gboolean held;                   /* records stay in registers while the probes pass through local memory */
  Arithmetic arithmetic;

  /* These are for a bulk program. */
  gboolean is_bulk;
  guint select_size;     /* the work-items of a group, in every kernel but the scan */
  guint fewest_probes;   /* with fewer, the direct program is faster */
  gboolean filters;      /* the scan only lists survivors, which another kernel scores */
  gboolean narrows;      /* it reads copies of the vectors in float16 */
  gboolean packs;        /* it reads the probes as tiles for tensor cores */
  gboolean packs_limits; /* it reads their limits in a form of its own too */
  guint most_unfiltered; /* so few records are all scored, with no filter or sample before them */
  guint narrow_bytes;    /* of a record or probe as the filter takes it, with padding */
} Tiling;

typedef struct {
  Choice choice;
  /* Returns NULL, or why the device cannot run it. The function is NULL where any device can. */
  const char *(*why_lacking)(const DeviceInfo *device);
  /* Fills in `tiling` and returns NULL, or returns why it cannot take this scoring. */
  const char *(*tile)(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling);
  /* The same for the bulk program, of a scoring that `tile` takes. The function is NULL where there is none. */
  void (*tile_bulk)(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling);
} Variant;

/* Rows of Variant: `auto`, then `portable`, then the tuned ones. */
extern const Choices variant_choices;

const char *variant_why_lacking(const void *variant, const DeviceInfo *device);
gboolean variant_is_auto(const Variant *variant);
const Variant *variant_get_portable(void);
/* The fastest that runs here, of those that are slower than `after`, or of all if that is NULL. */
const Variant *variant_pick(const DeviceInfo *device, const Scoring *scoring, const Variant *after);

/* Whether the device can use it for this scoring. The usual one always suits. */
gboolean arithmetic_suits(Arithmetic arithmetic, const DeviceInfo *device, const Scoring *scoring);
/* Makes a tiling of the portable variant use an arithmetic that suits, where its scan has a use for it. */
void tiling_set_arithmetic(Tiling *tiling, Arithmetic arithmetic);
