/* The plots: bandwidth as an area with its moving average as a line, and memory as an area. */
#include "chart/palette.h"
#include "chart/parts.h"
#include "chart/words.h"

#include <math.h>

#define AVERAGE_REACH 20 /* bins on each side */
#define STEADY_BINS 4
#define STEADY_TOLERANCE 0.02
#define HEADROOM 1.08
#define AREA_OPACITY 0.45
#define AREA_OPACITY_ON_DARK 0.6
#define PLOT_PADDING 2
#define LABEL_REACH 7
#define MIN_GRID_GAP 34

typedef double (*Measure)(const Chart *chart, const Strip *strip, gint64 from, gint64 to);

static double measure_rate(const Chart *chart, const Strip *strip, gint64 from, gint64 to) {
  return lane_bytes_between(strip->lane, from, to) * NS_PER_SECOND / (double)(to - from);
}

static double measure_memory(const Chart *chart, const Strip *strip, gint64 from, gint64 to) {
  return (double)memory_usage_peak_between(timeline_get_memory_usage(chart->timeline), (Pool)strip->subject, from, to);
}

/* Over the bin around `x`, leaving out what lies outside the chart or has yet to happen. */
static double measure_around(const Chart *chart, const Strip *strip, Measure measure, double x) {
  gint64 from = MAX(chart_time_at(chart, x - BIN_PIXELS / 2.0), chart->span.begin);
  gint64 to = MIN(chart_time_at(chart, x + BIN_PIXELS / 2.0), MIN(chart->span.end, timeline_get_end(chart->timeline)));
  return measure(chart, strip, from, MAX(to, from + 1));
}

/* A value for each bin, up to the end of the timeline. */
static GArray *sample(const Chart *chart, Strip *strip, Measure measure) {
  GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
  double width = chart_near_x_of(chart, timeline_get_end(chart->timeline), 0) - chart->left;
  for (int x = 0; x < width; x += BIN_PIXELS) {
    double value = measure_around(chart, strip, measure, chart->left + x + BIN_PIXELS / 2.0);
    g_array_append_val(values, value);
    strip->highest = MAX(strip->highest, value);
  }
  return values;
}

/* Marks the bins in which nothing moves, and those among STEADY_BINS or more of one rate. */
static gboolean *dup_steady_bins(const double *rates, guint count) {
  gboolean *is_steady = g_new0(gboolean, count);
  for (guint first = 0; first < count; first++) {
    guint length = 1;
    while (length < STEADY_BINS && first + length < count &&
           fabs(rates[first + length] - rates[first]) <= STEADY_TOLERANCE * rates[first])
      length++;
    is_steady[first] |= rates[first] == 0;
    for (guint i = 0; length == STEADY_BINS && i < length; i++)
      is_steady[first + i] = TRUE;
  }
  return is_steady;
}

/* The average smooths only what flickers. It never reaches into an idle or a steady stretch, since that would show
 * traffic where there is none, and a slope where the rate is flat. */
static GArray *dup_average(GArray *samples) {
  const double *rates = (const double *)samples->data;
  g_autofree gboolean *is_steady = dup_steady_bins(rates, samples->len);
  GArray *averages = g_array_copy(samples);
  for (guint bin = 0; bin < samples->len; bin++) {
    if (is_steady[bin])
      continue;
    guint first = bin, last = bin;
    double sum = rates[bin];
    while (first > 0 && bin - first < AVERAGE_REACH && !is_steady[first - 1])
      sum += rates[--first];
    while (last + 1 < samples->len && last - bin < AVERAGE_REACH && !is_steady[last + 1])
      sum += rates[++last];
    g_array_index(averages, double, bin) = sum / (last - first + 1);
  }
  return averages;
}

static double ceiling_of(const Chart *chart, const Strip *strip) {
  if (strip->subject == TRAFFIC_NONE)
    return 0;
  return strip->subject == TRAFFIC_UPLOAD ? chart->ceiling.upload : chart->ceiling.download;
}

void rate_lay_out(const Chart *chart, Strip *strip) {
  strip->samples = sample(chart, strip, measure_rate);
  strip->smooth = dup_average(strip->samples);
  strip->top = MAX(strip->highest, ceiling_of(chart, strip)) * HEADROOM;
}

void memory_lay_out(const Chart *chart, Strip *strip) {
  strip->samples = sample(chart, strip, measure_memory);
}

static double y_of(const Strip *strip, double share) {
  return round(band_bottom(strip->band) - PLOT_PADDING - (strip->band.height - 2 * PLOT_PADDING) * share);
}

static void paint_area(const Chart *chart, const Pen *pen, const Strip *strip, double top) {
  cairo_move_to(pen->cairo, chart->left, y_of(strip, 0));
  for (guint i = 0; i < strip->samples->len; i++) {
    double value = g_array_index(strip->samples, double, i);
    /* The least traffic still shows. */
    double y = MIN(y_of(strip, value / top), y_of(strip, 0) - (value > 0));
    cairo_line_to(pen->cairo, chart->left + i * BIN_PIXELS, y);
    cairo_line_to(pen->cairo, chart->left + (i + 1) * BIN_PIXELS, y);
  }
  cairo_line_to(pen->cairo, chart->left + strip->samples->len * BIN_PIXELS, y_of(strip, 0));
  cairo_fill(pen->cairo);
}

static void paint_average(const Chart *chart, const Pen *pen, const Strip *strip, double top) {
  double height = y_of(strip, 0) - y_of(strip, 1);
  for (guint i = 0; i < strip->smooth->len; i++)
    cairo_line_to(pen->cairo, chart->left + (i + 0.5) * BIN_PIXELS,
                  y_of(strip, 0) - height * g_array_index(strip->smooth, double, i) / top);
  cairo_set_line_width(pen->cairo, 1.5);
  cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke(pen->cairo);
}

/* Labels stand to the right of the plot, so that they hide none of it. */
static void write_level(const Chart *chart, const Pen *pen, const Strip *strip, const char *text, double y) {
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, text, chart->left + chart->width + SCALE_GAP,
            CLAMP(y, strip->band.top + LABEL_REACH, band_bottom(strip->band) - LABEL_REACH), 0);
}

static void paint_scale(const Chart *chart, const Pen *pen, const Strip *strip) {
  double step = round_step(strip->top * MIN(MIN_GRID_GAP / strip->band.height, 0.4));
  int stride = strip->band.height * step / strip->top < 3.5 * LABEL_REACH ? 2 : 1;
  double ceiling = ceiling_of(chart, strip);
  for (int i = (int)(strip->top / step); i > 0; i -= stride) {
    double y = y_of(strip, i * step / strip->top);
    /* The ceiling's label takes two lines. */
    if (ceiling > 0 && fabs(y - y_of(strip, ceiling / strip->top) - 2 * LABEL_REACH) < 3 * LABEL_REACH)
      continue;
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, chart->left, y, chart->width, 1);
    write_level(chart, pen, strip, rate_text(i * step, "B/s").text, y);
  }
}

static void paint_ceiling(const Chart *chart, const Pen *pen, const Strip *strip) {
  double y = y_of(strip, ceiling_of(chart, strip) / strip->top);
  pen_set_ink(pen, INK_DIM);
  for (int x = 0; x + 6 < chart->width; x += 10)
    pen_fill(pen, chart->left + x, y, 6, 1);
  write_level(chart, pen, strip, rate_text(ceiling_of(chart, strip), "B/s").text, y);
  double below = MAX(y, strip->band.top + LABEL_REACH) + 2 * LABEL_REACH;
  if (below + LABEL_REACH <= band_bottom(strip->band))
    write_level(chart, pen, strip, "ceiling", below);
}

/* cliloader gives sizes only with -dv. */
static const char *explain_emptiness(const Chart *chart, const Strip *strip) {
  if (lane_count_between(strip->lane, chart->span.begin, chart->span.end) > 0)
    return "The trace does not give the sizes of these transfers";
  if (strip->subject == TRAFFIC_NONE)
    return "No staging in this range";
  return strip->subject == TRAFFIC_UPLOAD ? "No uploads in this range" : "No downloads in this range";
}

void rate_paint(const Chart *chart, const Pen *pen, const Strip *strip) {
  pen_set_ink(pen, INK_GRID);
  pen_fill(pen, chart->left, y_of(strip, 0), chart->width, 1);
  if (strip->highest <= 0) {
    pen_write_tag(pen, explain_emptiness(chart, strip), chart->left + chart->width / 2, band_middle(strip->band), 0.5);
    return;
  }
  const Swatch *swatch =
      strip->subject == TRAFFIC_NONE ? palette_get(ACTIVITY_STAGE) : palette_get_traffic((Traffic)strip->subject);
  pen_set_swatch(pen, swatch, pen_is_on_dark(pen) ? AREA_OPACITY_ON_DARK : AREA_OPACITY);
  paint_area(chart, pen, strip, strip->top);
  pen_set_swatch(pen, swatch, 1);
  paint_average(chart, pen, strip, strip->top);
  paint_scale(chart, pen, strip);
  if (ceiling_of(chart, strip) > 0)
    paint_ceiling(chart, pen, strip);
}

void memory_paint(const Chart *chart, const Pen *pen, const Strip *strip) {
  pen_set_ink(pen, 0.18);
  paint_area(chart, pen, strip, MAX(strip->highest, 1));
  write_level(chart, pen, strip, strip->highest > 0 ? size_text((guint64)strip->highest).text : "None",
              band_middle(strip->band));
}

char *rate_dup_description(const Chart *chart, const Strip *strip, double x, double y) {
  guint bin = (guint)((x - chart->left) / BIN_PIXELS);
  if (!strip->samples || bin >= strip->samples->len)
    return NULL;
  if (strip->highest <= 0)
    return g_strdup(explain_emptiness(chart, strip));
  double rate = g_array_index(strip->samples, double, bin);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s: %s", strip->title, rate_text(rate, "B/s").text);
  if (ceiling_of(chart, strip) > 0)
    g_string_append_printf(text, ", %.0f%% of the ceiling", 100 * rate / ceiling_of(chart, strip));
  g_string_append_printf(text, "\nMoving average, the line: %s",
                         rate_text(g_array_index(strip->smooth, double, bin), "B/s").text);
  return g_string_free(text, FALSE);
}

char *memory_dup_description(const Chart *chart, const Strip *strip, double x, double y) {
  return g_strdup_printf("%s: %s", strip->title,
                         size_text((guint64)measure_around(chart, strip, measure_memory, x)).text);
}
