/* Merges the ranks' sorted matches as they stream in, so that results need fit in no one's memory. */
#include "cluster/team.h"

#include "support/units.h"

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

struct Relay {
  const Team *team;
  int direction;
  guint64 k;
  Recipient recipient;
  Delivery *delivery;
  Inflow *inflows;
  GSequence *order;    /* of the inflows that have a next match; NULL until each has been heard from */
  guint64 probe, rank; /* of the latest match */
};

Relay *relay_new(const Team *team, int direction, guint64 k, Recipient recipient) {
  Relay *relay = g_new(Relay, 1);
  *relay = (Relay){team, direction, k, recipient, .inflows = g_new0(Inflow, team->size)};
  relay->delivery = delivery_new(&relay->recipient, 0);
  return relay;
}

void relay_free(Relay *relay) {
  for (guint i = 0; i < relay->team->size; i++)
    g_clear_pointer(&relay->inflows[i].message, g_bytes_unref);
  g_clear_pointer(&relay->order, g_sequence_free);
  g_free(relay->inflows);
  g_free(relay->delivery);
  g_free(relay);
}

static gboolean precedes(const Relay *relay, const Entry *a, const Entry *b) {
  if (a->probe != b->probe)
    return a->probe < b->probe;
  return a->score != b->score ? relay->direction * a->score < relay->direction * b->score : a->record < b->record;
}

static int compare_inflows(gconstpointer a, gconstpointer b, gpointer relay) {
  return a == b ? 0 : precedes(relay, ((const Inflow *)a)->next, ((const Inflow *)b)->next) ? -1 : 1;
}

static gboolean refill(Relay *relay, Inflow *inflow, GError **error) {
  g_clear_pointer(&inflow->message, g_bytes_unref);
  inflow->message = relay->team->receive(inflow->rank, error);
  if (!inflow->message)
    return FALSE;
  gsize length = 0;
  inflow->next = g_bytes_get_data(inflow->message, &length);
  inflow->end = length > 0 ? inflow->next + length / sizeof(Entry) : inflow->next;
  return TRUE;
}

static gboolean hear_from_all(Relay *relay, GError **error) {
  relay->order = g_sequence_new(NULL);
  for (guint rank = 1; rank < relay->team->size; rank++) {
    Inflow *inflow = &relay->inflows[rank];
    inflow->rank = rank;
    if (!refill(relay, inflow, error))
      return FALSE;
    if (inflow->next != inflow->end)
      g_sequence_insert_sorted(relay->order, inflow, compare_inflows, relay);
  }
  return TRUE;
}

static gboolean pass_on(Relay *relay, const Entry *entry, GError **error) {
  relay->rank = entry->probe == relay->probe ? relay->rank + 1 : 1;
  relay->probe = entry->probe;
  return (relay->k > 0 && relay->rank > relay->k) ||
         delivery_add(relay->delivery, entry->probe, entry->record, entry->score, error);
}

/* Passes on the others' matches that come before `own`, or with NULL all that are left. */
static gboolean catch_up(Relay *relay, const Entry *own, GError **error) {
  if (!relay->order && !hear_from_all(relay, error))
    return FALSE;
  while (!g_sequence_is_empty(relay->order)) {
    GSequenceIter *first = g_sequence_get_begin_iter(relay->order);
    Inflow *inflow = g_sequence_get(first);
    if (own && !precedes(relay, inflow->next, own))
      break;
    if (!pass_on(relay, inflow->next++, error) || (inflow->next == inflow->end && !refill(relay, inflow, error)))
      return FALSE;
    if (inflow->next == inflow->end)
      g_sequence_remove(first);
    else
      g_sequence_sort_changed(first, compare_inflows, relay);
  }
  return TRUE;
}

gboolean relay_results(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer data, GError **error) {
  Relay *relay = data;
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  for (gsize i = 0; i < probe_count; i++) {
    for (guint64 at = offsets[i]; at < offsets[i + 1]; at++)
      g_array_append_vals(entries, &(Entry){first_probe + i, records[at], scores[at]}, 1);
  }
  if (relay->team->rank > 0 && entries->len > 0)
    relay->team->send(entries->data, entries->len * sizeof(Entry));
  for (guint i = 0; i < entries->len && relay->team->rank == 0; i++) {
    const Entry *own = &g_array_index(entries, Entry, i);
    if (!catch_up(relay, own, error) || !pass_on(relay, own, error))
      return FALSE;
  }
  return TRUE;
}

gboolean relay_finish(Relay *relay, PlacementReport *placement, PassReport *pass, GError **error) {
  if (relay->team->rank > 0)
    relay->team->send(NULL, 0);
  else if (!catch_up(relay, NULL, error) ||
           (pass->probes > 0 && !delivery_finish(relay->delivery, pass->probes - 1, error)))
    return FALSE;
  pass->matches = relay->recipient.matches;
  pass->end = clock_now();
  return team_gather_reports(relay->team, placement, pass, error);
}
