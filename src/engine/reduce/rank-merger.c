#include "engine/reduce/rank-merger.h"

typedef struct {
  guint64 probe;
  gint64 record;
  double score;
} Entry;

/* Another rank's matches. An empty message ends them. */
typedef struct {
  guint rank;
  GBytes *message;
  const Entry *next, *end;
} Inflow;

struct RankMerger {
  const Exchange *exchange;
  int direction;
  guint64 k;
  GHashTable *passed; /* the latest list's groups, each of which several ranks may have; NULL without groups */
  Delivery *delivery;
  Inflow *inflows;
  GSequence *order;    /* of the inflows that have a next match; NULL until each has been heard from */
  guint64 probe, rank; /* of the latest match */
};

RankMerger *rank_merger_new(const Exchange *exchange, int direction, const Query *query, Recipient *recipient) {
  RankMerger *merger = g_new(RankMerger, 1);
  *merger = (RankMerger){.exchange = exchange,
                         .direction = direction,
                         .k = query->k,
                         .passed = query->record_groups ? g_hash_table_new(NULL, NULL) : NULL,
                         .delivery = delivery_new(recipient, 0),
                         .inflows = g_new0(Inflow, exchange->size)};
  return merger;
}

void rank_merger_free(RankMerger *merger) {
  for (guint i = 0; i < merger->exchange->size; i++)
    g_clear_pointer(&merger->inflows[i].message, g_bytes_unref);
  g_clear_pointer(&merger->order, g_sequence_free);
  g_clear_pointer(&merger->passed, g_hash_table_unref);
  g_free(merger->inflows);
  g_free(merger->delivery);
  g_free(merger);
}

static gboolean precedes(const RankMerger *merger, const Entry *a, const Entry *b) {
  if (a->probe != b->probe)
    return a->probe < b->probe;
  return a->score != b->score ? merger->direction * a->score < merger->direction * b->score : a->record < b->record;
}

static int compare_inflows(gconstpointer a, gconstpointer b, gpointer merger) {
  if (a == b)
    return 0;
  return precedes(merger, ((const Inflow *)a)->next, ((const Inflow *)b)->next) ? -1 : 1;
}

static gboolean refill(RankMerger *merger, Inflow *inflow, GError **error) {
  g_clear_pointer(&inflow->message, g_bytes_unref);
  inflow->message = merger->exchange->receive(inflow->rank, merger->exchange->data, error);
  if (!inflow->message)
    return FALSE;
  gsize length = 0;
  inflow->next = g_bytes_get_data(inflow->message, &length);
  inflow->end = length > 0 ? inflow->next + length / sizeof(Entry) : inflow->next;
  return TRUE;
}

static gboolean hear_from_all(RankMerger *merger, GError **error) {
  merger->order = g_sequence_new(NULL);
  for (guint rank = 1; rank < merger->exchange->size; rank++) {
    Inflow *inflow = &merger->inflows[rank];
    inflow->rank = rank;
    if (!refill(merger, inflow, error))
      return FALSE;
    if (inflow->next != inflow->end)
      g_sequence_insert_sorted(merger->order, inflow, compare_inflows, merger);
  }
  return TRUE;
}

static gboolean pass_on(RankMerger *merger, const Entry *entry, GError **error) {
  if (merger->passed && entry->probe != merger->probe)
    g_hash_table_remove_all(merger->passed);
  if (merger->passed && !g_hash_table_add(merger->passed, GSIZE_TO_POINTER(entry->record)))
    return TRUE;
  merger->rank = entry->probe == merger->probe ? merger->rank + 1 : 1;
  merger->probe = entry->probe;
  if (merger->k > 0 && merger->rank > merger->k)
    return TRUE;
  return delivery_add(merger->delivery, entry->probe, entry->record, entry->score, error);
}

/* Passes on the others' matches that come before `own`, or with NULL all that are left. */
static gboolean catch_up(RankMerger *merger, const Entry *own, GError **error) {
  if (!merger->order && !hear_from_all(merger, error))
    return FALSE;
  while (!g_sequence_is_empty(merger->order)) {
    GSequenceIter *first = g_sequence_get_begin_iter(merger->order);
    Inflow *inflow = g_sequence_get(first);
    if (own && !precedes(merger, inflow->next, own))
      break;
    if (!pass_on(merger, inflow->next, error))
      return FALSE;
    inflow->next++;
    if (inflow->next == inflow->end && !refill(merger, inflow, error))
      return FALSE;
    if (inflow->next == inflow->end)
      g_sequence_remove(first);
    else
      g_sequence_sort_changed(first, compare_inflows, merger);
  }
  return TRUE;
}

gboolean rank_merger_results(const RiffleBatch *batch, gpointer data, GError **error) {
  RankMerger *merger = data;
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  for (gsize i = 0; i < batch->probe_count; i++) {
    for (guint64 at = batch->offsets[i]; at < batch->offsets[i + 1]; at++)
      g_array_append_vals(entries, &(Entry){batch->first_probe + i, batch->records[at], batch->scores[at]}, 1);
  }
  if (merger->exchange->rank > 0 && entries->len > 0)
    merger->exchange->send(entries->data, entries->len * sizeof(Entry), merger->exchange->data);
  for (guint i = 0; i < entries->len && merger->exchange->rank == 0; i++) {
    const Entry *own = &g_array_index(entries, Entry, i);
    if (!catch_up(merger, own, error) || !pass_on(merger, own, error))
      return FALSE;
  }
  return TRUE;
}

gboolean rank_merger_finish(RankMerger *merger, guint64 lists, GError **error) {
  if (merger->exchange->rank > 0) {
    merger->exchange->send(NULL, 0, merger->exchange->data);
    return TRUE;
  }
  return catch_up(merger, NULL, error) && (lists == 0 || delivery_finish(merger->delivery, lists - 1, error));
}
