#include "engine/scan/pace.h"

#include "support/units.h"

/* Kernels number a scan's records in 32 bits. */
#define MAX_SPAN ((guint64)1 << 30)
#define SCAN_NANOSECONDS (NS_PER_SECOND / 40)
/* Merging this many candidates costs about as much as another scan's commands. */
#define CHEAP_CANDIDATES 8192

Pace pace_start(guint64 probes, guint64 depth, guint64 capacity, const ScanProgram *program, const DeviceInfo *device) {
  guint64 compared_bytes = device->type == DEVICE_GPU ? 16 * GIB : 256 * MIB;
  /* A compute unit takes some tens of milliseconds over so many bytes at worst. A long first scan spares the host the
   * candidates of several short ones. */
  guint64 bytes_a_unit = program->variant != variant_get_portable() ? 32 * GIB : compared_bytes / 8;
  guint64 selected_bytes = MAX(compared_bytes, bytes_a_unit * device->compute_units);
  guint64 bytes_a_record = program->scoring.shape.record_bytes * probes;
  return (Pace){.probes = probes,
                .depth = depth,
                .capacity = capacity,
                .span = CLAMP(compared_bytes / bytes_a_record, 1, MAX_SPAN),
                .selecting_span = CLAMP(selected_bytes / bytes_a_record, 1, MAX_SPAN)};
}

Pace pace_start_again(const Pace *batch, guint64 probes) {
  return (Pace){.probes = probes, .depth = batch->depth, .capacity = batch->capacity, .span = batch->span};
}

void pace_follow(Pace *pace, const Pace *earlier) {
  if (pace->seen > 0 || pace->flying > 0 || pace->has_overflowed)
    return;
  pace->span = earlier->span;
  pace->selecting_span = earlier->selecting_span;
}

static double records_behind_bounds(const Pace *pace) {
  return (double)MAX(pace->seen, pace->head_start);
}

guint64 pace_allow(const Pace *pace, guint64 wanted) {
  wanted = MIN(wanted, pace->span);
  if (pace->depth == 0)
    return wanted;
  /* With bounds from n records, each further n let about k candidates through for each probe. */
  guint64 unbounded =
      MAX(MIN(2 * pace->depth, pace->capacity / pace->probes), MIN(CHEAP_CANDIDATES, pace->capacity) / pace->probes);
  double matches = (double)pace->probes * (double)pace->depth;
  double fitting = (double)pace->capacity / 2 / matches * records_behind_bounds(pace);
  double ahead = MAX(3, CHEAP_CANDIDATES / matches) * records_behind_bounds(pace);
  wanted = (guint64)MIN((double)wanted, MAX((double)unbounded, MIN(fitting, ahead)));
  return pace->flying == 0 || (double)(pace->flying + wanted) <= MAX((double)unbounded, ahead) ? wanted : 0;
}

double pace_expect(const Pace *pace, guint64 records) {
  return (double)pace->probes * (double)records * pace_passing_share(pace);
}

double pace_passing_share(const Pace *pace) {
  return MIN(1, (double)pace->depth / MAX(records_behind_bounds(pace), 1));
}

gboolean pace_merges_cheaply(const Pace *pace, guint64 records) {
  records = MIN(records, pace->selecting_span);
  return pace->seen >= 2 * records && pace_expect(pace, records) <= 2 * CHEAP_CANDIDATES;
}

void pace_launched(Pace *pace, guint64 records) {
  pace->flying += records;
}

void pace_overflowed(Pace *pace, guint64 records) {
  pace->flying -= records;
  pace->has_overflowed = TRUE;
  pace->span = MAX(MIN(pace->span, records / 2), 1);
}

void pace_accepted(Pace *pace, guint64 records, guint64 candidates, gint64 nanoseconds) {
  pace->flying -= records;
  pace->seen += records;
  if (nanoseconds > 2 * SCAN_NANOSECONDS && records > pace->span / 2) {
    pace->span = MAX(records / 2, 1);
    return;
  }
  guint64 by_time = (guint64)(SCAN_NANOSECONDS / MAX(nanoseconds, 1));
  guint64 by_room = pace->capacity / 2 / MAX(candidates, 1);
  pace->span = MIN(MAX(pace->span, records * MIN(MIN(by_time, by_room), 4)), MAX_SPAN);
}

void pace_selected(Pace *pace, guint64 records, gint64 nanoseconds) {
  pace->seen += records;
  guint64 by_time = (guint64)(SCAN_NANOSECONDS / MAX(nanoseconds, 1));
  if (nanoseconds > 2 * SCAN_NANOSECONDS)
    pace->selecting_span = CLAMP(records / 2, 1, pace->selecting_span);
  else
    pace->selecting_span = MIN(MAX(pace->selecting_span, records * MIN(by_time, 4)), MAX_SPAN);
}
