#include "engine/reduce/tally.h"

#include "device/budget.h"
#include "support/units.h"

/* About what an entry of either table takes, with its share of the table. */
#define ENTRY_BYTES 64
/* So few entries are not worth asking the system about its memory. */
#define FEW_ENTRIES 65536
/* GLib's tables count in 32 bits, and double as they grow. */
#define MAX_ENTRIES ((guint64)1 << 30)

/* A probe group with a record group, or with a record. */
typedef struct {
  guint64 probe_group, other;
} Pair;

typedef struct {
  Pair groups;
  double best;             /* the best pair's score, turned so that the lowest is best */
  guint64 probes, records; /* the rows of each group that have a match in the other */
  guint64 last_probe;
} Count;

struct Tally {
  const Reduction *reduction;
  GroupScore score;
  const RiffleGroups *probe_groups;
  guint64 *probe_sizes, *record_sizes; /* for coverage, where that side has groups */
  /* These two hold the probe groups that have not been passed on. That is one, unless the groups are scattered. */
  GHashTable *counts;          /* a set of Count */
  GHashTable *covered_records; /* a set of Pair */
  guint64 most_entries;        /* of both; 0 until they are more than a few */
  guint64 last_probe_group;

  Recipient *recipient, outlet;
  Delivery *delivery;
  GArray *reverse_scores; /* of the matches that `delivery` holds */
};

static guint hash_pair(gconstpointer data) {
  const Pair *pair = data;
  return (guint)((pair->probe_group * 0x9e3779b97f4a7c15 + pair->other) * 0x9e3779b97f4a7c15 >> 32);
}

static gboolean pairs_are_equal(gconstpointer first, gconstpointer second) {
  const Pair *a = first, *b = second;
  return a->probe_group == b->probe_group && a->other == b->other;
}

static gboolean pass_on(const RiffleBatch *batch, gpointer data, GError **error) {
  Tally *tally = data;
  RiffleBatch whole = *batch;
  if (tally->score == GROUP_SCORE_COVERAGE)
    whole.reverse_scores = (const double *)tally->reverse_scores->data;
  tally->recipient->matches = tally->outlet.matches;
  gboolean goes_on = !tally->recipient->func || tally->recipient->func(&whole, tally->recipient->data, error);
  g_array_set_size(tally->reverse_scores, 0);
  return goes_on;
}

/* Rows outside the subset count for nothing, as if they had been removed. */
static gboolean count_rows(Tally *tally, GError **error) {
  const Reduction *reduction = tally->reduction;
  Query query = reduction_get_base_query(reduction);
  if (tally->probe_groups) {
    tally->probe_sizes = groups_dup_sizes(tally->probe_groups, query.probe_subset, reduction->search.probe_rows, error);
    if (!tally->probe_sizes)
      return FALSE;
  }
  if (!reduction->options->record_groups)
    return TRUE;
  tally->record_sizes = groups_dup_sizes(reduction->options->record_groups, query.subset, reduction->records, error);
  return tally->record_sizes != NULL;
}

Tally *tally_new(const Reduction *reduction, Recipient *recipient, GError **error) {
  g_autoptr(Tally) tally = g_new(Tally, 1);
  *tally = (Tally){.reduction = reduction,
                   .score = query_options_get_group_score(reduction->options),
                   .probe_groups = query_options_get_probe_groups(reduction->options),
                   .counts = g_hash_table_new_full(hash_pair, pairs_are_equal, g_free, NULL),
                   .covered_records = g_hash_table_new_full(hash_pair, pairs_are_equal, g_free, NULL),
                   .recipient = recipient,
                   .outlet = {.func = pass_on, .data = tally, .cancellable = recipient->cancellable},
                   .reverse_scores = g_array_sized_new(FALSE, FALSE, sizeof(double), 1)};
  tally->delivery = delivery_new(&tally->outlet, 0);
  if (tally->score == GROUP_SCORE_COVERAGE && !count_rows(tally, error))
    return NULL;
  return g_steal_pointer(&tally);
}

void tally_free(Tally *tally) {
  g_free(tally->probe_sizes);
  g_free(tally->record_sizes);
  g_hash_table_unref(tally->counts);
  g_hash_table_unref(tally->covered_records);
  g_free(tally->delivery);
  g_array_unref(tally->reverse_scores);
  g_free(tally);
}

static int compare_counts(gconstpointer first, gconstpointer second, gpointer data) {
  const Count *a = *(Count *const *)first, *b = *(Count *const *)second;
  const Tally *tally = data;
  if (a->groups.probe_group != b->groups.probe_group)
    return a->groups.probe_group < b->groups.probe_group ? -1 : 1;
  if (tally->score == GROUP_SCORE_BEST && a->best != b->best)
    return a->best < b->best ? -1 : 1;
  if (tally->score != GROUP_SCORE_BEST && a->probes != b->probes)
    return a->probes > b->probes ? -1 : 1;
  return a->groups.other < b->groups.other ? -1 : 1;
}

static double share_of(guint64 rows, const guint64 *sizes, guint64 group) {
  return (double)rows / (double)(sizes ? sizes[group] : 1);
}

static double score_of(const Tally *tally, const Count *count) {
  if (tally->score == GROUP_SCORE_BEST)
    return tally->reduction->scoring.metric->direction * count->best + 0.0;
  return share_of(count->probes, tally->probe_sizes, count->groups.probe_group);
}

static gboolean deliver_counts(Tally *tally, GError **error) {
  guint length = 0;
  gpointer *keys = g_hash_table_get_keys_as_array(tally->counts, &length);
  g_autofree Count **counts = (Count **)keys;
  g_qsort_with_data((gconstpointer)counts, (int)length, sizeof(Count *), compare_counts, tally);
  guint64 k = query_options_get_k(tally->reduction->options), rank = 0;
  for (guint i = 0; i < length; i++) {
    const Count *count = counts[i];
    rank = i > 0 && count->groups.probe_group == counts[i - 1]->groups.probe_group ? rank + 1 : 1;
    if (k > 0 && rank > k)
      continue;
    if (!delivery_add(tally->delivery, count->groups.probe_group, (gint64)count->groups.other, score_of(tally, count),
                      error))
      return FALSE;
    double reverse_score = share_of(count->records, tally->record_sizes, count->groups.other);
    g_array_append_val(tally->reverse_scores, reverse_score);
  }
  g_hash_table_remove_all(tally->counts);
  g_hash_table_remove_all(tally->covered_records);
  return TRUE;
}

static void add_pair(Tally *tally, guint64 probe, guint64 record, double score) {
  Pair groups = {tally->last_probe_group, groups_find(tally->reduction->options->record_groups, record)};
  Count *count = g_hash_table_lookup(tally->counts, &groups);
  double turned = tally->reduction->scoring.metric->direction * score;
  if (!count) {
    count = g_new(Count, 1);
    *count = (Count){.groups = groups, .best = turned, .probes = 1, .last_probe = probe};
    g_hash_table_add(tally->counts, count);
  }
  count->best = MIN(count->best, turned);
  count->probes += count->last_probe != probe;
  count->last_probe = probe;
  Pair covered = {groups.probe_group, record};
  if (tally->score == GROUP_SCORE_COVERAGE && !g_hash_table_contains(tally->covered_records, &covered)) {
    g_hash_table_add(tally->covered_records, g_memdup2(&covered, sizeof covered));
    count->records++;
  }
}

/* GLib would abort the process if its tables ran out of memory. */
static gboolean check_room(Tally *tally, GError **error) {
  guint64 entries = (guint64)g_hash_table_size(tally->counts) + g_hash_table_size(tally->covered_records);
  if (entries < FEW_ENTRIES)
    return TRUE;
  if (tally->most_entries == 0) {
    guint64 bytes = MIN(host_memory_bytes(), address_space_left()) / 2;
    tally->most_entries = CLAMP(bytes / ENTRY_BYTES, FEW_ENTRIES, MAX_ENTRIES);
  }
  if (entries < tally->most_entries)
    return TRUE;
  return fail(error, RIFFLE_ERROR_MEMORY,
              "there is no host memory to score groups by more than %s matches at once; tighten --threshold, or put "
              "the rows of each probe group together",
              count_text(entries).text);
}

gboolean tally_add_pairs(const RiffleBatch *batch, gpointer data, GError **error) {
  Tally *tally = data;
  guint64 rotations = rotator_count(tally->reduction->rotator);
  for (gsize i = 0; i < batch->probe_count; i++) {
    if (batch->offsets[i] == batch->offsets[i + 1])
      continue;
    guint64 probe = batch->first_probe + i, probe_group = groups_find(tally->probe_groups, probe);
    gboolean ends_group = probe_group != tally->last_probe_group && groups_are_in_order(tally->probe_groups);
    if (ends_group && !deliver_counts(tally, error))
      return FALSE;
    tally->last_probe_group = probe_group;
    for (guint64 at = batch->offsets[i]; at < batch->offsets[i + 1]; at++) {
      if (!check_room(tally, error))
        return FALSE;
      add_pair(tally, probe, (guint64)batch->records[at] / rotations, batch->scores[at]);
    }
  }
  return TRUE;
}

gboolean tally_finish(Tally *tally, GError **error) {
  guint64 lists = tally->probe_groups ? tally->probe_groups->count : tally->reduction->search.probe_rows;
  return lists == 0 || (deliver_counts(tally, error) && delivery_finish(tally->delivery, lists - 1, error));
}
