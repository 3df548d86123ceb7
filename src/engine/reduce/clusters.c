/* Connected groups of duplicates.
 *
 * Every pair within the threshold joins its records in a forest. A cluster of a million records has too many pairs to
 * visit, but those within a cluster add nothing. So growing samples of the records first find the large clusters. Then
 * the other records are searched among themselves, and each large cluster against what lies outside it. */
#include "engine/reduce/reduction.h"

#include "support/error.h"
#include "support/random.h"
#include "support/units.h"

/* A large cluster gets a search of its own, which pays only with so many probes. */
#define MIN_LARGE_CLUSTER 512
/* With fewer records, all their pairs are few enough to visit. */
#define MIN_SAMPLED_RECORDS 4096
#define SAMPLE_GROWTH 16
/* The last sample has at most one of so many records. */
#define MIN_STRETCH 64
#define PARENTS_A_MESSAGE ((guint64)1 << 20)
#define NO_RECORD G_MAXUINT32

typedef struct {
  Reduction *reduction;
  Forest forest;
  RiffleSubset *rest; /* the records that may be matched, and are in no large cluster */
} Clustering;

static void clustering_clear(Clustering *clustering) {
  forest_clear(&clustering->forest);
  riffle_subset_unref(clustering->rest);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Clustering, clustering_clear)

static void set_member(RiffleSubset *subset, guint64 record, gboolean is_member) {
  riffle_subset_set(subset, 1, &(gint64){(gint64)record}, is_member, NULL);
}

static Search search_between(Clustering *clustering, const RiffleSubset *probes, const RiffleSubset *records) {
  Search search = clustering->reduction->search;
  search.query = reduction_get_base_query(clustering->reduction);
  search.query.probe_subset = probes;
  search.query.subset = records;
  search.query.both_ways = probes != records;
  search.query.forest = &clustering->forest;
  return search;
}

/* Every rank must find the same large clusters, so each takes the sample past the whole gallery. */
static gboolean search_sample(Clustering *clustering, guint64 count, GError **error) {
  const Reduction *reduction = clustering->reduction;
  g_autoptr(RiffleSubset) sample = riffle_subset_new(reduction->records, FALSE, error);
  if (!sample)
    return FALSE;
  guint64 stretch = reduction->records / count;
  for (guint64 i = 0; i < count; i++) {
    guint64 end = (i + 1) * stretch;
    guint64 record = subset_find_next(clustering->rest, i * stretch + random_at(count, i) % stretch, end);
    if (record < end)
      set_member(sample, record, TRUE);
  }
  Search search = search_between(clustering, sample, reduction->options->subset);
  if (reduction->exchange.size > 1) {
    search.other_records = search.probes;
    search.other_record_count = reduction->records;
  }
  return reduction_search(reduction, reduction->scoring, &search, error);
}

static gboolean find_large_clusters(Clustering *clustering, GError **error) {
  guint64 records = clustering->reduction->records;
  for (guint64 count = 1; records >= MIN_SAMPLED_RECORDS && count <= records / MIN_STRETCH; count *= SAMPLE_GROWTH) {
    g_autofree guint32 *sizes =
        search_sample(clustering, count, error) ? forest_flatten(&clustering->forest, error) : NULL;
    if (!sizes)
      return FALSE;
    for (guint64 record = 0; record < records; record++) {
      if (sizes[clustering->forest.parents[record]] >= MIN_LARGE_CLUSTER)
        set_member(clustering->rest, record, FALSE);
    }
  }
  return TRUE;
}

/* For each record, the next of its cluster. The forest must be flat. */
static guint32 *link_members(const Forest *forest, GError **error) {
  guint32 *next = g_try_new0(guint32, forest->records);
  if (!next) {
    error_set(error, RIFFLE_ERROR_MEMORY, "there is no host memory to list the large clusters");
    return NULL;
  }
  for (guint64 record = 0; record < forest->records; record++) {
    guint32 root = forest->parents[record];
    next[record] = root == record ? NO_RECORD : next[root];
    if (root != record)
      next[root] = (guint32)record;
  }
  return next;
}

/* Each large cluster meets the records that are in neither it nor an earlier one. A root is met before its cluster's
 * other records, and takes them out of `outside`. */
static gboolean search_large_clusters(Clustering *clustering, GError **error) {
  const Reduction *reduction = clustering->reduction;
  guint64 records = reduction->records;
  g_autofree guint32 *next = link_members(&clustering->forest, error);
  g_autoptr(RiffleSubset) outside = next ? subset_copy(reduction->options->subset, records, error) : NULL;
  g_autoptr(RiffleSubset) members = outside ? riffle_subset_new(records, FALSE, error) : NULL;
  if (!members)
    return FALSE;
  for (guint64 root = 0; root < records; root++) {
    if (!subset_has(outside, root) || subset_has(clustering->rest, root))
      continue;
    for (guint32 record = (guint32)root; record != NO_RECORD; record = next[record])
      set_member(members, record, TRUE);
    subset_narrow(outside, members, FALSE);
    Search search = search_between(clustering, members, outside);
    if (subset_find_next(outside, 0, records) < records &&
        !reduction_search(reduction, reduction->scoring, &search, error))
      return FALSE;
    subset_narrow(members, members, FALSE);
  }
  return TRUE;
}

static gboolean join_all_pairs(Clustering *clustering, GError **error) {
  Reduction *reduction = clustering->reduction;
  const RiffleSubset *rest = reduction->options->subset;
  if (!find_large_clusters(clustering, error))
    return FALSE;
  if (subset_count(clustering->rest, 0, reduction->records) < subset_count(rest, 0, reduction->records)) {
    rest = clustering->rest;
    if (!search_large_clusters(clustering, error))
      return FALSE;
  }
  if (subset_find_next(rest, 0, reduction->records) == reduction->records)
    return TRUE;
  Search search = search_between(clustering, rest, rest);
  gboolean searched = reduction_search(reduction, reduction->scoring, &search, error);
  reduction->search.unscorable_probes = search.unscorable_probes;
  return searched;
}

static gboolean merge_forests(const Exchange *exchange, Forest *forest, GError **error) {
  for (guint64 first = 0; first < forest->records; first += PARENTS_A_MESSAGE) {
    guint64 count = MIN(forest->records - first, PARENTS_A_MESSAGE);
    if (exchange->rank > 0)
      exchange->send(forest->parents + first, count * sizeof(guint32), exchange->data);
    for (guint rank = 1; rank < exchange->size && exchange->rank == 0; rank++) {
      g_autoptr(GBytes) message = exchange->receive(rank, exchange->data, error);
      if (!message)
        return FALSE;
      if (g_bytes_get_size(message) != count * sizeof(guint32))
        return fail(error, RIFFLE_ERROR_USAGE, "rank %u has clustered another gallery than rank 0", rank);
      const guint32 *parents = g_bytes_get_data(message, NULL);
      for (guint64 i = 0; i < count; i++)
        forest_join(forest, first + i, parents[i]);
    }
  }
  return TRUE;
}

static gboolean deliver_clusters(Forest *forest, Recipient *recipient, GError **error) {
  g_autofree guint32 *sizes = forest_flatten(forest, error);
  if (!sizes)
    return FALSE;
  g_autofree Delivery *delivery = delivery_new(recipient, 0);
  for (guint64 record = 0; record < forest->records; record++) {
    guint32 root = forest->parents[record];
    if (sizes[root] > 1 && !delivery_add(delivery, record, root, sizes[root], error))
      return FALSE;
  }
  return forest->records == 0 || delivery_finish(delivery, forest->records - 1, error);
}

gboolean clusters_find(Reduction *reduction, Recipient *recipient, GError **error) {
  g_auto(Clustering) clustering = {.reduction = reduction};
  clustering.rest = subset_copy(reduction->options->subset, reduction->records, error);
  if (!clustering.rest || !forest_init(&clustering.forest, reduction->records, error))
    return FALSE;
  if (!join_all_pairs(&clustering, error) || !merge_forests(&reduction->exchange, &clustering.forest, error))
    return FALSE;
  return reduction->exchange.rank > 0 || deliver_clusters(&clustering.forest, recipient, error);
}
