/* A run of probes, laid out as the kernels read them. */
#pragma once

#include "engine/score/metric.h"
#include "transfer/feed.h"

/* Where a probe comes from, and where its matches go. */
typedef struct {
  guint64 row;
  guint32 list, rotation;
} ProbeRole;

typedef struct {
  guint64 serial; /* tells one run from another */
  guint64 first;
  guint32 count;
  gsize stride;
  guint8 *packed;
  gint64 *weights;
  gboolean *unscorable; /* it holds NaN or infinity; packed as zeros */
  guint32 unscorable_count;
  ProbeRole *roles; /* in the order of their lists; NULL where probe i is the row `first + i`, and has list i */
} Probes;

/* A probe with a mask is in the slabs of kernels/type-masked.cl. A probe of numbers is widened to 32 bits, or to 64 for
 * float64 scores, and followed by a narrow copy for tensor cores: bytes, or bfloat16. */
gsize probes_stride(const Scoring *scoring);
gsize probes_narrow_offset(const Scoring *scoring);
/* The largest stride that probes of any type have beside such records. */
gsize probes_widest_stride(Shape shape);
/* The host memory that one probe takes. */
gsize probes_bytes_each(const Scoring *scoring);

Probes *probes_load(const Scoring *scoring, const Feed *feed, guint64 first, guint32 count, GError **error);
/* For a device that can only estimate float64 scores: a probe and its weight, rounded to float32. */
void probes_copy_rounded(const Probes *probes, guint32 index, gsize dimension, float *into);
gint64 probes_get_rounded_weight(const Probes *probes, guint32 index);
void probes_free(Probes *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probes, probes_free)
