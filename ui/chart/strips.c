/* Chooses and orders a chart's strips. */
#include "chart/parts.h"
#include "chart/words.h"

#include <string.h>

/* Up to this many lanes all show, if only collapsed. Beyond it, those that are idle in view are left out. */
#define MAX_STANDING_LANES 12
#define LANE_HEIGHT 20
#define EXTRA_ROW_HEIGHT 8
#define THIN_HEIGHT 18
#define COLLAPSED_HEIGHT 14
#define PLOT_HEIGHT 36
#define LOW_PLOT_HEIGHT 22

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

static void add_or_collapse(GArray *strips, Strip strip, gboolean is_empty) {
  if (is_empty) {
    strip.is_collapsed = TRUE;
    strip.least_height = COLLAPSED_HEIGHT;
    strip.weight = 0;
  }
  add(strips, strip);
}

static Span get_context(const Chart *chart) {
  return span_length(chart->context) > 0 ? span_join(chart->span, chart->context) : chart->span;
}

/* The strip is that of a lane or of a rate. */
static void add_events(const Chart *chart, GArray *strips, Strip strip) {
  Span context = get_context(chart);
  add_or_collapse(strips, strip, lane_count_between(strip.lane, context.begin, context.end) == 0);
}

static gboolean shares_host_memory(const Timeline *timeline) {
  const GPtrArray *devices = timeline_get_devices(timeline);
  for (guint i = 0; i < devices->len; i++) {
    if (((const TraceRecord *)devices->pdata[i])->flags)
      return TRUE;
  }
  return FALSE;
}

/* Where memory is shared there is no link, and what feeds the device is the host's staging. */
static void add_rates(const Chart *chart, GArray *strips) {
  const Timeline *timeline = chart->timeline;
  const Lane *staging = timeline_get_staging(timeline);
  gboolean plots_staging = staging->row_count > 0 && shares_host_memory(timeline);
  if (plots_staging)
    add_events(chart, strips, (Strip){STRIP_RATE, "Staging", staging, TRAFFIC_NONE, PLOT_HEIGHT, 2});
  add_events(chart, strips,
             (Strip){STRIP_RATE, "To device", timeline_get_traffic(timeline, TRAFFIC_UPLOAD), TRAFFIC_UPLOAD,
                     plots_staging ? LOW_PLOT_HEIGHT : PLOT_HEIGHT, plots_staging ? 1 : 3});
  add_events(chart, strips,
             (Strip){STRIP_RATE, "To host", timeline_get_traffic(timeline, TRAFFIC_DOWNLOAD), TRAFFIC_DOWNLOAD,
                     LOW_PLOT_HEIGHT, 1});
}

static gboolean holds_chunks(const BufferLane *lane, Span span) {
  guint first = buffer_lane_find(lane, span.begin);
  return first < lane->loads->len && buffer_lane_get(lane, first)->begin < span.end;
}

static void add_buffers(const Chart *chart, GArray *strips) {
  const GArray *lanes = timeline_get_chunk_log(chart->timeline);
  gboolean names_devices = timeline_get_devices(chart->timeline)->len > 1;
  for (guint i = 0; i < lanes->len; i++) {
    const BufferLane *lane = &g_array_index(lanes, BufferLane, i);
    if (lane->buffer == 0)
      continue;
    ShortText name = buffer_text(lane->buffer);
    g_autofree char *title = names_devices ? g_strdup_printf("%u: %s", lane->device, name.text) : g_strdup(name.text);
    add_or_collapse(
        strips, (Strip){STRIP_BUFFER, g_intern_string(title), .least_height = LANE_HEIGHT, .weight = 1, .buffer = lane},
        !holds_chunks(lane, get_context(chart)));
  }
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
    add_events(chart, strips, (Strip){STRIP_LANE, lane->name, lane, .least_height = height, .weight = owner ? 1 : 0});
  }
}

GArray *strips_list(const Chart *chart) {
  GArray *strips = g_array_new(FALSE, FALSE, sizeof(Strip));
  const MemoryUsage *usage = timeline_get_memory_usage(chart->timeline);
  Span context = get_context(chart);
  add_rates(chart, strips);
  add_buffers(chart, strips);
  add_lanes(chart, strips);
  static const char *const titles[POOL_COUNT] = {"Device memory", "Pinned memory"};
  for (Pool pool = 0; pool < POOL_COUNT; pool++) {
    if (memory_usage_is_used(usage, pool))
      add_or_collapse(strips, (Strip){STRIP_MEMORY, titles[pool], NULL, (int)pool, THIN_HEIGHT, 0.3},
                      memory_usage_peak_between(usage, pool, context.begin, context.end) == 0);
  }
  return strips;
}
