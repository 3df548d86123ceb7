/* The picture of a timeline: an overview and a ruler, over strips on one time axis. It needs no widget. */
#pragma once

#include "chart/highlight.h"
#include "chart/pen.h"
#include "chart/span.h"
#include "device/link-rate.h"

typedef struct {
  double top, height;
} Band;

/* What the user has picked out. All zeros is nothing. */
typedef struct {
  EventNumber event;
  EventNumber awaited[TRACE_MAX_WAITS]; /* by the event, with zeros among them */
  Span range;
  GArray *evidence;         /* sorted ids of calls; other events fade */
  const char *evident_work; /* static: the name of the host's work that does not fade either, or NULL */
  /* The event's chunk, whose steps stand out: the `load` of its tag, and its events. 0 and NULL where it has none. */
  guint32 load;
  Highlight *chunk;
} Selection;

/* A fold, placed. */
typedef struct {
  Fold fold;
  EventNumber longest; /* or, where some of its events stand out, one of those */
  gint64 longest_length;
  double x, width;
  Band band;
  gboolean holds_outlier; /* its longest event is far longer than those of the row's other folds */
  gboolean is_faded;
} Block;

typedef enum {
  STRIP_RATE,
  STRIP_MEMORY,
  STRIP_LANE,
  STRIP_BUFFER,
  STRIP_HEADING,
} StripKind;

typedef struct {
  StripKind kind;
  const char *title;
  const Lane *lane; /* of a lane or a rate */
  int subject;      /* a rate's Traffic, which is TRAFFIC_NONE for staging; or a memory's Pool */
  double least_height, weight;
  const BufferLane *buffer;
  gboolean is_collapsed; /* it has nothing to show here, so it is only a thin line with its title */
  Band band;
  GArray *blocks;           /* of a lane, a row after a row */
  GArray *samples, *smooth; /* of a plot: a double for each bin, and a rate's moving average */
  double highest;           /* of the samples */
  double top;               /* of a rate's scale */
} Strip;

typedef struct {
  const Timeline *timeline;
  Span span;
  Span whole;       /* what the overview shows */
  gint64 origin;    /* the ruler's 0 */
  LinkRate ceiling; /* zeros where unknown */
  Selection selection;
  double scroll;          /* pixels of the strips that lie above the body; `chart_lay_out` clamps it */
  const Highlight *found; /* by a search, or NULL */
  /* A strip that is empty both in `span` and here collapses. It keeps strips still while the user zooms within it. */
  Span context;

  /* Set by `chart_lay_out`, in pixels. They hold until the timeline next grows. */
  double left, width; /* of the time axis, which has titles to its left and scales to its right */
  Band overview, ruler, body, legend;
  double strips_height, least_height; /* the least that the whole chart needs not to scroll */
  GArray *strips;
  GArray *activity[TRAFFIC_COUNT]; /* the overview's: the busy share of each bin */
} Chart;

void chart_lay_out(Chart *chart, double width, double height);
/* Gives the plots of two charts that are laid out the same scales. */
void chart_share_scales(Chart *chart, Chart *other);
void chart_clear(Chart *chart);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chart, chart_clear)

void chart_paint(const Chart *chart, const Pen *pen);
/* The event at a point, or the longest of the fold there; or 0. */
EventNumber chart_find_event(const Chart *chart, double x, double y);
/* The strip that shows a lane, or NULL. */
const Strip *chart_find_strip(const Chart *chart, const Lane *lane);
/* Plain text on what lies at a point, or NULL. */
char *chart_dup_description(const Chart *chart, double x, double y);
/* Draws that text beside the point. */
void chart_paint_hover(const Chart *chart, const Pen *pen, double x, double y);

static inline Strip *chart_get_strip(const Chart *chart, guint index) {
  return &g_array_index(chart->strips, Strip, index);
}

static inline double chart_x_in(const Chart *chart, Span span, gint64 time) {
  return chart->left + (double)(time - span.begin) * chart->width / (double)span_length(span);
}

static inline gint64 chart_time_in(const Chart *chart, Span span, double x) {
  return span.begin + (gint64)((x - chart->left) / chart->width * (double)span_length(span));
}

static inline double chart_x_of(const Chart *chart, gint64 time) {
  return chart_x_in(chart, chart->span, time);
}

static inline gint64 chart_time_at(const Chart *chart, double x) {
  return chart_time_in(chart, chart->span, x);
}

static inline double band_bottom(Band band) {
  return band.top + band.height;
}

static inline double band_middle(Band band) {
  return band.top + band.height / 2;
}

static inline gboolean band_holds(Band band, double y) {
  return y >= band.top && y < band_bottom(band);
}
