/* Chooses and orders a chart's strips. */
#include "chart/parts.h"

#include <string.h>

/* Up to this many lanes all show, so that none comes and goes. Beyond it, those that are idle in view are left out. */
#define MAX_STANDING_LANES 12
#define LANE_HEIGHT 20
#define EXTRA_ROW_HEIGHT 8
#define THIN_HEIGHT 18

static int compare_lanes(gconstpointer one, gconstpointer other) {
  const Lane *a = *(const Lane *const *)one;
  const Lane *b = *(const Lane *const *)other;
  if (a->kind != b->kind)
    return (int)a->kind - (int)b->kind;
  if (a->owner != b->owner)
    return strverscmp(a->owner, b->owner);
  return (a->number > b->number) - (a->number < b->number);
}

static GPtrArray *list_lanes(const Chart *chart) {
  GPtrArray *lanes = g_ptr_array_new();
  guint count = timeline_get_lane_count(chart->timeline);
  for (guint i = 0; i < count; i++) {
    const Lane *lane = timeline_get_lane(chart->timeline, i);
    if (count <= MAX_STANDING_LANES || lane_count_between(lane, chart->span.begin, chart->span.end) > 0)
      g_ptr_array_add(lanes, (gpointer)lane);
  }
  g_ptr_array_sort(lanes, compare_lanes);
  return lanes;
}

static void add(GArray *strips, Strip strip) {
  g_array_append_val(strips, strip);
}

static void add_lanes(const Chart *chart, GArray *strips) {
  g_autoptr(GPtrArray) lanes = list_lanes(chart);
  const char *owner = NULL;
  for (guint i = 0; i < lanes->len; i++) {
    const Lane *lane = lanes->pdata[i];
    if (lane->owner != owner && timeline_has_other_owners(chart->timeline, lane))
      add(strips, (Strip){STRIP_HEADING, lane->owner, .least_height = THIN_HEIGHT});
    owner = lane->owner;
    double height = (owner ? LANE_HEIGHT : THIN_HEIGHT) + EXTRA_ROW_HEIGHT * (lane->row_count - 1);
    add(strips, (Strip){STRIP_LANE, lane->name, lane, .least_height = height, .weight = owner ? 1 : 0});
  }
}

GArray *strips_list(const Chart *chart) {
  GArray *strips = g_array_new(FALSE, FALSE, sizeof(Strip));
  const Timeline *timeline = chart->timeline;
  add(strips, (Strip){STRIP_RATE, "To device", timeline_get_traffic(timeline, TRAFFIC_UPLOAD), TRAFFIC_UPLOAD, 44, 3});
  add(strips,
      (Strip){STRIP_RATE, "To host", timeline_get_traffic(timeline, TRAFFIC_DOWNLOAD), TRAFFIC_DOWNLOAD, 30, 1});
  add_lanes(chart, strips);
  static const char *const titles[POOL_COUNT] = {"Device memory", "Pinned memory"};
  for (Pool pool = 0; pool < POOL_COUNT; pool++) {
    if (memory_usage_is_used(timeline_get_memory_usage(timeline), pool))
      add(strips, (Strip){STRIP_MEMORY, titles[pool], NULL, (int)pool, THIN_HEIGHT, 0.3});
  }
  return strips;
}
