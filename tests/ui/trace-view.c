/* The timeline and its panes in the real window, on a trace whose every figure is known. */
#include "test-window.h"

#include "../trace/script.h"
#include "support/units.h"
#include "trace-view/panes/event-query.h"
#include "trace-view/panes/events-pane.h"
#include "trace-view/trace-view.h"

#include <gdk/x11/gdkx.h>

#define MS (NS_PER_SECOND / 1000)
#define TURNS 40
#define SLOW_TURN 30

enum {
  UPLOAD = 1,
  COMPUTE
};

static TraceView *view;
static TimelineView *timeline;
static TraceModel *model;

/* Turn n uploads 4 MB from 10 n + 1 ms for 4 ms, and only then scans for 4 ms; one scan takes a little longer. */
static void script_turns(Trace *trace, gint64 first, gint64 count) {
  for (gint64 turn = first; turn < first + count; turn++) {
    gint64 start = turn * 10 * MS;
    guint64 id = 2 * turn + 1;
    script_command(trace, (ScriptedCommand){id, 0, UPLOAD, TRAFFIC_UPLOAD, 4000000, start, .begin = start + MS,
                                            .end = start + 5 * MS, .clock_at_start = EPOCH_CLOCK});
    gint64 called = trace_get_origin(trace) + start + MS / 2;
    trace_append(trace, &(TraceRecord){.activity = ACTIVITY_KERNEL,
                                       .traffic = TRAFFIC_SCAN,
                                       .enqueued = TRUE,
                                       .queue = COMPUTE,
                                       .id = id + 1,
                                       .name = "clEnqueueNDRangeKernel",
                                       .label = "<b>blur",
                                       .begin = called,
                                       .end = called + CALL_NANOSECONDS,
                                       .waits = {id}});
    script_completion(trace, &(ScriptedCommand){id + 1, .called = start + MS / 2, .begin = start + 5 * MS,
                                                .end = start + 9 * MS + (turn == SLOW_TURN ? MS / 2 : 0),
                                                .clock_at_start = EPOCH_CLOCK});
  }
}

static Trace *start_trace(void) {
  Trace *trace = trace_new(TRACE_DEFAULT_CAPACITY);
  trace_append(trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = "*Card* <img src=x>"});
  trace_set_program(trace, "app '`a`'\n# b");
  script_queue(trace, UPLOAD, "Upload");
  script_queue(trace, COMPUTE, "Compute");
  return trace;
}

static void finish_trace(void) {
  trace_view_finish(view);
  wait_until(trace_model_is_complete(model) && trace_view_get_diagnosis(view));
}

static void show_turns(void) {
  g_autoptr(Trace) trace = start_trace();
  script_turns(trace, 0, TURNS);
  trace_view_set_trace(view, trace);
  finish_trace();
  trace_view_show_pane(view, "findings");
  gtk_widget_grab_focus(GTK_WIDGET(timeline));
}

/* xdotool's words for moving to a point of the timeline. */
typedef struct {
  char text[64];
} Move;

static Move move_to(double x, double y) {
  GtkNative *native = gtk_widget_get_native(GTK_WIDGET(timeline));
  double inset[2];
  gtk_native_get_surface_transform(native, &inset[0], &inset[1]);
  gtk_widget_translate_coordinates(GTK_WIDGET(timeline), GTK_WIDGET(native), x, y, &x, &y);
  Move move;
  g_snprintf(move.text, sizeof move.text, "mousemove --window %lu %.0f %.0f",
             gdk_x11_surface_get_xid(gtk_native_get_surface(native)), inset[0] + x, inset[1] + y);
  return move;
}

static Move move_to_lane(const char *name, gint64 time) {
  g_auto(Chart) chart = timeline_view_lay_out(timeline);
  guint index = 0;
  while (!g_str_equal(chart_get_strip(&chart, index)->title, name))
    index++;
  return move_to(chart_x_of(&chart, time), band_middle(chart_get_strip(&chart, index)->band));
}

static gboolean is_selected(EventKind kind, gint64 begin) {
  const Event *event = trace_model_get_selected(model);
  return event && event->kind == kind && event->begin == begin;
}

static gboolean is_near(Span span, gint64 begin, gint64 end) {
  return ABS(span.begin - begin) < MS && ABS(span.end - end) < MS;
}

static gboolean shows(gint64 begin, gint64 end) {
  return is_near(timeline_view_get_span(timeline), begin, end);
}

static void test_a_click_tells_what_a_command_waited_for(void) {
  show_turns();
  g_free(xdotool("%s click 1", move_to_lane("Compute", 107 * MS).text));
  static const char *const facts[] = {
      "clEnqueueNDRangeKernel: <b>blur", "Command on Compute", "105.000 000 ms", "Submitted", "4.5 ms",
      "Enqueued by *, on Host"};
  for (gsize i = 0; i < G_N_ELEMENTS(facts); i++)
    test_window_wait_for(facts[i]);
  test_window_click("Waited for clEnqueueWriteBuffer, on Upload");
  wait_until(is_selected(EVENT_COMMAND, 101 * MS));
  test_window_wait_for("1 GB/s");
}

static void test_keys_reach_every_event(void) {
  show_turns();
  test_window_press("Down Down");
  wait_until(is_selected(EVENT_COMMAND, 201 * MS));
  test_window_press("Right Right Left Down");
  wait_until(is_selected(EVENT_COMMAND, 215 * MS));
  test_window_press("c z");
  wait_until(is_selected(EVENT_CALL, 210 * MS + MS / 2) && span_length(timeline_view_get_span(timeline)) == 120);
  test_window_press("w w w w w w");
  wait_until(span_length(timeline_view_get_span(timeline)) == 20);
  test_window_press("Escape f");
  wait_until(!trace_model_get_selected(model) && shows(0, 399 * MS));
}

static void test_a_range_has_its_figures(void) {
  show_turns();
  g_free(xdotool("%s keydown shift mousedown 1 %s mouseup 1 keyup shift", move_to_lane("Upload", 100 * MS).text,
                 move_to_lane("Upload", 200 * MS).text));
  wait_until(is_near(trace_model_get_selection(model)->range, 100 * MS, 200 * MS));
  timeline_view_show_span(timeline, (Span){100 * MS, 200 * MS});
  test_window_press("m");
  static const char *const figures[] = {"A range of 100 ms", "38.1 MiB", "400 MB/s", "20 ms, 20%", "40 ms, 40%"};
  for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
    test_window_wait_for(figures[i]);
  test_window_click("Events");
  test_window_wait_for("40 of 160 events, in the selected range");
}

static void test_the_overview_and_the_pointer_move_the_view(void) {
  show_turns();
  g_auto(Chart) chart = timeline_view_lay_out(timeline);
  double y = band_middle(chart.overview);
  g_free(xdotool("%s mousedown 1 %s mouseup 1", move_to(chart_x_of(&chart, 100 * MS), y).text,
                 move_to(chart_x_of(&chart, 160 * MS), y).text));
  wait_until(shows(100 * MS, 160 * MS));
  g_free(
      xdotool("%s mousedown 1 %s mouseup 1", move_to_lane("Host", 150 * MS).text, move_to_lane("Host", 110 * MS).text));
  wait_until(shows(140 * MS, 200 * MS));
  g_free(xdotool("%s keydown ctrl click 4 keyup ctrl", move_to_lane("Host", 155 * MS).text));
  wait_until(shows(145 * MS, 185 * MS));
  g_free(xdotool("%s click 1", move_to(chart_x_of(&chart, 300 * MS), y).text));
  wait_until(shows(280 * MS, 320 * MS));
}

static void test_the_table_and_the_timeline_share_a_selection(void) {
  show_turns();
  test_window_click("Events");
  test_window_wait_for("160 events");
  test_window_click_widget(test_window_find_type(GTK_TYPE_SEARCH_ENTRY));
  g_free(xdotool("type 'BLUR compute'"));
  test_window_wait_for("40 of 160 events");
  test_window_click("Duration");
  g_assert_true(gtk_widget_activate_action(test_window_find("Sort By"), "table.sort", "u", FIELD_DURATION));
  wait_until(test_window_table_starts_with("305.000 000 ms\t4.5 ms\tCompute\tclEnqueueNDRangeKernel: <b>blur"));
  timeline_view_show_span(timeline, (Span){0, 50 * MS});
  test_window_click_widget(test_window_find_type(GTK_TYPE_INSCRIPTION));
  wait_until(is_selected(EVENT_COMMAND, 305 * MS) && shows(282 * MS, 332 * MS));

  EventsPane *pane = RIFFLE_EVENTS_PANE(test_window_find_type(events_pane_get_type()));
  g_free(xdotool("%s click 1", move_to_lane("Compute", 327 * MS).text));
  wait_until(is_selected(EVENT_COMMAND, 325 * MS) && !data_table_is_at_top(events_pane_get_table(pane)));
  g_assert_cmpuint(events_pane_get_chosen(pane), ==, trace_model_get_selection(model)->event);
  gtk_editable_set_text(events_pane_get_filter(pane), "");
  test_window_wait_for("160 events");
}

static guint count_lit_blocks(void) {
  g_auto(Chart) chart = timeline_view_lay_out(timeline);
  guint count = 0;
  for (guint i = 0; i < chart.strips->len; i++) {
    const GArray *blocks = chart_get_strip(&chart, i)->blocks;
    for (guint j = 0; blocks && j < blocks->len; j++)
      count += !g_array_index(blocks, Block, j).is_faded;
  }
  return count;
}

static void test_a_search_highlights_and_keeps_up(void) {
  g_autoptr(Trace) trace = start_trace();
  script_turns(trace, 0, SLOW_TURN);
  trace_view_set_trace(view, trace);
  test_window_press("ctrl+f");
  g_free(xdotool("type 'duration > 4.2'"));
  test_window_wait_for("Write it as in “duration > 5 ms”");
  g_free(xdotool("type ' ms'"));
  test_window_wait_for("None found");
  script_turns(trace, SLOW_TURN, TURNS - SLOW_TURN);
  finish_trace();
  test_window_wait_for("1 found");
  g_assert_cmpuint(count_lit_blocks(), ==, 1);
  test_window_press("Return");
  wait_until(is_selected(EVENT_COMMAND, 305 * MS));
  test_window_wait_for("1 of 1");
  test_window_press("Escape");
  wait_until(count_lit_blocks() > 1);
}

static void test_the_context_menu_acts_on_the_event_under_it(void) {
  show_turns();
  g_free(xdotool("%s click 3", move_to_lane("Compute", 107 * MS).text));
  test_window_click("Highlight Similar Events");
  test_window_wait_for("11 of 40");
  g_assert_cmpuint(count_lit_blocks(), ==, TURNS);
  test_window_press("Menu");
  test_window_click("Measure Its Time");
  wait_until(is_near(trace_model_get_selection(model)->range, 105 * MS, 109 * MS));
  test_window_press("ctrl+f Escape");
  wait_until(count_lit_blocks() > TURNS);
}

static void test_the_verdict_has_a_bar_of_the_time(void) {
  show_turns();
  GtkWidget *bar = gtk_widget_get_next_sibling(test_window_wait_for("*-bound: *"));
  g_autofree char *text = g_strdup(gtk_widget_get_tooltip_text(bar));
  assert_contains(text, "Transfers alone: 160 ms, 40%\nTransfers and kernels at once: 0");
  assert_contains(text, "the driver: 7");
}

static void test_show_zooms_to_the_evidence(void) {
  show_turns();
  const Finding *finding = diagnosis_get_finding(trace_view_get_diagnosis(view), 0);
  test_window_wait_for(finding->rule);
  test_window_wait_for(finding->evidence);
  g_assert_nonnull(test_window_find("*-bound: *"));
  g_assert_null(test_window_find("Try Fix"));
  test_window_click("Show");
  wait_until(trace_model_get_selection(model)->evidence);
  Span span = timeline_view_get_span(timeline);
  g_assert_true(span.begin <= finding->worst_begin && finding->worst_end <= span.end);
  g_assert_cmpint(span_length(span), <, 200 * MS);
}

static void test_it_follows_the_live_edge_until_the_user_moves(void) {
  g_autoptr(Trace) trace = start_trace();
  trace_view_set_trace(view, trace);
  script_turns(trace, 0, 300);
  wait_until(shows(999 * MS, 2999 * MS));
  gtk_widget_grab_focus(GTK_WIDGET(timeline));
  test_window_press("a");
  wait_until(shows(799 * MS, 2799 * MS));
  script_turns(trace, 300, 100);
  wait_until(timeline_view_get_whole(timeline).end == 3999 * MS);
  g_assert_true(shows(799 * MS, 2799 * MS));
  test_window_press("l");
  wait_until(shows(1999 * MS, 3999 * MS));
  finish_trace();
  g_assert_true(shows(0, 3999 * MS));
}

static void test_tied_views_share_an_axis(void) {
  show_turns();
  g_autoptr(TimelineView) other = g_object_ref_sink(g_object_new(timeline_view_get_type(), NULL));
  g_autoptr(Trace) trace = start_trace();
  script_turns(trace, 100, 2L * TURNS);
  timeline_view_set_trace(other, trace);
  timeline_view_finish(other);
  timeline_view_set_origin(other, 1000 * MS);
  timeline_view_tie(timeline, other);
  wait_until(shows(0, 799 * MS));
  timeline_view_show_span(other, (Span){1100 * MS, 1200 * MS});
  test_window_press("d");
  wait_until(shows(110 * MS, 210 * MS));
  g_assert_true(is_near(timeline_view_get_span(other), 1110 * MS, 1210 * MS));
}

static char *dup_export(const char *action, const char *path) {
  g_action_group_activate_action(trace_view_get_actions(view), action, NULL);
  test_window_choose(path);
  wait_until(g_file_test(path, G_FILE_TEST_EXISTS));
  return harness_dup_contents(path);
}

static void test_exports(void) {
  show_turns();
  Timing slow = timing_of((const double[]){0.4, 0.4}, 2), fast = timing_of((const double[]){0.2, 0.2}, 2);
  trace_view_set_trial(view,
                       &(FixTrial){"Buffers 1", fast, 0.1, slow, speedup_between(&fast, &slow), "match.undo-fix"});
  GtkWidget *worse = test_window_wait_for("With Buffers 1, a pass takes 2.00 times as long (1.94 to 2.06)");
  g_assert_true(gtk_widget_has_css_class(worse, "error") && test_window_find("Undo"));
  trace_view_set_trial(view, &(FixTrial){"Buffers 2", slow, 0.25, fast, speedup_between(&slow, &fast)});
  test_window_wait_for("With Buffers 2, a pass is 2.00 times as fast (1.94 to 2.06)");
  test_window_wait_for("Predicted 250 ms");
  g_autofree char *markdown = dup_export("export-findings", "findings.md");
  static const char *const parts[] = {"\n    app '`a`' # b\n", "\\*Card\\* \\<img src=x\\>", "\n## 1. ",
                                      "| 400 ms | 250 ms | 200 ms |"};
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    assert_contains(markdown, parts[i]);

  g_autofree char *svg = dup_export("export-svg", "timeline.svg");
  assert_contains(svg, "<path");
  assert_contains(svg, "</svg>");
  g_free(dup_export("export-png", "timeline.png"));
  g_autoptr(GdkTexture) picture = gdk_texture_new_from_filename("timeline.png", NULL);
  g_assert_cmpint(gdk_texture_get_width(picture), ==, 2L * gtk_widget_get_width(GTK_WIDGET(timeline)));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  make_inputs(100);
  test_window_open("gallery.npy probes.npy --metric hamming --run");
  test_window_expect(RUN_FINISHED);
  view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  timeline = trace_view_get_timeline(view);
  model = timeline_view_get_model(timeline);
  wait_until(gtk_widget_get_width(GTK_WIDGET(timeline)) > 0);
  g_test_add_func("/trace-view/a-search-highlights-and-keeps-up", test_a_search_highlights_and_keeps_up);
  g_test_add_func("/trace-view/the-context-menu", test_the_context_menu_acts_on_the_event_under_it);
  g_test_add_func("/trace-view/the-verdict-has-a-bar-of-the-time", test_the_verdict_has_a_bar_of_the_time);
  g_test_add_func("/trace-view/a-click-tells-what-a-command-waited-for", test_a_click_tells_what_a_command_waited_for);
  g_test_add_func("/trace-view/keys-reach-every-event", test_keys_reach_every_event);
  g_test_add_func("/trace-view/a-range-has-its-figures", test_a_range_has_its_figures);
  g_test_add_func("/trace-view/the-overview-and-the-pointer-move-the-view",
                  test_the_overview_and_the_pointer_move_the_view);
  g_test_add_func("/trace-view/the-table-and-the-timeline-share-a-selection",
                  test_the_table_and_the_timeline_share_a_selection);
  g_test_add_func("/trace-view/show-zooms-to-the-evidence", test_show_zooms_to_the_evidence);
  g_test_add_func("/trace-view/it-follows-the-live-edge-until-the-user-moves",
                  test_it_follows_the_live_edge_until_the_user_moves);
  g_test_add_func("/trace-view/tied-views-share-an-axis", test_tied_views_share_an_axis);
  g_test_add_func("/trace-view/exports", test_exports);
  int status = harness_run();
  test_window_close();
  return status;
}
