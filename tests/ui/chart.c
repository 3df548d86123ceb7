/* The timeline's picture, with no display. */
#include "harness.h"

#include "../trace/script.h"
#include "chart/chart.h"
#include "chart/palette.h"
#include "chart/words.h"
#include "match/follow.h"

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
  facts.pass = (RifflePassStats){8900 * MS, 8950 * MS};
  assert_span(span_follow(&facts), 8900 * MS, 8950 * MS);
  facts.pass = (RifflePassStats){5000 * MS, 8000 * MS};
  assert_span(span_follow(&facts), 6000 * MS, 9000 * MS);
  facts.state = RUN_FINISHED;
  assert_span(span_follow(&facts), 5000 * MS, 8000 * MS);
}

static void test_instants_have_the_digits_that_matter(void) {
  g_assert_cmpstr(instant_text(4100 * MS, 20 * MS).text, ==, "4.10 s");
  g_assert_cmpstr(instant_text(4100 * MS + 35, 5).text, ==, "4.100 000 035 s");
  g_assert_cmpstr(instant_text(-1500, 500).text, ==, "−1.5 µs");
  g_assert_cmpstr(instant_text(40 * MS, 20 * MS).text, ==, "40 ms");
}

#define BRIEF_UPLOADS 4000
#define OUTLIER_AT (8 * MS)

/* One upload at 2 GB/s from 2 to 4 ms, then brief ones from 6 ms, of which one takes nine times as long. */
static Timeline *uploads_timeline(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  script_queue(trace, 1, "Upload");
  script_command(trace, (ScriptedCommand){1, 0, 1, TRAFFIC_UPLOAD, 4000000, MS, .begin = 2 * MS, .end = 4 * MS});
  for (gint64 i = 0; i < BRIEF_UPLOADS; i++) {
    gint64 begin = 6 * MS + i * 1000;
    script_command(trace, (ScriptedCommand){2 + i, 0, 1, TRAFFIC_UPLOAD, 64, begin, .begin = begin,
                                            .end = begin + (begin == OUTLIER_AT ? 900 : 100)});
  }
  Timeline *timeline = timeline_new(trace, G_MAXUINT);
  while (timeline_step(timeline)) {
  }
  return timeline;
}

static Chart lay_out(const Timeline *timeline, Span span, double height) {
  Chart chart = {timeline, span, {0, 10 * MS}};
  chart_lay_out(&chart, WIDTH, height);
  return chart;
}

static const Strip *upload_strip(const Chart *chart) {
  return chart_find_strip(chart, timeline_get_lane(chart->timeline, 1));
}

static void assert_described(const Chart *chart, gint64 time, const Strip *strip, const char *part) {
  g_autofree char *text = chart_dup_description(chart, chart_x_of(chart, time), band_middle(strip->band));
  if (part)
    assert_contains(text, part);
  else
    g_assert_null(text);
}

static void test_hover(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  g_auto(Chart) chart = lay_out(timeline, (Span){0, 10 * MS}, HEIGHT);
  assert_described(&chart, 3 * MS, upload_strip(&chart),
                   "clEnqueueWriteBuffer\nCommand of 2 ms, at 2.0 ms\n3.81 MiB, 2 GB/s");
  assert_described(&chart, 3 * MS, chart_get_strip(&chart, 0), "To device: 2 GB/s");
  assert_described(&chart, 5 * MS, upload_strip(&chart), NULL);
  assert_described(&chart, 6 * MS + MS / 2, upload_strip(&chart), " events");
}

static void test_an_outlier_inside_a_fold_is_marked_and_found(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  g_auto(Chart) chart = lay_out(timeline, (Span){0, 10 * MS}, HEIGHT);
  const Strip *strip = upload_strip(&chart);
  guint marked = 0;
  guint events = 0;
  for (guint i = 0; i < strip->blocks->len; i++) {
    marked += g_array_index(strip->blocks, Block, i).holds_outlier;
    events += g_array_index(strip->blocks, Block, i).fold.count;
  }
  g_assert_cmpuint(marked, ==, 1);
  g_assert_cmpuint(events, ==, BRIEF_UPLOADS + 1);
  EventNumber found = chart_find_event(&chart, chart_x_of(&chart, OUTLIER_AT), band_middle(strip->band));
  g_assert_cmpint(timeline_get_event(timeline, found)->begin, ==, OUTLIER_AT);
}

static void test_a_low_chart_scrolls_to_its_last_lane(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  g_auto(Chart) chart = lay_out(timeline, (Span){0, 10 * MS}, 100);
  g_assert_cmpfloat(upload_strip(&chart)->band.top, >, band_bottom(chart.body));
  chart.scroll = 1e6;
  chart_lay_out(&chart, WIDTH, 100);
  g_assert_cmpfloat(band_bottom(upload_strip(&chart)->band), ==, band_bottom(chart.body));
  assert_described(&chart, 3 * MS, upload_strip(&chart), "2 GB/s");
}

static guint32 pixel_at(const Chart *chart, double x, double y) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cairo = cairo_create(surface);
  g_auto(Pen) pen = {cairo, pango_cairo_create_layout(cairo), {0, 0, 0, 1}};
  chart_paint(chart, &pen);
  g_assert_cmpint(cairo_status(cairo), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy(cairo);
  cairo_surface_flush(surface);
  guint32 pixel = ((const guint32 *)cairo_image_surface_get_data(surface))[(int)y * WIDTH + (int)x];
  cairo_surface_destroy(surface);
  return pixel;
}

static void test_a_slice_has_its_colour_at_any_zoom(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  for (gint64 reach = 10; reach <= 3 * MS; reach *= 10) {
    g_auto(Chart) chart = lay_out(timeline, (Span){3 * MS - reach, 3 * MS + reach}, HEIGHT);
    chart.selection.event = 2;
    guint32 pixel = pixel_at(&chart, chart_x_of(&chart, 3 * MS), upload_strip(&chart)->band.top + 5);
    g_assert_cmpfloat_with_epsilon((pixel & 0xff) / 255.0, palette_get(ACTIVITY_WRITE)->fill.blue, 0.01);
  }
}

static void test_readback_and_updates_keep_their_colour_in_every_mode(void) {
  static const Activity activities[] = {ACTIVITY_WRITE, ACTIVITY_READ,  ACTIVITY_COPY,
                                        ACTIVITY_MAP,   ACTIVITY_UNMAP, ACTIVITY_KERNEL};
  for (gsize i = 0; i < G_N_ELEMENTS(activities); i++) {
    Event event = {.kind = EVENT_COMMAND, .activity = activities[i], .label = "results"};
    g_assert_cmpstr(palette_get_event(&event)->name, ==, "Readback");
    event.label = "update";
    g_assert_cmpstr(palette_get_event(&event)->name, ==, "Update");
  }
}

static void test_a_search_has_the_colours_of_its_stages(void) {
  static const char *const kernels[] = {"sample", "centre", "narrow", "pack", "scan", "score", "select"};
  for (gsize i = 0; i < G_N_ELEMENTS(kernels); i++) {
    Event event = {.kind = EVENT_COMMAND, .activity = ACTIVITY_KERNEL, .label = kernels[i]};
    g_assert_cmpstr(palette_get_event(&event)->name, ==, "Kernel");
  }
  Event work = {.kind = EVENT_WORK, .activity = ACTIVITY_STAGE, .name = "probes"};
  g_assert_true(palette_get_event(&work) == palette_get(ACTIVITY_STAGE));
  work.name = "pack";
  g_assert_cmpstr(palette_get_event(&work)->name, ==, "Update");
}

static void test_an_unmap_too_brief_for_its_bytes_has_no_rate(void) {
  Event unmap = {
      .end = MS, .bytes = 8000000, .kind = EVENT_COMMAND, .activity = ACTIVITY_UNMAP, .traffic = TRAFFIC_UPLOAD};
  g_assert_cmpfloat(event_get_rate(&unmap), ==, 8e9);
  unmap.end = 2000;
  g_assert_cmpfloat(event_get_rate(&unmap), ==, 0);
}

static void test_the_ceiling_scales_the_plot(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  g_auto(Chart) chart = lay_out(timeline, (Span){0, 10 * MS}, HEIGHT);
  const Strip *plot = chart_get_strip(&chart, 0);
  double x = chart_x_of(&chart, 3 * MS + MS / 4);
  double y = plot->band.top + plot->band.height * 0.8;
  g_assert_cmphex(pixel_at(&chart, x, y), !=, 0);
  chart.ceiling.upload = 40e9;
  chart_lay_out(&chart, WIDTH, HEIGHT);
  plot = chart_get_strip(&chart, 0);
  g_assert_cmphex(pixel_at(&chart, x, y), ==, 0);
  assert_described(&chart, 3 * MS, plot, "5% of the ceiling");
}

static void test_what_is_empty_collapses(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  g_auto(Chart) chart = lay_out(timeline, (Span){4 * MS + 1000, 5 * MS}, HEIGHT);
  g_assert_true(upload_strip(&chart)->is_collapsed && chart_get_strip(&chart, 0)->is_collapsed);
  double thin = upload_strip(&chart)->band.height;
  chart.context = chart.whole;
  chart_lay_out(&chart, WIDTH, HEIGHT);
  g_assert_cmpfloat(upload_strip(&chart)->band.height, >, thin);
  g_assert_false(chart_get_strip(&chart, 0)->is_collapsed);
  g_assert_true(chart_get_strip(&chart, 1)->is_collapsed);
}

static void test_two_charts_share_a_scale(void) {
  g_autoptr(Timeline) timeline = uploads_timeline();
  g_auto(Chart) fast = lay_out(timeline, (Span){0, 5 * MS}, HEIGHT);
  g_auto(Chart) slow = lay_out(timeline, (Span){6 * MS, 10 * MS}, HEIGHT);
  g_assert_cmpfloat(chart_get_strip(&slow, 0)->top, <, 1e9);
  chart_share_scales(&slow, &fast);
  g_assert_cmpfloat(chart_get_strip(&slow, 0)->top, >, 2e9);
  g_assert_cmpfloat(chart_get_strip(&slow, 0)->top, ==, chart_get_strip(&fast, 0)->top);
}

static void test_staging_is_plotted_where_memory_is_shared(void) {
  for (guint is_shared = 0; is_shared < 2; is_shared++) {
    g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
    trace_append(trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = "Device", .flags = is_shared});
    trace_append_imported(
        trace, &(TraceRecord){
                   .kind = RECORD_WORK, .activity = ACTIVITY_STAGE, .name = "stage", .bytes = 6000000, .end = 2 * MS});
    script_command(trace, (ScriptedCommand){1, 0, 1, TRAFFIC_UPLOAD, 1000, 2 * MS, .begin = 3 * MS, .end = 4 * MS});
    g_autoptr(Timeline) timeline = timeline_new(trace, G_MAXUINT);
    while (timeline_step(timeline)) {
    }
    g_auto(Chart) chart = lay_out(timeline, (Span){0, 10 * MS}, HEIGHT);
    assert_described(&chart, MS, chart_get_strip(&chart, 0), is_shared ? "Staging: 3 GB/s" : "To device: 0");
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/chart/zoom-and-pan-stay-within-the-run", test_zoom_and_pan_stay_within_the_run);
  g_test_add_func("/chart/following", test_following);
  g_test_add_func("/chart/instants-have-the-digits-that-matter", test_instants_have_the_digits_that_matter);
  g_test_add_func("/chart/hover", test_hover);
  g_test_add_func("/chart/an-outlier-inside-a-fold-is-marked-and-found",
                  test_an_outlier_inside_a_fold_is_marked_and_found);
  g_test_add_func("/chart/a-low-chart-scrolls-to-its-last-lane", test_a_low_chart_scrolls_to_its_last_lane);
  g_test_add_func("/chart/a-slice-has-its-colour-at-any-zoom", test_a_slice_has_its_colour_at_any_zoom);
  g_test_add_func("/chart/readback-and-updates-keep-their-colour-in-every-mode",
                  test_readback_and_updates_keep_their_colour_in_every_mode);
  g_test_add_func("/chart/the-ceiling-scales-the-plot", test_the_ceiling_scales_the_plot);
  g_test_add_func("/chart/a-search-has-the-colours-of-its-stages", test_a_search_has_the_colours_of_its_stages);
  g_test_add_func("/chart/a-brief-unmap-has-no-rate", test_an_unmap_too_brief_for_its_bytes_has_no_rate);
  g_test_add_func("/chart/what-is-empty-collapses", test_what_is_empty_collapses);
  g_test_add_func("/chart/two-charts-share-a-scale", test_two_charts_share_a_scale);
  g_test_add_func("/chart/staging-is-plotted-where-memory-is-shared", test_staging_is_plotted_where_memory_is_shared);
  return g_test_run();
}
