#include "engine/reference.h"

#include "api/options.h"

#include <math.h>
#include <string.h>

typedef enum {
  HAMMING,
  TANIMOTO,
  L2,
  DOT,
  COSINE,
} ReferenceMetric;

typedef struct {
  double score, error; /* NAN where it matches nothing */
  gint64 record;
} Scored;

typedef struct {
  ReferenceMetric metric;
  int direction;
  guint64 k;
  double threshold;
  gboolean is_exact, pairs_once;
  double tolerance; /* of a float score, as a share of its terms' magnitudes */
} Ask;

static void fill_element(ElementType type, guint8 *into, GRand *random) {
  if (type == ELEMENT_FLOAT64) {
    memcpy(into, &(double){g_rand_double_range(random, -4, 4)}, sizeof(double));
  } else if (type == ELEMENT_FLOAT32) {
    memcpy(into, &(float){(float)g_rand_double_range(random, -4, 4)}, sizeof(float));
  } else if (type == ELEMENT_FLOAT16) {
    guint32 bits = g_rand_int(random);
    memcpy(into, &(guint16){(guint16)((bits & 0x8fff) | 0x3000)}, sizeof(guint16));
  } else {
    *into = (guint8)g_rand_int(random);
  }
}

ReferenceTable *table_new_random(Shape shape, guint64 count, guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  gsize bytes = count * shape.record_bytes;
  ReferenceTable *table = g_new(ReferenceTable, 1);
  *table = (ReferenceTable){shape, count, g_malloc(bytes + 1)};
  for (gsize i = 0; i < bytes; i += MAX(element_get(shape.type)->bits / 8, 1))
    fill_element(shape.type, table->bytes + i, random);
  for (guint64 row = 0; row < count && shape.type == ELEMENT_BITS && shape.dimension % 8; row++)
    table_row(table, row)[shape.record_bytes - 1] &= (guint8)(0xff00 >> shape.dimension % 8);
  g_autoptr(GBytes) rows = g_bytes_new_take(table->bytes, bytes);
  table->gallery = gallery_new_memory(rows, shape);
  return table;
}

void table_free(ReferenceTable *table) {
  riffle_gallery_unref(table->gallery);
  g_free(table);
}

static inline double element_at(const ReferenceTable *table, guint64 row, gsize index) {
  const guint8 *bytes = table_row(table, row);
  if (table->shape.type == ELEMENT_FLOAT64)
    return table_doubles(table, row)[index];
  if (table->shape.type == ELEMENT_FLOAT32)
    return table_floats(table, row)[index];
  if (table->shape.type != ELEMENT_FLOAT16)
    return table->shape.type == ELEMENT_INT8 ? (gint8)bytes[index] : bytes[index];
  int half = bytes[2 * index] | bytes[2 * index + 1] << 8, exponent = half >> 10 & 31;
  double unit = (1 << MAX(exponent, 1)) * 0x1p-25;
  double magnitude = exponent == 31 ? NAN : ((half & 1023) + (exponent ? 1024 : 0)) * unit;
  return half >> 15 ? -magnitude : magnitude;
}

/* A metric that the plain scan does not know must fail, and not pass as another. */
static ReferenceMetric find_metric(const char *name) {
  static const char *const names[] = {
      [HAMMING] = "hamming", [TANIMOTO] = "tanimoto", [L2] = "l2", [DOT] = "dot", [COSINE] = "cosine"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_str_equal(name, names[i]))
      return (ReferenceMetric)i;
  g_error("the plain scan has no score for the metric %s", name);
}

static int count_bits(guint8 byte) {
  static const guint8 in_nibble[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  return in_nibble[byte & 15] + in_nibble[byte >> 4];
}

static Scored score_bits(const Ask *ask, const guint8 *a, const guint8 *b, gsize bytes) {
  int both = 0, either = 0;
  for (gsize i = 0; i < bytes; i++) {
    both += count_bits(a[i] & b[i]);
    either += count_bits(a[i] | b[i]);
  }
  return (Scored){ask->metric == HAMMING ? either - both : either ? (double)both / either : 0};
}

/* A long double has the range for the square of any double. */
static Scored score_numbers(const Ask *ask, const ReferenceTable *gallery, guint64 record, const ReferenceTable *probes,
                            guint64 probe) {
  long double sum = 0, magnitudes = 0, record_norm = 0, probe_norm = 0;
  for (gsize i = 0; i < gallery->shape.dimension; i++) {
    long double a = element_at(gallery, record, i), b = element_at(probes, probe, i);
    long double term = ask->metric == L2 ? (a - b) * (a - b) : a * b;
    sum += term;
    magnitudes += fabsl(term);
    record_norm += a * a;
    probe_norm += b * b;
  }
  if (!isfinite(record_norm + probe_norm))
    return (Scored){NAN};
  if (ask->metric == COSINE)
    return (Scored){record_norm * probe_norm > 0 ? (double)(sum / sqrtl(record_norm * probe_norm)) : 0, ask->tolerance};
  return (Scored){(double)sum, ask->is_exact ? 0 : (double)(ask->tolerance * magnitudes)};
}

static int compare_scored(gconstpointer first, gconstpointer second, gpointer data) {
  const Scored *a = first, *b = second;
  if (a->score != b->score)
    return (a->score < b->score ? -1 : 1) * ((const Ask *)data)->direction;
  return a->record < b->record ? -1 : 1;
}

/* Every record that may match. */
static GArray *scan(const Ask *ask, const ReferenceTable *gallery, const ReferenceTable *probes, guint64 probe) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(Scored));
  for (guint64 record = ask->pairs_once ? probe : 0; record < gallery->count; record++) {
    const ReferenceTable *rows = probes ? probes : gallery;
    Scored scored = gallery->shape.type == ELEMENT_BITS
                        ? score_bits(ask, table_row(gallery, record), table_row(rows, probe), rows->shape.record_bytes)
                        : score_numbers(ask, gallery, record, rows, probe);
    scored.record = (gint64)record;
    gboolean passes = !(ask->direction * (scored.score - ask->threshold) > scored.error);
    if (!isnan(scored.score) && passes && (probes || record != probe))
      g_array_append_val(all, scored);
  }
  return all;
}

/* If the hits are right, no record that scores worse than the last is among the best, so those need not be sorted. */
static void check_exactly(const Hit *hits, guint count, const GArray *all, const Ask *ask) {
  g_assert_cmpuint(count, ==, MIN(all->len, ask->k));
  g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(Scored));
  for (guint i = 0; i < all->len && count > 0; i++) {
    if (ask->direction * (g_array_index(all, Scored, i).score - hits[count - 1].score) <= 0)
      g_array_append_val(best, g_array_index(all, Scored, i));
  }
  g_array_sort_with_data(best, compare_scored, (gpointer)ask);
  g_assert_cmpuint(best->len, >=, count);
  for (guint i = 0; i < count; i++) {
    g_assert_cmpint(hits[i].record, ==, g_array_index(best, Scored, i).record);
    g_assert_cmpfloat(hits[i].score, ==, g_array_index(best, Scored, i).score);
  }
}

/* Each hit has its own record's score, and no record that is surely better was left out. */
static void check_within_error(const Hit *hits, guint count, const GArray *all, const Ask *ask) {
  g_autoptr(GHashTable) found = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < count; i++) {
    g_assert_true(g_hash_table_insert(found, (gpointer)&hits[i].record, (gpointer)&hits[i]));
    if (i > 0)
      g_assert_cmpint(compare_scored(&(Scored){hits[i - 1].score, 0, hits[i - 1].record},
                                     &(Scored){hits[i].score, 0, hits[i].record}, (gpointer)ask),
                      <, 0);
  }
  g_assert_cmpuint(count, <=, ask->k);
  double cut = count > 0 && count == ask->k ? hits[count - 1].score : ask->threshold;
  guint met = 0;
  for (guint i = 0; i < all->len; i++) {
    const Scored *scored = &g_array_index(all, Scored, i);
    const Hit *hit = g_hash_table_lookup(found, &scored->record);
    met += hit != NULL;
    if (hit)
      g_assert_cmpfloat(fabs(hit->score - scored->score), <=, scored->error);
    else
      g_assert_cmpfloat(ask->direction * (cut - scored->score), <=, scored->error);
  }
  g_assert_cmpuint(met, ==, count);
}

static Ask ask_of(const ReferenceTable *gallery, const ReferenceTable *probes, const RiffleOptions *options) {
  const char *metric = options_get_text(options, "metric"), *k = options_get_text(options, "k");
  const char *threshold = options_get_text(options, "threshold");
  Ask ask = {.metric = find_metric(metric ? metric : "hamming"), .pairs_once = !probes && threshold && !k};
  ask.direction = ask.metric == HAMMING || ask.metric == L2 ? 1 : -1;
  ask.k = k ? g_ascii_strtoull(k, NULL, 10) : threshold ? G_MAXUINT64 : 10;
  ask.threshold = threshold ? g_ascii_strtod(threshold, NULL) : (double)ask.direction * INFINITY;
  ask.is_exact = ask.metric != COSINE && !element_get(gallery->shape.type)->is_float &&
                 !(probes && element_get(probes->shape.type)->is_float);
  gboolean is_float64 = gallery->shape.type == ELEMENT_FLOAT64 || (probes && probes->shape.type == ELEMENT_FLOAT64);
  ask.tolerance = is_float64 ? 1e-14 : 1e-5;
  return ask;
}

void assert_hits(const GArray *hits, const ReferenceTable *gallery, const ReferenceTable *probes,
                 const RiffleOptions *options) {
  Ask ask = ask_of(gallery, probes, options);
  guint next = 0;
  for (guint64 probe = 0; probe < (probes ? probes : gallery)->count; probe++) {
    guint first = next;
    while (next < hits->len && g_array_index(hits, Hit, next).probe == probe)
      next++;
    g_autoptr(GArray) all = scan(&ask, gallery, probes, probe);
    (ask.is_exact ? check_exactly : check_within_error)(next > first ? &g_array_index(hits, Hit, first) : &(Hit){0},
                                                        next - first, all, &ask);
  }
  g_assert_cmpuint(next, ==, hits->len);
}

void assert_same_hits(const GArray *hits, const GArray *others) {
  g_assert_cmpmem(hits->data, hits->len * sizeof(Hit), others->data, others->len * sizeof(Hit));
}
