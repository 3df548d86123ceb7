#include "match/probes.h"

#include "support/error.h"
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

gsize probes_narrow_offset(Shape shape) {
  return shape.type == ELEMENT_BITS ? 0 : round_up(shape.dimension, SLAB_LANES) * sizeof(float);
}

gsize probes_stride(Shape shape) {
  return shape.type == ELEMENT_BITS ? round_up(shape.record_bytes, BIT_SLAB_BYTES)
                                    : probes_narrow_offset(shape) + round_up(shape.dimension, 32) * sizeof(guint16);
}

gsize probes_bytes_each(Shape shape) {
  return probes_stride(shape) + sizeof(gint64) + sizeof(gboolean);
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
  double exact = 0;
  for (gsize i = 0; i < count; i++) {
    lanes[i % SLAB_LANES] += values[i] * values[i];
    exact += (double)values[i] * values[i];
  }
  for (gsize half = SLAB_LANES / 2; half > 0; half /= 2) {
    for (gsize i = 0; i < half; i++)
      lanes[i] += lanes[i + half];
  }
  return integer_sums ? (gint64)MIN(exact, G_MAXINT32) << 32 | bits_of((float)exact) : bits_of(lanes[0]);
}

static void round_to_bfloat16(const float *values, gsize count, guint16 *into) {
  for (gsize i = 0; i < count; i++)
    into[i] = (guint16)((bits_of(values[i]) + 0x8000) >> 16);
}

static void pack_numbers(const Loader *loader, guint32 index, const guint8 *row) {
  Probes *probes = loader->probes;
  const Scoring *scoring = loader->scoring;
  gsize dimension = scoring->shape.dimension;
  float *values = (float *)(probes->packed + index * probes->stride);
  elements_to_floats(scoring->probe_type, row, values, dimension);
  gint64 weight = weigh_numbers(values, dimension, scoring->integer_sums);
  /* A cosine divides by the norm, so that must not overflow either. */
  probes->unscorable[index] = scoring->metric->needs_roots && weight == bits_of(INFINITY);
  for (gsize i = 0; i < dimension; i++)
    probes->unscorable[index] |= !isfinite(values[i]);
  if (probes->unscorable[index])
    memset(values, 0, probes->stride);

  probes->weights[index] = probes->unscorable[index] ? 0 : weight;
  void *narrow = (guint8 *)values + probes_narrow_offset(scoring->shape);
  if (scoring_has_exact_products(scoring))
    memcpy(narrow, row, dimension);
  else
    round_to_bfloat16(values, dimension, narrow);
  for (gsize i = 0; i < dimension && scoring->integer_sums; i++)
    memcpy(&values[i], &(gint32){(gint32)values[i]}, sizeof(gint32));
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
    if (loader->scoring->shape.type != ELEMENT_BITS) {
      pack_numbers(loader, index, row);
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
  *probes = (Probes){.serial = ++runs, .first = first, .count = count, .stride = probes_stride(scoring->shape)};
  probes->packed = g_try_malloc0_n(count, probes->stride);
  probes->weights = g_try_new(gint64, count);
  probes->unscorable = g_try_new0(gboolean, count);
  if (!probes->packed || !probes->weights || !probes->unscorable) {
    error_set(error, RIFFLE_ERROR_MEMORY, "there is no host memory for %u probes at once; lower --host-memory", count);
    return NULL;
  }
  Loader loader = {probes, scoring, feed};
  if (!parallel_for(count, divide_up(256 * KIB, probes->stride), load_piece, &loader, error))
    return NULL;
  for (guint32 i = 0; i < count; i++)
    probes->unscorable_count += probes->unscorable[i];
  return g_steal_pointer(&probes);
}

void probes_free(Probes *probes) {
  g_free(probes->packed);
  g_free(probes->weights);
  g_free(probes->unscorable);
  g_free(probes);
}
