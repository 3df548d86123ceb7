#include "engine/score/metric.h"

#include "support/error.h"

#include <math.h>

/* As in metric-tanimoto.cl and metric-masked-hamming.cl. */
#define RATIO_PLACES 42
#define RATIO_ONE ((Key)1 << RATIO_PLACES)
#define MAX_DENOMINATOR (1U << 20)
/* As in keys.cl: a float32 score has the range of a double, but so many fewer binary places. */
#define SPARE_PLACES 29

static double integer_score(Key key) {
  return (double)key;
}

static Key integer_worst_key(double threshold) {
  return (Key)floor(CLAMP(threshold, -0x1p62, 0x1p62));
}

typedef union {
  double value;
  gint64 bits;
} DoubleBits;

static double double_score(Key key) {
  double magnitude = (DoubleBits){.bits = ABS(key)}.value;
  return key < 0 ? -magnitude : magnitude;
}

static Key double_worst_key(double threshold) {
  Key magnitude = (DoubleBits){.value = fabs(threshold)}.bits;
  return threshold < 0 ? -magnitude : magnitude;
}

static double float_score(Key key) {
  return double_score(key * ((Key)1 << SPARE_PLACES));
}

/* Rounded to a float's precision, with ties to even, so that a score as it is printed passes itself. */
static Key float_worst_key(double threshold) {
  Key bits = (DoubleBits){.value = fabs(threshold)}.bits;
  Key magnitude = (bits + ((Key)1 << (SPARE_PLACES - 1)) - 1 + (bits >> SPARE_PLACES & 1)) >> SPARE_PLACES;
  return threshold < 0 ? -magnitude : magnitude;
}

/* Recovers the fraction behind a key from its continued fraction, so that 7/10 comes out as the double 0.7. */
static double ratio_score(Key key) {
  gint64 numerator = 1, denominator = 0, earlier_numerator = 0, earlier_denominator = 1;
  for (gint64 dividend = -key, divisor = RATIO_ONE; divisor > 0;) {
    gint64 quotient = dividend / divisor, remainder = dividend % divisor;
    gint64 next_numerator = quotient * numerator + earlier_numerator;
    gint64 next_denominator = quotient * denominator + earlier_denominator;
    if (next_denominator > MAX_DENOMINATOR)
      break;
    earlier_numerator = numerator;
    earlier_denominator = denominator;
    numerator = next_numerator;
    denominator = next_denominator;
    dividend = divisor;
    divisor = remainder;
  }
  return -(double)numerator / (double)denominator;
}

/* The keys of different fractions are at least 4 apart. So at most one fraction has the threshold's key or the one
 * before it, and only its score can settle whether it passes. */
static Key ratio_worst_key(double threshold) {
  double least = -threshold;
  if (least <= 0 || least > 1)
    return least <= 0 ? KEY_ANYTHING : KEY_NOTHING;
  Key key = -(Key)(least * (double)RATIO_ONE);
  return ratio_score(key) <= threshold ? key + 1 : key - 1;
}

static Key ratio_clamp_limit(Shape shape, Key limit) {
  return CLAMP(limit, -RATIO_ONE - 1, 0);
}

/* A share is a fraction whose lowest is best, so its key is not negated. */
static double share_score(Key key) {
  return -ratio_score(-key);
}

static Key share_worst_key(double threshold) {
  if (threshold < 0 || threshold >= 1)
    return threshold < 0 ? KEY_NOTHING : KEY_ANYTHING;
  Key key = (Key)(threshold * (double)RATIO_ONE);
  return share_score(key) <= threshold ? key + 1 : key - 1;
}

static Key share_clamp_limit(Shape shape, Key limit) {
  return CLAMP(limit, -1, RATIO_ONE);
}

static Key bit_count_clamp_limit(Shape shape, Key limit) {
  return CLAMP(limit, -1, (Key)shape.record_bytes * 8);
}

static const KeyEncoding integer_code = {
    .score_type = SCORES_WHOLE, .score = integer_score, .worst_key = integer_worst_key};
static const KeyEncoding bit_count_code = {.score_type = SCORES_WHOLE,
                                           .score = integer_score,
                                           .worst_key = integer_worst_key,
                                           .clamp_limit = bit_count_clamp_limit};
static const KeyEncoding float_code = {
    .score_type = SCORES_FLOAT32, .score = float_score, .worst_key = float_worst_key};
static const KeyEncoding double_code = {
    .score_type = SCORES_FLOAT64, .score = double_score, .worst_key = double_worst_key};
/* For any fraction from 0 to 1 whose denominator is at most MAX_DENOMINATOR. */
static const KeyEncoding ratio_code = {
    .score_type = SCORES_FLOAT32, .score = ratio_score, .worst_key = ratio_worst_key, .clamp_limit = ratio_clamp_limit};
static const KeyEncoding share_code = {
    .score_type = SCORES_FLOAT64, .score = share_score, .worst_key = share_worst_key, .clamp_limit = share_clamp_limit};

gsize shape_count_values(Shape shape) {
  if (shape.type != ELEMENT_BITS)
    return shape.dimension;
  return shape.record_bytes * (shape.is_masked ? 4 : 8);
}

void shape_widen(Shape shape, const guint8 *record, double *into) {
  if (shape.type != ELEMENT_BITS) {
    elements_to_doubles(shape.type, record, into, shape.dimension);
    return;
  }
  const guint8 *mask = record + shape.record_bytes / 2;
  for (gsize i = 0; i < shape_count_values(shape); i++) {
    int bit = record[i / 8] >> (7 - i % 8) & 1;
    into[i] = shape.is_masked ? (2 * bit - 1) * (mask[i / 8] >> (7 - i % 8) & 1) : bit;
  }
}

static double fold(double *lanes) {
  for (gsize half = FLOAT64_LANES / 2; half > 0; half /= 2) {
    for (gsize i = 0; i < half; i++)
      lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

PairSums pair_sums_of(const double *record, const double *probe, gsize dimension) {
  double products[FLOAT64_LANES] = {0}, squared_differences[FLOAT64_LANES] = {0};
  double record_squares[FLOAT64_LANES] = {0}, probe_squares[FLOAT64_LANES] = {0};
  gsize overlap = 0;
  for (gsize i = 0; i < dimension; i++) {
    double a = record[i], b = probe[i];
    overlap += a * b != 0;
    products[i % FLOAT64_LANES] += a * b;
    squared_differences[i % FLOAT64_LANES] += (a - b) * (a - b);
    record_squares[i % FLOAT64_LANES] += a * a;
    probe_squares[i % FLOAT64_LANES] += b * b;
  }
  return (PairSums){.products = fold(products),
                    .squared_differences = fold(squared_differences),
                    .record_squares = fold(record_squares),
                    .probe_squares = fold(probe_squares),
                    .overlap = (double)overlap};
}

static double plain_distance(const PairSums *sums) {
  return sums->squared_differences;
}

static double plain_tanimoto(const PairSums *sums) {
  return sums->products > 0 ? sums->products / (sums->record_squares + sums->probe_squares - sums->products) : 0;
}

static double plain_masked_hamming(const PairSums *sums) {
  return sums->overlap > 0 ? (sums->overlap - sums->products) / 2 / sums->overlap : 1;
}

static double plain_dot(const PairSums *sums) {
  return sums->products;
}

static double plain_cosine(const PairSums *sums) {
  double norms = sqrt(sums->record_squares * sums->probe_squares);
  return norms > 0 ? CLAMP(sums->products / norms, -1, 1) : 0;
}

static const Metric metrics[] = {
    {.choice = {"hamming", "Bits that differ"},
     .compares_bits = TRUE,
     .direction = 1,
     .highest_score = INFINITY,
     .integer_code = &bit_count_code,
     .max_dimension = G_MAXUINT32,
     .follows_from_products = TRUE,
     .ranks_by_count = TRUE,
     .plain_score = plain_distance},
    {.choice = {"tanimoto", "Common bits over bits in either"},
     .compares_bits = TRUE,
     .direction = -1,
     .highest_score = 1,
     .integer_code = &ratio_code,
     .max_dimension = MAX_DENOMINATOR,
     .follows_from_products = TRUE,
     .plain_score = plain_tanimoto},
    {.choice = {"masked-hamming", "Bits that differ, over bits that both masks allow"},
     .compares_bits = TRUE,
     .compares_masked = TRUE,
     .direction = 1,
     .highest_score = 1,
     .integer_code = &share_code,
     .max_dimension = MAX_DENOMINATOR,
     .follows_from_products = TRUE,
     .plain_score = plain_masked_hamming},
    {.choice = {"l2", "Squared Euclidean distance"},
     .direction = 1,
     .is_squared = TRUE,
     .highest_score = INFINITY,
     .integer_code = &integer_code,
     .max_dimension = G_MAXUINT32,
     .follows_from_products = TRUE,
     .plain_score = plain_distance},
    {.choice = {"dot", "Inner product"},
     .direction = -1,
     .lowest_score = -INFINITY,
     .highest_score = INFINITY,
     .integer_code = &integer_code,
     .max_dimension = G_MAXUINT32,
     .follows_from_products = TRUE,
     .plain_score = plain_dot},
    {.choice = {"cosine", "Cosine similarity"},
     .direction = -1,
     .lowest_score = -1,
     .highest_score = 1,
     .integer_code = &float_code,
     .max_dimension = G_MAXUINT32,
     .needs_roots = TRUE,
     .follows_from_products = TRUE,
     .plain_score = plain_cosine},
};

const Choices metric_choices = CHOICES("metric", metrics);

char *metrics_dup_names(gboolean compares_bits) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++) {
    if (metrics[i].compares_bits == compares_bits && !metrics[i].compares_masked)
      g_ptr_array_add(names, (gpointer)metrics[i].choice.name);
  }
  GString *text = g_string_new(names->pdata[0]);
  for (guint i = 1; i < names->len; i++)
    g_string_append_printf(text, "%s%s", i + 1 < names->len ? ", " : " or ", (const char *)names->pdata[i]);
  return g_string_free(text, FALSE);
}

gboolean metric_check_shape(const Metric *metric, Shape shape, const char *name, GError **error) {
  g_autofree char *held = shape_dup_text(shape);
  g_autofree char *others = shape.is_masked ? g_strdup("masked-hamming") : metrics_dup_names(!metric->compares_bits);
  if (metric->compares_bits != (shape.type == ELEMENT_BITS))
    return fail(error, RIFFLE_ERROR_USAGE, "--metric %s compares %s, but %s holds records of %s; use %s",
                metric->choice.name, metric->compares_bits ? "bits" : "vectors", name, held, others);
  if (metric->compares_masked && !shape.is_masked)
    return fail(error, RIFFLE_ERROR_USAGE, "--metric %s needs masks, but %s has none; give --record-masks",
                metric->choice.name, name);
  if (shape.is_masked && !metric->compares_masked)
    return fail(error, RIFFLE_ERROR_USAGE, "--metric %s would ignore the masks of %s; use masked-hamming",
                metric->choice.name, name);
  if (shape.dimension > metric->max_dimension)
    return fail(error, RIFFLE_ERROR_INPUT, "%s holds records of %s, and --metric %s takes at most %u", name, held,
                metric->choice.name, metric->max_dimension);
  return TRUE;
}

gboolean metric_check_threshold(const Metric *metric, double threshold, GError **error) {
  const char *name = metric->choice.name;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  score_print(text, threshold, SCORES_FLOAT64);
  if (threshold < metric->lowest_score && isinf(metric->highest_score))
    return fail(error, RIFFLE_ERROR_USAGE, "--threshold %s is no score under --metric %s, whose scores are %d or more",
                text, name, (int)metric->lowest_score);
  if (threshold < metric->lowest_score || threshold > metric->highest_score)
    return fail(error, RIFFLE_ERROR_USAGE,
                "--threshold %s is no score under --metric %s, whose scores run from %d to %d", text, name,
                (int)metric->lowest_score, (int)metric->highest_score);
  if (metric->integer_code == &bit_count_code && threshold > 0 && threshold < 1)
    return fail(error, RIFFLE_ERROR_USAGE,
                "--threshold %s is no score under --metric %s, which counts bits; give a number of bits, not a share",
                text, name);
  return TRUE;
}

Scoring scoring_of(const Metric *metric, Shape shape, ElementType probe_type) {
  gboolean integer_sums = !element_get(shape.type)->is_float && !element_get(probe_type)->is_float;
  const KeyEncoding *code = integer_sums ? metric->integer_code : &float_code;
  if (shape.type == ELEMENT_FLOAT64 || probe_type == ELEMENT_FLOAT64)
    code = &double_code;
  return (Scoring){
      .metric = metric, .shape = shape, .probe_type = probe_type, .integer_sums = integer_sums, .code = code};
}

gboolean scoring_is_float64(const Scoring *scoring) {
  return scoring->code == &double_code;
}

gboolean scoring_has_exact_products(const Scoring *scoring) {
  return scoring->integer_sums && !scoring->metric->needs_roots && !scoring->shape.is_masked &&
         scoring->shape.record_bytes <= MAX_HELD_BYTES;
}

double scoring_score(const Scoring *scoring, Key key) {
  /* Adding zero turns a negative zero positive. */
  return scoring->metric->direction * scoring->code->score(key) + 0.0;
}

Key scoring_threshold_key(const Scoring *scoring, double threshold) {
  return scoring->code->worst_key(scoring->metric->direction * threshold);
}

/* A threshold is rounded to float32 where the scores are. */
gboolean scoring_passes(const Scoring *scoring, double score, double threshold) {
  if (scoring->code == &float_code)
    return scoring_threshold_key(scoring, score) <= scoring_threshold_key(scoring, threshold);
  return scoring->metric->direction * score <= scoring->metric->direction * threshold;
}

Key scoring_clamp_limit(const Scoring *scoring, Key limit) {
  return scoring->code->clamp_limit ? scoring->code->clamp_limit(scoring->shape, limit) : limit;
}
