#include "engine/scan/selftest.h"

#include "engine/scan/sample.h"
#include "support/error.h"
#include "support/random.h"
#include "support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Odd counts, so that every kind of tile ends ragged. */
#define MAX_RECORDS 1237
#define MIN_PROBES 11
#define MAX_PROBES 33
#define BEST 3

typedef struct {
  Shape shape;
  guint8 *bytes;
} Rows;

typedef struct {
  const Scoring *scoring;
  guint64 records;
  guint32 probes;
  const RiffleSubset *subset; /* or NULL */
  double *scores;             /* by probe, then record; lowest best */
  double best[MAX_PROBES][BEST];
  guint ranks[MAX_PROBES];
  guint wrong;
} Answers;

static Rows rows_make(Shape shape, guint64 count, guint64 seed) {
  Rows rows = {shape, g_malloc(count * shape.record_bytes)};
  random_fill(seed, 0, rows.bytes, count * shape.record_bytes);
  gsize width = element_get(shape.type)->bits / 8;
  /* A float's last byte: the sign stays, and the exponent comes near zero. A double's reaches into the byte before. */
  for (gsize i = width - 1; element_get(shape.type)->is_float && i < count * shape.record_bytes; i += width) {
    rows.bytes[i] = (rows.bytes[i] & 0x81) | 0x3e;
    if (shape.type == ELEMENT_FLOAT64) {
      rows.bytes[i] |= 0x01;
      rows.bytes[i - 1] |= 0xc0;
    }
  }
  return rows;
}

static gboolean rows_read(gpointer data, guint64 first, guint64 count, void *into, GError **error) {
  const Rows *rows = data;
  memcpy(into, rows->bytes + first * rows->shape.record_bytes, count * rows->shape.record_bytes);
  return TRUE;
}

static void rows_widen(const Rows *rows, guint64 index, double *into) {
  shape_widen(rows->shape, rows->bytes + index * rows->shape.record_bytes, into);
}

static void insert_best(double *best, double score) {
  for (gsize rank = 0; rank < BEST; rank++) {
    double kept = MIN(best[rank], score);
    score = MAX(best[rank], score);
    best[rank] = kept;
  }
}

static void work_out(Answers *answers, const Rows *records, const Rows *probes) {
  const Metric *metric = answers->scoring->metric;
  gsize values = shape_count_values(records->shape);
  g_autofree double *record = g_new(double, values);
  g_autofree double *widened = g_new(double, values * answers->probes);
  for (guint64 p = 0; p < answers->probes; p++) {
    rows_widen(probes, p, widened + p * values);
    for (gsize rank = 0; rank < BEST; rank++)
      answers->best[p][rank] = INFINITY;
  }
  for (guint64 r = 0; r < answers->records; r++) {
    rows_widen(records, r, record);
    for (guint64 p = 0; p < answers->probes; p++) {
      PairSums sums = pair_sums_of(record, widened + p * values, values);
      double score = subset_has(answers->subset, r) ? metric->direction * metric->plain_score(&sums) : INFINITY;
      answers->scores[p * answers->records + r] = score;
      insert_best(answers->best[p], score);
    }
  }
}

static gboolean agrees(const Scoring *scoring, double score, double truth) {
  if (scoring->integer_sums && !scoring->metric->needs_roots)
    return score == truth;
  return fabs(score - truth) <= (scoring_is_float64(scoring) ? 1e-9 : 1e-3) * (1 + fabs(truth));
}

static gboolean check_matches(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  Answers *answers = data;
  for (const Match *match = matches; match < matches + count; match++) {
    double score = answers->scoring->code->score(match->key);
    answers->wrong += match->record >= answers->records || !subset_has(answers->subset, match->record) ||
                      !agrees(answers->scoring, score, answers->best[probe][answers->ranks[probe]]) ||
                      !agrees(answers->scoring, score, answers->scores[probe * answers->records + match->record]);
    answers->ranks[probe]++;
  }
  return TRUE;
}

static gboolean search(Scanner *scanner, const ScanProgram *program, Rows *records, Rows *rows, Answers *answers,
                       GError **error) {
  g_autoptr(Probes) probes =
      probes_load(&program->scoring, &(Feed){rows->shape.record_bytes, rows_read, rows}, 0, answers->probes, error);
  if (!probes)
    return FALSE;
  /* The threshold makes even the first scan filter. */
  double worst = -INFINITY;
  for (gsize p = 0; p < answers->probes; p++)
    worst = MAX(worst, answers->best[p][BEST - 1] + 2e-3 * (1 + fabs(answers->best[p][BEST - 1])));
  Query query = {.k = BEST, .threshold = program->scoring.code->worst_key(worst), .subset = answers->subset};
  g_autoptr(Collector) collector = collector_new(&query, probes, answers->records, G_MAXUINT64, error);
  Work work = {.scanner = scanner,
               .program = program,
               .label = "self-test",
               .probes = probes,
               .collector = collector,
               .report = &(RifflePassStats){0}};
  return collector &&
         sample_search(&work, &(Feed){records->shape.record_bytes, rows_read, records}, answers->records, error) &&
         collector_drain(collector, check_matches, answers, error);
}

/* All but every third record. */
static RiffleSubset *new_subset(guint64 records, GError **error) {
  RiffleSubset *subset = riffle_subset_new(records, TRUE, error);
  for (gint64 record = 1; subset && record < (gint64)records; record += 3)
    riffle_subset_set(subset, 1, &record, FALSE, NULL);
  return subset;
}

gboolean selftest_run(Scanner *scanner, const ScanProgram *program, GError **error) {
  const Scoring *scoring = &program->scoring;
  guint64 count = CLAMP((40 * KIB / scoring->shape.dimension) | 1, BEST + 2, MAX_RECORDS);
  /* A filter sees none of a scan that has only a few records. */
  if (program->bulk.tiling.filters)
    count = MAX(count, program->bulk.tiling.most_unfiltered + 3);
  g_autoptr(RiffleSubset) subset = scoring->has_subset ? new_subset(count, error) : NULL;
  if (scoring->has_subset && !subset)
    return FALSE;
  Rows records = rows_make(scoring->shape, count, 1);
  Shape probe_shape =
      scoring->metric->compares_bits ? scoring->shape : shape_of(scoring->probe_type, scoring->shape.dimension);
  /* There are enough for the program's filter to take part. */
  guint32 probe_count = CLAMP(program->tiling.fewest_filtered | 1, MIN_PROBES, MAX_PROBES);
  Rows probes = rows_make(probe_shape, probe_count, 2);
  Answers answers = {scoring, count, probe_count, subset, g_new(double, count *probe_count)};
  work_out(&answers, &records, &probes);
  gboolean searched = search(scanner, program, &records, &probes, &answers, error);
  g_free(records.bytes);
  g_free(probes.bytes);
  g_free(answers.scores);
  for (gsize p = 0; p < answers.probes; p++)
    answers.wrong += BEST - answers.ranks[p];
  if (searched && answers.wrong > 0)
    return fail(error, RIFFLE_ERROR_DEVICE,
                "the %s kernel got %u of its %u known answers wrong on %s; update its driver",
                program->variant->choice.name, answers.wrong, probe_count * BEST,
                device_get_info(scanner_get_device(scanner))->name);
  return searched;
}
