/* The whole trace in small: when uploads, kernels and downloads ran, and which part is in view. */
#include "chart/palette.h"
#include "chart/parts.h"

#include <math.h>

#define PALEST_BIN 0.3
#define NARROWEST_FRAME 3

static const Traffic shown[] = {TRAFFIC_UPLOAD, TRAFFIC_SCAN, TRAFFIC_DOWNLOAD};

void overview_lay_out(Chart *chart) {
  for (gsize i = 0; i < G_N_ELEMENTS(shown); i++) {
    GArray *shares = chart->activity[shown[i]] = g_array_new(FALSE, FALSE, sizeof(double));
    const Lane *lane = timeline_get_traffic(chart->timeline, shown[i]);
    for (int x = 0; x + BIN_PIXELS <= chart->width; x += BIN_PIXELS) {
      gint64 from = chart_time_in(chart, chart->whole, chart->left + x);
      gint64 to = MAX(chart_time_in(chart, chart->whole, chart->left + x + BIN_PIXELS), from + 1);
      double share = MIN((double)lane_busy_between(lane, from, to) / (double)(to - from), 1);
      g_array_append_val(shares, share);
    }
  }
}

void overview_paint(const Chart *chart, const Pen *pen) {
  Band band = chart->overview;
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, "Overview", chart->left - NAME_GAP, band_middle(band), 1);
  pen_set_ink(pen, INK_FAINT);
  pen_fill(pen, chart->left, band.top, chart->width, band.height);
  double pitch = floor(band.height / 3);
  for (guint i = 0; i < G_N_ELEMENTS(shown); i++) {
    const GArray *shares = chart->activity[shown[i]];
    for (guint bin = 0; bin < shares->len; bin++) {
      double share = g_array_index(shares, double, bin);
      if (share <= 0)
        continue;
      pen_set_swatch(pen, palette_get_traffic(shown[i]), PALEST_BIN + (1 - PALEST_BIN) * share);
      pen_fill(pen, chart->left + bin * BIN_PIXELS, band.top + 2 + i * pitch, BIN_PIXELS, pitch - 2);
    }
  }
  double right = chart->left + chart->width;
  double begin = round(CLAMP(chart_x_in(chart, chart->whole, chart->span.begin), chart->left, right - NARROWEST_FRAME));
  double end = round(CLAMP(chart_x_in(chart, chart->whole, chart->span.end), begin + NARROWEST_FRAME, right));
  pen_set_colour(pen, &pen->paper, 0.55);
  pen_fill(pen, chart->left, band.top, begin - chart->left, band.height);
  pen_fill(pen, end, band.top, right - end, band.height);
  pen_set_ink(pen, INK_DIM);
  pen_outline(pen, begin, band.top, end - begin, band.height, 1);
}
