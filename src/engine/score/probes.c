#include "engine/score/probes.h"

#include "support/error.h"
#include "support/huge-pages.h"
#include "support/parallel.h"
#include "support/units.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
  Probes *probes;
  const Scoring *scoring;
  const Feed *feed;
} Loader;

static gsize narrow_offset(Shape shape, gsize element_bytes) {
  return shape.type == ELEMENT_BITS ? 0 : round_up(shape.dimension, SLAB_LANES) * element_bytes;
}

static gsize stride_of(Shape shape, gsize element_bytes) {
  if (shape.type == ELEMENT_BITS)
    return round_up(shape.record_bytes, BIT_SLAB_BYTES);
  return narrow_offset(shape, element_bytes) + round_up(shape.dimension, 32) * sizeof(guint16);
}

static gsize widened_bytes(const Scoring *scoring) {
  return scoring_is_float64(scoring) ? sizeof(double) : sizeof(float);
}

gsize probes_narrow_offset(const Scoring *scoring) {
  return narrow_offset(scoring->shape, widened_bytes(scoring));
}

gsize probes_stride(const Scoring *scoring) {
  return stride_of(scoring->shape, widened_bytes(scoring));
}

gsize probes_widest_stride(Shape shape) {
  return stride_of(shape, sizeof(double));
}

gsize probes_bytes_each(const Scoring *scoring) {
  return probes_stride(scoring) + sizeof(gint64) + sizeof(gboolean);
}

static gint64 count_bits(const guint64 *words, gsize count) {
  gint64 bits = 0;
  for (gsize i = 0; i < count; i++)
    bits += __builtin_popcountll(words[i]);
  return bits;
}

static guint32 bits_of(float value) {
  guint32 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* Summed in the kernels' order of operations, so that a vector's cosine with itself is exactly 1. */
static gint64 weigh_numbers(const float *values, gsize count, gboolean integer_sums) {
  float lanes[SLAB_LANES] = {0};
  double exact_lanes[SLAB_LANES] = {0}, exact = 0;
  for (const float *slab = values; slab < values + count; slab += SLAB_LANES) {
    for (gsize i = 0; i < SLAB_LANES; i++)
      lanes[i] += slab[i] * slab[i];
    for (gsize i = 0; i < SLAB_LANES && integer_sums; i++)
      exact_lanes[i] += (double)slab[i] * slab[i];
  }
  for (gsize i = 0; i < SLAB_LANES; i++)
    exact += exact_lanes[i];
  for (gsize half = SLAB_LANES / 2; half > 0; half /= 2) {
    for (gsize i = 0; i < half; i++)
      lanes[i] += lanes[i + half];
  }
  return integer_sums ? (gint64)MIN(exact, G_MAXINT32) << 32 | bits_of((float)exact) : bits_of(lanes[0]);
}

static guint16 bfloat16_of(float value) {
  return (guint16)((bits_of(value) + 0x8000) >> 16);
}

/* These three go slab by slab into the padding, which lets the compiler use vector instructions. */

static gboolean are_finite(const float *values, gsize count) {
  guint32 unfinite = 0;
  for (const float *slab = values; slab < values + count; slab += SLAB_LANES) {
    for (gsize i = 0; i < SLAB_LANES; i++)
      unfinite |= (bits_of(slab[i]) & bits_of(INFINITY)) == bits_of(INFINITY);
  }
  return !unfinite;
}

static void narrow_slabs(const float *restrict values, gsize count, guint16 *restrict narrow) {
  for (gsize first = 0; first < count; first += SLAB_LANES) {
    for (gsize i = 0; i < SLAB_LANES; i++)
      narrow[first + i] = bfloat16_of(values[first + i]);
  }
}

static void turn_to_integers(float *values, gsize count) {
  for (float *slab = values; slab < values + count; slab += SLAB_LANES) {
    gint32 integers[SLAB_LANES];
    for (gsize i = 0; i < SLAB_LANES; i++)
      integers[i] = (gint32)slab[i];
    memcpy(slab, integers, sizeof integers);
  }
}

static void pack_doubles(const Loader *loader, guint32 index, const guint8 *row) {
  Probes *probes = loader->probes;
  const Scoring *scoring = loader->scoring;
  gsize dimension = scoring->shape.dimension;
  double *values = (double *)(probes->packed + index * probes->stride);
  elements_to_doubles(scoring->probe_type, row, values, dimension);
  for (gsize i = 0; i < dimension; i++)
    probes->unscorable[index] |= !isfinite(values[i]);
  if (probes->unscorable[index])
    memset(values, 0, probes->stride);

  double weight = pair_sums_of(values, values, dimension).probe_squares;
  memcpy(&probes->weights[index], &weight, sizeof weight);
  guint16 *narrow = (guint16 *)((guint8 *)values + probes_narrow_offset(scoring));
  for (gsize i = 0; i < dimension; i++)
    narrow[i] = bfloat16_of((float)values[i]);
}

static void pack_numbers(const Loader *loader, guint32 index, const guint8 *row) {
  Probes *probes = loader->probes;
  const Scoring *scoring = loader->scoring;
  gsize dimension = scoring->shape.dimension;
  float *values = (float *)(probes->packed + index * probes->stride);
  elements_to_floats(scoring->probe_type, row, values, dimension);
  probes->unscorable[index] = !are_finite(values, dimension);
  if (probes->unscorable[index])
    memset(values, 0, probes->stride);

  probes->weights[index] = weigh_numbers(values, dimension, scoring->integer_sums);
  guint16 *narrow = (guint16 *)((guint8 *)values + probes_narrow_offset(scoring));
  if (scoring_has_exact_products(scoring))
    memcpy(narrow, row, dimension);
  else
    narrow_slabs(values, dimension, narrow);
  if (scoring->integer_sums)
    turn_to_integers(values, dimension);
}

static void pack_masked(const guint8 *row, gsize code_bytes, guint8 *slabs) {
  const gsize piece = BIT_SLAB_BYTES / 2;
  for (gsize done = 0; done < code_bytes; done += piece) {
    memcpy(slabs + 2 * done, row + done, MIN(piece, code_bytes - done));
    memcpy(slabs + 2 * done + piece, row + code_bytes + done, MIN(piece, code_bytes - done));
  }
}

static gboolean load_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  const Loader *loader = data;
  Probes *probes = loader->probes;
  gsize row_bytes = loader->feed->record_bytes;
  g_autofree guint8 *rows = g_malloc(count * row_bytes);
  if (!feed_read(loader->feed, probes->first + first, count, rows, error))
    return FALSE;
  for (guint32 index = (guint32)first; index < first + count; index++) {
    const guint8 *row = rows + (index - first) * row_bytes;
    if (scoring_is_float64(loader->scoring)) {
      pack_doubles(loader, index, row);
    } else if (loader->scoring->shape.type != ELEMENT_BITS) {
      pack_numbers(loader, index, row);
    } else if (loader->scoring->shape.is_masked) {
      pack_masked(row, row_bytes / 2, probes->packed + index * probes->stride);
      probes->weights[index] = 0;
    } else {
      const guint64 *words = memcpy(probes->packed + index * probes->stride, row, row_bytes);
      probes->weights[index] = count_bits(words, probes->stride / sizeof *words);
    }
  }
  return TRUE;
}

Probes *probes_load(const Scoring *scoring, const Feed *feed, guint64 first, guint32 count, GError **error) {
  static _Atomic guint64 runs;
  g_autoptr(Probes) probes = g_new(Probes, 1);
  *probes = (Probes){.serial = ++runs, .first = first, .count = count, .stride = probes_stride(scoring)};
  probes->packed = g_try_malloc0_n(count, probes->stride);
  probes->weights = g_try_new(gint64, count);
  probes->unscorable = g_try_new0(gboolean, count);
  if (!probes->packed || !probes->weights || !probes->unscorable) {
    error_set(error, RIFFLE_ERROR_MEMORY, "there is no host memory for %u probes at once; lower --host-memory", count);
    return NULL;
  }
  huge_pages_populate(probes->packed, count * probes->stride);
  Loader loader = {probes, scoring, feed};
  if (!parallel_for(count, divide_up(256 * KIB, probes->stride), load_piece, &loader, error))
    return NULL;
  for (guint32 i = 0; i < count; i++)
    probes->unscorable_count += probes->unscorable[i];
  return g_steal_pointer(&probes);
}

void probes_copy_rounded(const Probes *probes, guint32 index, gsize dimension, float *into) {
  const double *values = (const double *)(probes->packed + index * probes->stride);
  for (gsize i = 0; i < round_up(dimension, FLOAT64_LANES); i++)
    into[i] = (float)values[i];
}

gint64 probes_get_rounded_weight(const Probes *probes, guint32 index) {
  double weight = 0;
  memcpy(&weight, &probes->weights[index], sizeof weight);
  return bits_of((float)weight);
}

void probes_free(Probes *probes) {
  g_free(probes->packed);
  g_free(probes->weights);
  g_free(probes->unscorable);
  g_free(probes->roles);
  g_free(probes);
}
