#include "engine/subject-reference.h"

#include <math.h>
#include <string.h>

typedef struct {
  const Subject *subject;
  Side probes;
  gboolean self;
  int direction;
  guint64 probe_count, record_count, probe_group_count, record_group_count;
  guint64 *probe_groups, *record_groups;
  Finding *pairs; /* by probe, then record; the score is NAN where the two cannot match */
} Plain;

static int bit_at(const ReferenceTable *table, guint64 row, guint bit) {
  return !table || table_row(table, row)[bit / 8] >> (7 - bit % 8) & 1;
}

static double score_rotated(const Plain *plain, guint64 probe, guint64 record, int steps) {
  const Subject *subject = plain->subject;
  const Side *records = &subject->records;
  int width = (int)records->codes->shape.dimension, row_bits = subject->shifts ? (int)subject->row_bits : width;
  double differing = 0, allowed = 0, both = 0;
  for (int i = 0; i < width && g_str_equal(subject->metric, "l2"); i++)
    differing += pow(table_row(records->codes, record)[i] - table_row(plain->probes.codes, probe)[i], 2);
  for (int i = 0; i < width && records->codes->shape.type == ELEMENT_BITS; i++) {
    int from = i - i % row_bits + ((i - steps * (int)subject->shift_bits) % row_bits + row_bits) % row_bits;
    int counts = bit_at(records->masks, record, i) & bit_at(plain->probes.masks, probe, from);
    allowed += counts;
    differing += counts & (bit_at(records->codes, record, i) ^ bit_at(plain->probes.codes, probe, from));
    both += bit_at(records->codes, record, i) & bit_at(plain->probes.codes, probe, from);
  }
  if (g_str_equal(subject->metric, "tanimoto"))
    return both > 0 ? both / (both + differing) : 0;
  if (records->masks)
    return allowed > 0 ? differing / allowed : 1;
  return differing;
}

static gboolean is_better(const Plain *plain, double score, double other) {
  return plain->direction * score < plain->direction * other || (isnan(other) && !isnan(score));
}

static gboolean is_allowed(const Plain *plain, guint64 record) {
  return !plain->subject->allowed || plain->subject->allowed[record];
}

static Finding score_pair(const Plain *plain, guint64 probe, guint64 record) {
  Finding pair = {.list = probe, .record = (gint64)record, .score = NAN};
  gboolean is_own = plain->self && plain->record_groups[probe] == plain->record_groups[record];
  if (!is_allowed(plain, record) || is_own || (plain->self && !is_allowed(plain, probe)))
    return pair;
  for (int turn = 0; turn <= 2 * (int)plain->subject->shifts; turn++) {
    int steps = turn % 2 ? -(turn + 1) / 2 : turn / 2;
    double score = score_rotated(plain, probe, record, steps);
    if (is_better(plain, score, pair.score)) {
      pair.score = score;
      pair.shift = steps;
    }
  }
  return pair;
}

static guint64 *number_groups(const Side *side, guint64 *count) {
  guint64 *groups = g_new(guint64, side->codes->count + 1);
  g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint64 row = 0; row < side->codes->count; row++) {
    const gint64 *first = side->labels ? g_hash_table_lookup(firsts, &side->labels[row]) : NULL;
    groups[row] = first ? groups[first - side->labels] : (*count)++;
    if (side->labels && !first)
      g_hash_table_add(firsts, (gpointer)&side->labels[row]);
  }
  return groups;
}

static Finding *pair_at(const Plain *plain, guint64 probe, guint64 record) {
  return &plain->pairs[probe * plain->record_count + record];
}

static gboolean passes(const Plain *plain, double score) {
  return !isnan(score) && (plain->subject->threshold < 0 || !is_better(plain, plain->subject->threshold, score));
}

/* The one record that the probe keeps after the ratio and mutual tests, or -1. */
static gint64 pick(const Plain *plain, guint64 probe) {
  Finding best = {.record = -1, .score = NAN};
  double second = NAN;
  for (guint64 record = 0; record < plain->record_count; record++) {
    const Finding *pair = pair_at(plain, probe, record);
    if (is_better(plain, pair->score, best.score)) {
      second = best.score;
      best = *pair;
    } else if (is_better(plain, pair->score, second)) {
      second = pair->score;
    }
  }
  double power = g_str_equal(plain->subject->metric, "l2") ? 0.5 : 1, ratio = plain->subject->ratio;
  if (best.record < 0 || (ratio > 0 && !(pow(best.score, power) < ratio * pow(second, power))))
    return -1;
  for (guint64 rival = 0; rival < plain->probe_count && plain->subject->mutual; rival++) {
    double score = pair_at(plain, rival, (guint64)best.record)->score;
    if (is_better(plain, score, best.score) || (score == best.score && rival < probe))
      return -1;
  }
  return best.record;
}

static gboolean scores_by(const Plain *plain, const char *name) {
  return g_strcmp0(plain->subject->group_score, name) == 0;
}

static gboolean picks(const Plain *plain) {
  return plain->subject->ratio > 0 || plain->subject->mutual || scores_by(plain, "votes");
}

static void drop_unwanted_pairs(const Plain *plain) {
  g_autofree gint64 *picked = g_new0(gint64, plain->probe_count + 1);
  for (guint64 probe = 0; probe < plain->probe_count && picks(plain); probe++)
    picked[probe] = pick(plain, probe);
  for (Finding *pair = plain->pairs; pair < pair_at(plain, plain->probe_count, 0); pair++) {
    if (!passes(plain, pair->score) || (picks(plain) && pair->record != picked[pair->list]))
      pair->score = NAN;
  }
}

static int compare_findings(gconstpointer first, gconstpointer second, gpointer direction) {
  const Finding *a = first, *b = second;
  if (a->score != b->score)
    return (a->score < b->score ? -1 : 1) * *(int *)direction;
  return a->record < b->record ? -1 : 1;
}

/* What one probe group has of a record group. */
typedef struct {
  Finding best;
  guint64 probes, last_probe, records, size;
} Sums;

static Sums *dup_sums(const Plain *plain, guint64 list, guint64 *list_size) {
  Sums *sums = g_new(Sums, plain->record_group_count + 1);
  g_autofree guint8 *is_covered = g_malloc0(plain->record_count + 1);
  for (guint64 group = 0; group < plain->record_group_count; group++)
    sums[group] = (Sums){.best.score = NAN, .last_probe = G_MAXUINT64};
  for (guint64 probe = 0; probe < plain->probe_count; probe++) {
    if (plain->probe_groups[probe] != list)
      continue;
    *list_size += !plain->self || is_allowed(plain, probe);
    for (const Finding *pair = pair_at(plain, probe, 0); pair < pair_at(plain, probe + 1, 0); pair++) {
      Sums *sum = &sums[plain->record_groups[pair->record]];
      if (isnan(pair->score))
        continue;
      sum->best = is_better(plain, pair->score, sum->best.score) ? *pair : sum->best;
      sum->probes += sum->last_probe != probe;
      sum->last_probe = probe;
      is_covered[pair->record] = TRUE;
    }
  }
  for (guint64 record = 0; record < plain->record_count; record++) {
    sums[plain->record_groups[record]].records += is_covered[record];
    sums[plain->record_groups[record]].size += is_allowed(plain, record);
  }
  return sums;
}

static void add_list(const Plain *plain, guint64 list, GArray *findings) {
  const Subject *subject = plain->subject;
  gboolean counts = scores_by(plain, "votes") || scores_by(plain, "coverage");
  gboolean once = plain->self && subject->k == 0 && subject->threshold >= 0 && !counts && !picks(plain);
  guint64 list_size = 0;
  g_autofree Sums *sums = dup_sums(plain, list, &list_size);
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Finding));
  for (guint64 group = once ? list : 0; group < plain->record_group_count; group++) {
    const Sums *sum = &sums[group];
    Finding finding = {.list = list, .record = (gint64)group, .score = counts ? (double)sum->probes : sum->best.score};
    if (scores_by(plain, "coverage")) {
      finding.score /= (double)list_size;
      finding.reverse_score = (double)sum->records / (double)sum->size;
    }
    finding.shift = subject->records.labels || plain->probes.labels ? 0 : sum->best.shift;
    if (sum->probes > 0)
      g_array_append_val(all, finding);
  }
  g_array_sort_with_data(all, compare_findings, &(int){counts ? -1 : plain->direction});
  guint64 k = subject->k ? subject->k : subject->threshold >= 0 ? G_MAXUINT64 : 10;
  g_array_append_vals(findings, all->data, MIN(all->len, k));
}

/* Each record takes the lowest label among its matches, until none changes. */
static void add_clusters(const Plain *plain, GArray *findings) {
  g_autofree guint64 *labels = g_memdup2(plain->record_groups, (plain->record_count + 1) * sizeof(guint64));
  for (gboolean changed = TRUE; changed;) {
    changed = FALSE;
    for (const Finding *pair = plain->pairs; pair < pair_at(plain, plain->probe_count, 0); pair++) {
      gboolean lowers = !isnan(pair->score) && labels[pair->record] < labels[pair->list];
      labels[pair->list] = lowers ? labels[pair->record] : labels[pair->list];
      changed |= lowers;
    }
  }
  for (guint64 record = 0; record < plain->record_count; record++) {
    Finding finding = {.list = record, .record = (gint64)labels[record]};
    for (guint64 other = 0; other < plain->record_count; other++)
      finding.score += labels[other] == labels[record];
    if (finding.score > 1)
      g_array_append_val(findings, finding);
  }
}

GArray *subject_dup_findings(const Subject *subject) {
  Plain plain = {.subject = subject,
                 .probes = subject->probes.codes ? subject->probes : subject->records,
                 .self = !subject->probes.codes,
                 .direction = g_str_equal(subject->metric, "tanimoto") ? -1 : 1,
                 .record_count = subject->records.codes->count};
  plain.probe_count = plain.probes.codes->count;
  g_autofree guint64 *probe_groups = plain.probe_groups = number_groups(&plain.probes, &plain.probe_group_count);
  g_autofree guint64 *record_groups = plain.record_groups = number_groups(&subject->records, &plain.record_group_count);
  g_autofree Finding *pairs = plain.pairs = g_new(Finding, plain.probe_count * plain.record_count + 1);
  for (guint64 i = 0; i < plain.probe_count * plain.record_count; i++)
    pairs[i] = score_pair(&plain, i / plain.record_count, i % plain.record_count);
  drop_unwanted_pairs(&plain);
  GArray *findings = g_array_new(FALSE, FALSE, sizeof(Finding));
  if (subject->clusters)
    add_clusters(&plain, findings);
  for (guint64 list = 0; list < plain.probe_group_count && !subject->clusters; list++)
    add_list(&plain, list, findings);
  return findings;
}
