#include "job/truth.h"

#include "api/values.h"
#include "job/pair-reader.h"
#include "support/units.h"

#include <float.h>
#include <math.h>

struct Truth {
  PairReader *pairs;
  GArray *answers;  /* of ProbeRecord, sorted */
  guint8 *is_found; /* for each answer */
  Recall recall;
  /* Of ProbeRecord. While counting: the wrong matches that share their probe's last score, and so may have won a tie
   * against an answer. Afterwards: those that did, sorted. */
  GArray *tied;

  /* The probe whose matches are coming. */
  guint64 probe, matches, found;
  guint first_answer, answer_count, first_tied;
  double last_score;
};

static const ProbeRecord *pair_at(const GArray *pairs, guint index) {
  return &g_array_index(pairs, ProbeRecord, index);
}

/* The first of the pairs from `low` up to `high` that does not sort before this one. */
static guint find_place(const GArray *pairs, guint low, guint high, ProbeRecord wanted) {
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (probe_record_compare(pair_at(pairs, middle), &wanted) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static guint find_first_of(const GArray *pairs, guint64 probe) {
  return find_place(pairs, 0, pairs->len, (ProbeRecord){.probe = probe});
}

static gboolean is_at(const GArray *pairs, guint place, ProbeRecord wanted) {
  return place < pairs->len && probe_record_compare(pair_at(pairs, place), &wanted) == 0;
}

static gboolean holds(const GArray *pairs, ProbeRecord wanted) {
  return is_at(pairs, find_place(pairs, 0, pairs->len, wanted), wanted);
}

static guint64 count_returnable(const Truth *truth, guint answers) {
  return truth->recall.k > 0 ? MIN(answers, truth->recall.k) : answers;
}

Truth *truth_open(const RiffleOptions *options, PairReader *pairs, GCancellable *cancellable, GError **error) {
  AnswerScope scope = {.probes = riffle_gallery_get_records(pairs->probes),
                       .records = riffle_gallery_get_records(pairs->gallery),
                       .k = options_get_k(options),
                       .is_limited = options->place.has_limit,
                       .is_self = options->query.self,
                       .lists_pairs_once = options->query.self && options_get_k(options) == 0};
  GArray *answers = known_answers_read(options->truth, &scope, cancellable, error);
  if (!answers)
    return NULL;
  Truth *truth = g_atomic_rc_box_new(Truth);
  *truth = (Truth){.pairs = pair_reader_ref(pairs),
                   .answers = answers,
                   .is_found = g_malloc0(answers->len),
                   .recall = {.k = scope.k},
                   .tied = g_array_new(FALSE, FALSE, sizeof(ProbeRecord)),
                   .probe = G_MAXUINT64};
  for (guint first = 0, count = 0; first < answers->len; first += count) {
    truth_get_answers(truth, pair_at(answers, first)->probe, &count);
    truth->recall.known += count_returnable(truth, count);
  }
  return truth;
}

Truth *truth_ref(Truth *truth) {
  return g_atomic_rc_box_acquire(truth);
}

static void truth_clear(gpointer data) {
  Truth *truth = data;
  pair_reader_unref(truth->pairs);
  g_array_unref(truth->answers);
  g_free(truth->is_found);
  g_array_unref(truth->tied);
}

void truth_unref(Truth *truth) {
  g_atomic_rc_box_release_full(truth, truth_clear);
}

const ProbeRecord *truth_get_answers(const Truth *truth, guint64 probe, guint *count) {
  guint first = find_first_of(truth->answers, probe);
  *count = find_first_of(truth->answers, probe + 1) - first;
  return *count > 0 ? pair_at(truth->answers, first) : NULL;
}

/* The search is exact, so an answer can have lost a tie only where k cut the list off, and only to its last score. */
static void end_probe(Truth *truth) {
  guint64 missed = count_returnable(truth, truth->answer_count) - truth->found;
  guint64 kept = truth->matches == truth->recall.k ? MIN(missed, truth->tied->len - truth->first_tied) : 0;
  g_array_set_size(truth->tied, truth->first_tied + (guint)kept);
  truth->recall.found += truth->found;
}

static void start_probe(Truth *truth, guint64 probe) {
  truth->probe = probe;
  truth->matches = 0;
  truth->found = 0;
  truth->first_answer = find_first_of(truth->answers, probe);
  truth->answer_count = find_first_of(truth->answers, probe + 1) - truth->first_answer;
  truth->first_tied = truth->tied->len;
}

static void count_match(Truth *truth, guint64 record, double score) {
  ProbeRecord pair = {.probe = truth->probe, .record = record};
  if (score != truth->last_score)
    g_array_set_size(truth->tied, truth->first_tied);
  truth->last_score = score;
  truth->matches++;
  guint place = find_place(truth->answers, truth->first_answer, truth->first_answer + truth->answer_count, pair);
  if (is_at(truth->answers, place, pair)) {
    truth->is_found[place] = TRUE;
    truth->found++;
  } else if (truth->tied->len - truth->first_tied < truth->answer_count) {
    g_array_append_val(truth->tied, pair);
  }
}

void truth_count(Truth *truth, const RiffleBatch *batch) {
  for (gsize i = 0; i < batch->probe_count; i++) {
    if (batch->first_probe + i != truth->probe) {
      end_probe(truth);
      start_probe(truth, batch->first_probe + i);
    }
    for (guint64 match = batch->offsets[i]; match < batch->offsets[i + 1]; match++)
      count_match(truth, (guint64)batch->records[match], batch->scores[match]);
  }
}

static gboolean score_pair(const Truth *truth, const ProbeRecord *pair, double *score, GError **error) {
  g_auto(PairValues) values = {0};
  if (!pair_reader_read(truth->pairs, pair->probe, pair->record, &values, error))
    return FALSE;
  *score = pair_reader_score(truth->pairs, &values);
  return TRUE;
}

/* Scores that float32 cannot tell apart are a tie to a search that sums in it. */
static gboolean scores_tie(const Scoring *scoring, double one, double other) {
  gboolean is_float32 = !scoring->integer_sums && !scoring_is_float64(scoring);
  double precision = is_float32 || (scoring->metric->needs_roots && scoring->integer_sums) ? FLT_EPSILON : 0;
  return one == other || fabs(one - other) <= precision * MIN(fabs(one), fabs(other));
}

/* Counts the missed answers of a match's probe that score as the match does. */
static gboolean count_ties(const Truth *truth, const ProbeRecord *match, guint *ties, GError **error) {
  double wanted = 0;
  if (!score_pair(truth, match, &wanted, error))
    return FALSE;
  guint end = find_first_of(truth->answers, match->probe + 1);
  for (guint i = find_first_of(truth->answers, match->probe); i < end; i++) {
    double score = 0;
    if (truth->is_found[i])
      continue;
    if (!score_pair(truth, pair_at(truth->answers, i), &score, error))
      return FALSE;
    *ties += scores_tie(&truth->pairs->scoring, score, wanted);
  }
  return TRUE;
}

gboolean truth_finish(Truth *truth, GCancellable *cancellable, GError **error) {
  end_probe(truth);
  guint kept = 0, ties = 0;
  guint64 probe = G_MAXUINT64;
  for (guint i = 0; i < truth->tied->len; i++) {
    ProbeRecord match = *pair_at(truth->tied, i);
    if (match.probe != probe) {
      probe = match.probe;
      ties = 0;
      if (g_cancellable_set_error_if_cancelled(cancellable, error) || !count_ties(truth, &match, &ties, error))
        return FALSE;
    }
    if (ties > 0) {
      ties--;
      g_array_index(truth->tied, ProbeRecord, kept++) = match;
    }
  }
  g_array_set_size(truth->tied, kept);
  g_array_sort(truth->tied, probe_record_compare);
  truth->recall.found += kept;
  return TRUE;
}

Recall truth_get_recall(const Truth *truth) {
  return truth->recall;
}

Judgement truth_judge(const Truth *truth, guint64 probe, guint64 record) {
  ProbeRecord pair = {.probe = probe, .record = record};
  if (holds(truth->answers, pair))
    return MATCH_RIGHT;
  return holds(truth->tied, pair) ? MATCH_TIED : MATCH_WRONG;
}

double recall_get_share(Recall recall) {
  return recall.known > 0 ? (double)recall.found / (double)recall.known : NAN;
}

char *recall_dup_text(Recall recall) {
  if (recall.known == 0)
    return g_strdup("unknown: no known answer lies within this search");
  guint64 hundredths = recall.found * 10000 / recall.known;
  char percent[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(percent, sizeof percent, "%g", (double)hundredths / 100);
  g_autofree char *scope =
      recall.k > 0 ? g_strdup_printf("at k = %s", count_text(recall.k).text) : g_strdup("within the threshold");
  return g_strdup_printf("%s%% %s: %s of %s known answers", percent, scope, count_text(recall.found).text,
                         count_text(recall.known).text);
}
