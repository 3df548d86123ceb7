/* The ratio test and the mutual test, which keep or drop each probe's best match. */
#include "engine/reduce/reduction.h"

#include "support/error.h"
#include "support/units.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  gint64 record;        /* with its rotation, as a search delivers it */
  double score, second; /* of the best match and of the next */
  guint8 found;         /* how many of those two there are */
  gboolean is_kept;
} Pick;

static Pick *new_picks(guint64 probes, GError **error) {
  Pick *picks = g_try_new0(Pick, probes + 1);
  if (!picks)
    error_set(error, RIFFLE_ERROR_MEMORY, "there is no host memory for the best matches of %s probes",
              count_text(probes).text);
  return picks;
}

static gboolean note_matches(const RiffleBatch *batch, gpointer picks, GError **error) {
  for (gsize i = 0; i < batch->probe_count; i++) {
    Pick *pick = (Pick *)picks + batch->first_probe + i;
    for (guint64 at = batch->offsets[i]; at < batch->offsets[i + 1]; at++, pick->found++) {
      if (pick->found == 0)
        *pick = (Pick){.record = batch->records[at], .score = batch->scores[at]};
      else
        pick->second = batch->scores[at];
    }
  }
  return TRUE;
}

static gboolean passes_ratio(const Reduction *reduction, const Pick *pick) {
  const QueryOptions *options = reduction->options;
  if (pick->found < 2 ||
      (options->has_threshold && !scoring_passes(&reduction->scoring, pick->score, options->threshold)))
    return FALSE;
  if (reduction->scoring.metric->is_squared)
    return sqrt(pick->score) < options->ratio * sqrt(pick->second);
  return pick->score < options->ratio * pick->second;
}

static guint64 row_of(const Reduction *reduction, const Pick *pick) {
  return (guint64)pick->record / rotator_count(reduction->rotator);
}

/* The records that some probe has picked, each once and in order. */
typedef struct {
  const Feed *gallery;
  guint64 *rows, count;
} Picked;

static int compare_rows(const void *first, const void *second) {
  guint64 a = *(const guint64 *)first, b = *(const guint64 *)second;
  return (a > b) - (a < b);
}

static void list_picked(const Reduction *reduction, const Pick *picks, Picked *picked) {
  guint64 kept = 0;
  for (const Pick *pick = picks; pick < picks + reduction->search.probe_rows; pick++) {
    if (pick->is_kept)
      picked->rows[kept++] = row_of(reduction, pick);
  }
  qsort(picked->rows, kept, sizeof(guint64), compare_rows);
  for (guint64 i = 0; i < kept; i++) {
    if (i == 0 || picked->rows[i] != picked->rows[i - 1])
      picked->rows[picked->count++] = picked->rows[i];
  }
}

static gboolean read_picked(gpointer data, guint64 first, guint64 count, void *into, GError **error) {
  const Picked *picked = data;
  for (guint64 i = 0; i < count; i++) {
    if (!feed_read(picked->gallery, picked->rows[first + i], 1, (guint8 *)into + i * picked->gallery->record_bytes,
                   error))
      return FALSE;
  }
  return TRUE;
}

/* Only the picked records need a best probe, so the gallery is not scanned again: they are the probes of a search whose
 * records are the probes. */
static gboolean search_back(const Reduction *reduction, Picked *picked, Pick *backs, GError **error) {
  DeviceSet *device_set = reduction->search.device_set;
  Feed feed = {.record_bytes = picked->gallery->record_bytes, .read = read_picked, .data = picked};
  RifflePassStats report = {0};
  Search search = {
      .device_set = device_set,
      .query = {.k = 1, .threshold = KEY_ANYTHING, .rotator = reduction->rotator},
      .probes = &feed,
      .probe_rows = picked->count,
      .other_records = reduction->search.probes,
      .other_record_count = reduction->search.probe_rows,
      .recipient = {.func = note_matches, .data = backs, .cancellable = reduction->search.recipient.cancellable},
      .progress = reduction->search.progress,
      .report = &report};
  Scoring scoring = scoring_of(reduction->scoring.metric, reduction->probe_shape, reduction->scoring.shape.type);
  if (!reduction_search(reduction, scoring, &search, error))
    return FALSE;
  /* A probe with NaN has set the flag for unscored records. */
  return !report.met_unscored || device_set_reset(device_set, error);
}

static gboolean keep_mutual(const Reduction *reduction, Pick *picks, GError **error) {
  guint64 probes = reduction->search.probe_rows;
  g_autofree guint64 *rows = g_try_new(guint64, probes + 1);
  if (!rows)
    return fail(error, RIFFLE_ERROR_MEMORY, "there is no host memory to check %s matches", count_text(probes).text);
  Picked picked = {.gallery = placement_get_feed(reduction->search.device_set->shards[0]->placement), .rows = rows};
  list_picked(reduction, picks, &picked);
  g_autofree Pick *backs = new_picks(picked.count, error);
  if (!backs || (picked.count > 0 && !search_back(reduction, &picked, backs, error)))
    return FALSE;
  for (guint64 probe = 0; probe < probes; probe++) {
    if (!picks[probe].is_kept)
      continue;
    guint64 row = row_of(reduction, &picks[probe]);
    const Pick *back = backs + ((guint64 *)bsearch(&row, rows, picked.count, sizeof row, compare_rows) - rows);
    picks[probe].is_kept = back->found > 0 && row_of(reduction, back) == probe;
  }
  return TRUE;
}

/* Under --self, every record has been a probe. */
static void keep_mutual_of_self(const Reduction *reduction, Pick *picks) {
  for (guint64 probe = 0; probe < reduction->search.probe_rows; probe++) {
    const Pick *back = &picks[row_of(reduction, &picks[probe])];
    picks[probe].is_kept &= back->found > 0 && row_of(reduction, back) == probe;
  }
}

static gboolean deliver_picks(const Pick *picks, guint64 probes, Recipient *recipient, GError **error) {
  g_autofree Delivery *delivery = delivery_new(recipient, 0);
  for (guint64 probe = 0; probe < probes; probe++) {
    if (picks[probe].is_kept && !delivery_add(delivery, probe, picks[probe].record, picks[probe].score, error))
      return FALSE;
  }
  return probes == 0 || delivery_finish(delivery, probes - 1, error);
}

gboolean picks_find(Reduction *reduction, Recipient *recipient, GError **error) {
  const QueryOptions *options = reduction->options;
  Query query = reduction_get_base_query(reduction);
  query.k = options->has_ratio ? 2 : 1;
  /* The second match counts in the ratio even where it misses the threshold. */
  if (options->has_ratio)
    query.threshold = KEY_ANYTHING;
  guint64 probes = reduction->exchange.rank > 0 ? 0 : reduction->search.probe_rows;
  g_autofree Pick *picks = new_picks(probes, error);
  Recipient matches = {.func = note_matches, .data = picks, .cancellable = recipient->cancellable};
  if (!picks || !reduction_find_pairs(reduction, &query, &matches, error))
    return FALSE;
  if (probes == 0)
    return TRUE;

  for (Pick *pick = picks; pick < picks + probes; pick++)
    pick->is_kept = options->has_ratio ? passes_ratio(reduction, pick) : pick->found > 0;
  if (options->mutual && options->self)
    keep_mutual_of_self(reduction, picks);
  else if (options->mutual && !keep_mutual(reduction, picks, error))
    return FALSE;
  return deliver_picks(picks, probes, recipient, error);
}
