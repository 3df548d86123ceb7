/* A run of probes, laid out as the kernels read them. */
#pragma once

#include "match/metric.h"
#include "transfer/feed.h"

typedef struct {
  guint64 serial; /* tells one run from another */
  guint64 first;
  guint32 count;
  gsize stride;
  guint8 *packed;
  gint64 *weights;
  gboolean *unscorable; /* it holds NaN or infinity, or its cosine needs a norm that overflows; packed as zeros */
  guint32 unscorable_count;
} Probes;

/* A probe of numbers is widened to 32 bits, and followed by a narrow copy for tensor cores: bytes, or bfloat16. */
gsize probes_stride(Shape shape);
gsize probes_narrow_offset(Shape shape);
/* The host memory that one probe takes. */
gsize probes_bytes_each(Shape shape);

Probes *probes_load(const Scoring *scoring, const Feed *feed, guint64 first, guint32 count, GError **error);
void probes_free(Probes *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probes, probes_free)
