/* What the host and the scan kernels exchange. The layouts are those of kernels/emit.cl. */
#pragma once

#include <glib.h>

/* Kernels take a record in slabs: so many bytes of bits, or so many numbers. */
#define BIT_SLAB_BYTES 32
#define SLAB_LANES 16
#define FLOAT64_LANES 8

/* A score turned so that the lowest is best. */
typedef gint64 Key;

#define KEY_NOTHING G_MININT64 /* as a limit, passes no record */
#define KEY_ANYTHING G_MAXINT64
/* A device that lacks doubles gives these in place of a key, for the host to score the pair. */
#define KEY_DOUBTFUL (G_MININT64 + 1)
#define KEY_TINY (G_MININT64 + 2) /* the pair's float32 sum was below MIN_SAFE_SUM */
/* A candidate with this key says that the device could not select for its probe, which must be searched again. */
#define KEY_UNPROVEN G_MININT64
#define MIN_SAFE_SUM 0x1p-100

typedef struct {
  Key limit;
  gint64 weight;
} ProbeLimit;

/* Numbered from the start of its scan. */
typedef struct {
  Key key;
  guint32 record, probe;
} Candidate;

typedef struct {
  guint32 candidates, unscored, unproven, survivors;
} CandidateHeader;
