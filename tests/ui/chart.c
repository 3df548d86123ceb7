/* The timeline's picture, with no display. */
#include "harness.h"

#include "../trace/script.h"
#include "chart/chart.h"
#include "chart/palette.h"
#include "support/units.h"

#define WIDTH 1000
#define HEIGHT 400
#define MS (NS_PER_SECOND / 1000)

static void assert_span(Span span, gint64 begin, gint64 end) {
  g_assert_cmpint(span.begin, ==, begin);
  g_assert_cmpint(span.end, ==, end);
}

static void test_zoom_and_pan_stay_within_the_run(void) {
  Span run = {0, 10000};
  assert_span(span_zoom((Span){1000, 5000}, 2, 0.25, run), 1500, 3500);
  assert_span(span_zoom((Span){1000, 5000}, 0.01, 0.25, run), 0, 10000);
  g_assert_cmpint(span_length(span_zoom(run, 1e12, 0.5, run)), >, 0);
  assert_span(span_pan((Span){1000, 5000}, 0.5, run), 3000, 7000);
  assert_span(span_pan((Span){1000, 5000}, -3, run), 0, 4000);
  assert_span(span_pan((Span){1000, 5000}, 3, run), 6000, 10000);
}

static void test_following(void) {
  RunFacts facts = {.placed_at = 1000 * MS, .elapsed = 9000 * MS};
  assert_span(span_follow(&facts), 1000 * MS, 9000 * MS);
  facts.passes = 2;
  facts.pass = (PassReport){8900 * MS, 8950 * MS};
  assert_span(span_follow(&facts), 8900 * MS, 8950 * MS);
  facts.pass = (PassReport){5000 * MS, 8000 * MS};
  assert_span(span_follow(&facts), 6000 * MS, 9000 * MS);
  facts.state = RUN_FINISHED;
  assert_span(span_follow(&facts), 5000 * MS, 8000 * MS);
}

/* One upload at 2 GB/s from 2 to 4 ms, then a thousand brief ones from 6 ms. */
static Timeline *uploads_timeline(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  script_queue(trace, 1, "Upload");
  script_command(trace, (ScriptedCommand){1, 0, 1, TRAFFIC_UPLOAD, 4000000, MS, .begin = 2 * MS, .end = 4 * MS});
  for (gint64 i = 0; i < 1000; i++) {
    gint64 begin = 6 * MS + i * 1000;
    script_command(trace,
                   (ScriptedCommand){2 + i, 0, 1, TRAFFIC_UPLOAD, 64, begin, .begin = begin, .end = begin + 500});
  }
  Timeline *timeline = timeline_new(trace, G_MAXUINT);
  while (timeline_step(timeline)) {
  }
  return timeline;
}

static void assert_described(const Chart *chart, gint64 time, Band band, const char *part) {
  g_autofree char *text = chart_dup_description(chart, chart_x_of(chart, time), band.top + band.height / 2);
  if (part)
    assert_contains(text, part);
  else
    g_assert_null(text);
}

static void test_hover(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  Chart chart = {timeline, {0, 10 * MS}};
  chart_lay_out(&chart, WIDTH, HEIGHT);
  Band upload = chart_lane_band(&chart, 1);
  assert_described(&chart, 3 * MS, upload, "clEnqueueWriteBuffer\n2 ms, at 2 ms\n3.81 MiB, 2 GB/s");
  assert_described(&chart, 3 * MS, chart.plot, "Upload 2 GB/s");
  assert_described(&chart, 5 * MS, upload, NULL);
  assert_described(&chart, 6 * MS + MS / 2, upload, " events");
}

static cairo_surface_t *paint(const Chart *chart) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cairo = cairo_create(surface);
  g_autoptr(PangoLayout) text = pango_cairo_create_layout(cairo);
  chart_paint(chart, &(Pen){cairo, text, {0, 0, 0, 1}});
  g_assert_cmpint(cairo_status(cairo), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy(cairo);
  cairo_surface_flush(surface);
  return surface;
}

static guint32 pixel_at(const Chart *chart, double x, double y) {
  cairo_surface_t *surface = paint(chart);
  guint32 pixel = ((const guint32 *)cairo_image_surface_get_data(surface))[(int)y * WIDTH + (int)x];
  cairo_surface_destroy(surface);
  return pixel;
}

static void test_a_slice_has_its_colour_at_any_zoom(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  for (gint64 reach = 10; reach <= 3 * MS; reach *= 10) {
    Chart chart = {timeline, {3 * MS - reach, 3 * MS + reach}};
    chart_lay_out(&chart, WIDTH, HEIGHT);
    guint32 pixel = pixel_at(&chart, chart_x_of(&chart, 3 * MS), chart_lane_band(&chart, 1).top + 5);
    g_assert_cmpfloat_with_epsilon((pixel & 0xff) / 255.0, palette_get(ACTIVITY_WRITE)->fill.blue, 0.01);
  }
}

static void test_the_ceiling_is_drawn_and_scales_the_plot(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  Chart chart = {timeline, {0, 10 * MS}};
  chart_lay_out(&chart, WIDTH, HEIGHT);
  double x = chart_x_of(&chart, 3 * MS + MS / 4);
  double y = chart.plot.top + chart.plot.height * 0.6;
  g_assert_cmphex(pixel_at(&chart, x, y), !=, 0);
  chart.ceiling = 60e9;
  g_assert_cmphex(pixel_at(&chart, x, y), ==, 0);
  g_assert_cmphex(pixel_at(&chart, chart.left + 2, chart.plot.top + chart.plot.height / 7 + 0.5) >> 24, >, 0x80);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/chart/zoom-and-pan-stay-within-the-run", test_zoom_and_pan_stay_within_the_run);
  g_test_add_func("/chart/following", test_following);
  g_test_add_func("/chart/hover", test_hover);
  g_test_add_func("/chart/a-slice-has-its-colour-at-any-zoom", test_a_slice_has_its_colour_at_any_zoom);
  g_test_add_func("/chart/the-ceiling-is-drawn-and-scales-the-plot", test_the_ceiling_is_drawn_and_scales_the_plot);
  return g_test_run();
}
