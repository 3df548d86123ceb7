#include "model/map-traffic.h"

#include "diagnose/ledger.h"
#include "diagnose/mappings.h"

GByteArray *map_traffic_dup_recorded(const Profile *profile) {
  GByteArray *recorded = g_byte_array_sized_new(profile->operations->len);
  FOR_EACH_OPERATION(operation, profile) {
    guint8 traffic = operation->traffic;
    g_byte_array_append(recorded, &traffic, 1);
  }
  return recorded;
}

/* A diagnosis judges only the run, and cannot tell a small map's copy from the cost of its command. */
static Traffic traffic_of(const Operation *map, Traffic recorded) {
  gboolean is_judged = map->is_setup || mapping_may_copy(map);
  return is_judged || !map->has_command ? map->traffic : recorded;
}

static gboolean has_timed_copy(const Operation *map) {
  return map->has_command && !mapping_event_looks_free(map);
}

/* Some drivers copy outside the command's stamps: within the call, or in the wait that follows it. */
static Span span_of_copy(const Operation *map) {
  if (has_timed_copy(map))
    return (Span){map->begin, map->end};
  gint64 length = command_time(map) + map->overhead;
  gboolean is_within_call = 2 * (map->call_end - map->call_begin) >= length;
  return is_within_call ? (Span){map->call_end - length, map->call_end} : (Span){map->begin, map->begin + length};
}

typedef struct {
  Span span;
  guint64 bytes;
  Traffic traffic;
} Movement;

static int compare_starts(gconstpointer first, gconstpointer second) {
  const Movement *a = first, *b = second;
  return (a->span.begin > b->span.begin) - (a->span.begin < b->span.begin);
}

static gboolean has_hidden_copy(const Profile *profile) {
  FOR_EACH_OPERATION(operation, profile) {
    if (is_mapping(operation) && crosses_link(operation) && !has_timed_copy(operation))
      return TRUE;
  }
  return FALSE;
}

TrafficLanes *map_traffic_dup_lanes(Profile *profile, const GByteArray *recorded) {
  /* The rules have taken their losses out of each operation's times, and a new ledger puts them back. */
  if (has_hidden_copy(profile))
    ledger_free(ledger_new(profile));
  g_autoptr(GArray) movements = g_array_new(FALSE, FALSE, sizeof(Movement));
  for (guint i = 0; i < profile->operations->len; i++) {
    const Operation *map = profile_get_operation(profile, i);
    /* An allocation that uploads its contents has no command on the timeline either. */
    if (!(is_mapping(map) || is_filling_allocation(map)) || !(map->has_command || crosses_link(map)))
      continue;
    Span span = crosses_link(map) ? span_of_copy(map) : (Span){map->begin, map->end};
    Movement movement = {span, map->bytes, traffic_of(map, recorded->data[i])};
    g_array_append_val(movements, movement);
  }
  g_array_sort(movements, compare_starts);
  TrafficLanes *lanes = traffic_lanes_new();
  for (guint i = 0; i < movements->len; i++) {
    const Movement *movement = &g_array_index(movements, Movement, i);
    lane_append(lanes->of[movement->traffic], (Slice){movement->span.begin, movement->span.end, movement->bytes});
  }
  return lanes;
}
