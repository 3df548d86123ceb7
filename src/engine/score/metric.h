/* The table of metrics, and how each one's scores travel as keys. */
#pragma once

#include "engine/score/wire.h"
#include "gallery/shape.h"
#include "results/results.h"

/* The widest record that the exact tensor kernel can hold in registers. */
#define MAX_HELD_BYTES 512

/* How scores of one type are written as keys, which are integers whose lowest is best. */
typedef struct {
  ScoreType score_type;
  double (*score)(Key key);
  /* The worst key whose score is at least as good as `threshold`. Both are turned so that the lowest is best. */
  Key (*worst_key)(double threshold);
  /* Optional. The same limit, within the range that the kernels take. */
  Key (*clamp_limit)(Shape shape, Key limit);
} KeyEncoding;

/* The sums that a plain scan takes over one pair. */
typedef struct {
  double products, squared_differences, record_squares, probe_squares;
  double overlap; /* how many products are not zero */
} PairSums;

/* How many values `shape_widen` gives. Formats pad a last byte at either end, so all its bits count. */
gsize shape_count_values(Shape shape);
/* A record's values, for a plain scan. A bit is 0 or 1, and a byte's highest comes first. Under a mask it is -1 or 1,
 * or 0 where the mask hides it. */
void shape_widen(Shape shape, const guint8 *record, double *into);

/* In the kernels' order of operations for float64, so that host and device agree to the last bit. */
PairSums pair_sums_of(const double *record, const double *probe, gsize dimension);

/* The host's side of a metric. The device's is kernels/metric-NAME.cl, as kernels/README.md describes. */
typedef struct {
  Choice choice;
  gboolean compares_bits;             /* and not vectors */
  gboolean compares_masked;           /* its bits have masks */
  int direction;                      /* 1 where the lowest score is best, -1 where the highest is */
  double lowest_score, highest_score; /* a threshold outside them is refused */
  const KeyEncoding *integer_code;    /* of its keys where neither side holds floats */
  guint32 max_dimension;
  /* The inner product and the two sums of squares settle its score, so tensor cores can filter for it. */
  gboolean follows_from_products;
  gboolean ranks_by_count; /* it compares bits, and its kernel file has no `rank_of` */
  gboolean needs_roots;    /* its score divides by the norms, so an exact inner product is not enough to rank it */
  gboolean is_squared;     /* its score is the square of a distance */
  double (*plain_score)(const PairSums *sums); /* for the self-test, and for pairs that the host scores again */
} Metric;

/* Rows of Metric. */
extern const Choices metric_choices;

/* A metric on one shape of record and one type of probe. */
typedef struct {
  const Metric *metric;
  Shape shape;
  ElementType probe_type;
  gboolean integer_sums;
  const KeyEncoding *code;
  gboolean has_subset; /* its kernels are told which of a scan's records count */
} Scoring;

/* "hamming or tanimoto": those for records without masks. */
char *metrics_dup_names(gboolean compares_bits);
/* `name` is the gallery's, for the message. */
gboolean metric_check_shape(const Metric *metric, Shape shape, const char *name, GError **error);
/* Refuses a threshold that lies outside the range of the scores, and so was meant for another metric or unit. */
gboolean metric_check_threshold(const Metric *metric, double threshold, GError **error);
Scoring scoring_of(const Metric *metric, Shape shape, ElementType probe_type);
/* Whether either side holds float64, so that sums are taken in it. */
gboolean scoring_is_float64(const Scoring *scoring);
/* Whether integer tensor cores can rank its pairs: the records are bits or bytes, and short enough to hold. */
gboolean scoring_has_exact_products(const Scoring *scoring);
double scoring_score(const Scoring *scoring, Key key);
Key scoring_threshold_key(const Scoring *scoring, double threshold);
/* Whether a search under the threshold would have kept a match that has this score. */
gboolean scoring_passes(const Scoring *scoring, double score, double threshold);
/* The same limit, within the range that the metric's kernels take. */
Key scoring_clamp_limit(const Scoring *scoring, Key limit);
