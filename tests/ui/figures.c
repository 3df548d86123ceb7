/* The window's figures and plots, on stored traces whose every figure is known, and on a run that is stopped. */
#include "test-window.h"

#include "../trace/script.h"
#include "device/opencl.h"
#include "model/recording.h"
#include "support/units.h"
#include "trace-view/trace-view.h"
#include "trace/chrome.h"

#define MS (NS_PER_SECOND / 1000)
#define MB ((guint64)1000000)
#define GB_PER_SECOND 1e9
#define INPUTS "gallery.npy probes.npy --metric hamming --transfer staged --chunk 4K"

static void store(Trace *trace, const char *path) {
  FILE *stream = fopen(path, "w");
  trace_write_chrome(trace, stream);
  g_assert_no_errno(fclose(stream));
}

static Trace *start_trace(guint64 capacity) {
  Trace *trace = trace_new(capacity);
  trace_append(trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = "Card"});
  script_queue(trace, 1, "Upload");
  return trace;
}

static void upload(Trace *trace, gint64 begin, gint64 length, guint64 bytes) {
  script_command(trace, (ScriptedCommand){trace_get_length(trace) + 1, 0, 1, TRAFFIC_UPLOAD, bytes, begin,
                                          .begin = begin, .end = begin + length, .clock_at_start = EPOCH_CLOCK});
}

/* A whole pass is ten uploads of 10 ms. One more pass is broken off after `last_uploads`. */
static void store_passes(const char *path, guint64 capacity, int passes, int last_uploads) {
  g_autoptr(Trace) trace = start_trace(capacity);
  for (int pass = 0; pass <= passes; pass++) {
    gint64 begin = 200 * MS * (pass + 1);
    int uploads = pass < passes ? 10 : last_uploads;
    for (int i = 0; i < uploads; i++)
      upload(trace, begin + 10 * MS * i, 10 * MS, 10 * MB);
    if (uploads > 0)
      script_span(trace, RECORD_PHASE, pass < passes ? "search" : "unfinished search", begin,
                  begin + 10 * MS * uploads);
  }
  store(trace, path);
}

static void test_only_whole_passes_compare(void) {
  store_passes("whole.json", TRACE_DEFAULT_CAPACITY, 3, 0);
  store_passes("stopped.json", TRACE_DEFAULT_CAPACITY, 2, 1);
  store_passes("dropped.json", 26, 3, 0);
  store_passes("none.json", TRACE_DEFAULT_CAPACITY, 0, 4);
  static const char *const equal_pairs[] = {"whole.json stopped.json", "whole.json dropped.json"};
  for (gsize i = 0; i < G_N_ELEMENTS(equal_pairs); i++) {
    test_window_open(equal_pairs[i]);
    test_window_wait_for("Change");
    g_assert_nonnull(test_window_find("A and B take the same time"));
    GtkWidget *uploads_of_a = gtk_widget_get_next_sibling(test_window_find("Uploads"));
    g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(uploads_of_a)), ==, "10");
    g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(uploads_of_a))), ==, "10");
    test_window_close();
  }
  test_window_open("whole.json none.json");
  test_window_wait_for("B has no whole pass, so the two do not compare");
  test_window_close();
}

/* Waits until the trace in view is read and diagnosed. */
static TraceView *await_view(void) {
  wait_until(test_window_find_type(trace_view_get_type()));
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  wait_until(trace_view_get_diagnosis(view) &&
             trace_model_is_complete(timeline_view_get_model(trace_view_get_timeline(view))));
  return view;
}

static guint64 judged_bytes(const Diagnosis *diagnosis, Traffic traffic) {
  guint64 bytes = 0;
  for (Memory memory = 0; memory < MEMORY_COUNT; memory++)
    bytes += diagnosis->transfers[traffic][memory].bytes;
  return bytes;
}

/* A pass has hundreds of chunks, so that a stop all but surely falls inside one. */
static void test_a_stopped_run_counts_its_whole_passes(void) {
  make_inputs(50000);
  test_window_open(INPUTS);
  test_window_press("ctrl+shift+Return");
  test_window_wait_for("200 found");
  const RunFacts *facts = run_get_facts(test_window_get_run());
  wait_until(facts->passes >= 2);
  test_window_press("Escape");
  test_window_expect(RUN_FINISHED);
  g_autofree char *detail = g_strconcat("* passes in ", duration_text(facts->search_seconds).text, NULL);
  g_assert_nonnull(test_window_find(detail));
  g_autoptr(Recording) recording =
      g_list_model_get_item(G_LIST_MODEL(page_get_session(test_window_get_page("Match"))->shelf), 0);
  recording_find_lead(recording);
  g_assert_cmpuint(recording->passes, ==, facts->passes);
  g_assert_cmpfloat(trace_view_get_diagnosis(await_view())->seconds, <=,
                    facts->search_seconds + 1e-4 * (double)facts->passes);
  test_window_close();
}

static gboolean has_strip(const char *title) {
  g_auto(Chart) chart = timeline_view_lay_out(trace_view_get_timeline(await_view()));
  for (guint i = 0; i < chart.strips->len; i++) {
    if (g_strcmp0(chart_get_strip(&chart, i)->title, title) == 0)
      return TRUE;
  }
  return FALSE;
}

static void test_memory_is_plotted_only_where_all_of_it_is_known(void) {
  make_inputs(5000);
  test_window_open(INPUTS " --run");
  test_window_expect(RUN_FINISHED);
  g_assert_true(has_strip("Device memory"));
  test_window_fill("k", "500");
  test_window_run(RUN_FINISHED);
  g_assert_true(run_get_facts(test_window_get_run())->placement.reused);
  g_assert_false(has_strip("Device memory"));
  test_window_close();
}

static void assert_line(const Chart *chart, gint64 from, gint64 to, double rate, double tolerance) {
  const GArray *line = chart_get_strip(chart, 0)->smooth;
  double bins_per_pixel = line->len / chart->width;
  guint first = (guint)((chart_x_of(chart, from) - chart->left) * bins_per_pixel) + 2;
  guint last = (guint)((chart_x_of(chart, to) - chart->left) * bins_per_pixel) - 2;
  g_assert_cmpuint(first, <, last);
  for (guint bin = first; bin <= last; bin++)
    g_assert_cmpfloat_with_epsilon(g_array_index(line, double, bin), rate, rate * tolerance + 1);
}

static void test_the_average_follows_the_rate(void) {
  g_autoptr(Trace) trace = start_trace(TRACE_DEFAULT_CAPACITY);
  upload(trace, 0, 20 * MS, 1000 * MB);
  upload(trace, 20 * MS, 20 * MS, 200 * MB);
  upload(trace, 45 * MS, 5 * MS, 250 * MB);
  /* These take turns at 40 and 20 GB/s, faster than the plot can show. */
  for (gint64 i = 0; i < 200; i++)
    upload(trace, 70 * MS + i * 150000, 150000, i % 2 ? 3 * MB : 6 * MB);
  store(trace, "rates.json");
  test_window_open("rates.json");
  g_auto(Chart) chart = timeline_view_lay_out(trace_view_get_timeline(await_view()));
  assert_line(&chart, 0, 20 * MS, 50 * GB_PER_SECOND, 0.001);
  assert_line(&chart, 20 * MS, 40 * MS, 10 * GB_PER_SECOND, 0.001);
  assert_line(&chart, 40 * MS, 45 * MS, 0, 0);
  assert_line(&chart, 45 * MS, 50 * MS, 50 * GB_PER_SECOND, 0.001);
  assert_line(&chart, 50 * MS, 70 * MS, 0, 0);
  assert_line(&chart, 75 * MS, 95 * MS, 30 * GB_PER_SECOND, 0.05);
  test_window_close();
}

/* In cliloader's way: a blocking map has only its call, and an unmap or a write has a command too. */
static void store_cliloader_loop(const char *path, const char *command_name, int microseconds) {
  g_autoptr(GString) json = g_string_new("[{\"ph\":\"M\",\"name\":\"clintercept_start_time\",\"pid\":7,\"tid\":0},\n");
  const char *slice =
      "{\"ph\":\"X\",\"pid\":7,\"tid\":%s,\"name\":\"%s\",\"ts\":%d,\"dur\":%d,\"args\":{\"id\":%d}},\n";
  gboolean maps = g_str_has_prefix(command_name, "clEnqueueUnmap");
  for (int turn = 0, now = 0; turn < 20; turn++, now += microseconds + 12) {
    if (maps) {
      g_string_append_printf(json, slice, "7", "clEnqueueMapBuffer( RW; blocking )", now, microseconds, 2 * turn);
      now += microseconds + 1;
    }
    g_string_append_printf(json, slice, "7", maps ? "clEnqueueUnmapMemObject( RW )" : command_name, now, 4,
                           2 * turn + 1);
    g_string_append_printf(json, slice, "1.1", command_name, now + 5, microseconds, 2 * turn + 1);
    g_string_append_printf(json, slice, "7", "clFinish", now + 5, microseconds + 5, 100 + turn);
  }
  g_string_append(g_string_truncate(json, json->len - 2), "]");
  harness_write(path, json->str, -1);
}

static void assert_plots_agree_with_verdict(TimelineView *view, const Diagnosis *diagnosis) {
  g_auto(Chart) chart = timeline_view_lay_out(view);
  for (guint i = 0; i < 2; i++) {
    const Strip *plot = chart_get_strip(&chart, i);
    guint64 judged = judged_bytes(diagnosis, (Traffic)plot->subject);
    g_assert_cmpfloat_with_epsilon(lane_bytes_between(plot->lane, chart.whole.begin, chart.whole.end), (double)judged,
                                   1);
    g_assert_cmpint(plot->highest > 0, ==, judged > 0);
    g_assert_cmpfloat(plot->highest, <, 70 * GB_PER_SECOND);
  }
}

static void test_maps_that_copy_are_plotted(void) {
  store_cliloader_loop("copies.json", "clEnqueueUnmapMemObject( RW; 8000000 bytes )", 400);
  store_cliloader_loop("free.json", "clEnqueueUnmapMemObject( RW; 8000000 bytes )", 2);
  test_window_open("copies.json");
  TraceView *view = await_view();
  const Diagnosis *diagnosis = trace_view_get_diagnosis(view);
  g_assert_nonnull(test_window_find("Link-bound*"));
  g_assert_cmpuint(judged_bytes(diagnosis, TRAFFIC_UPLOAD), ==, 160 * MB);
  g_assert_cmpuint(judged_bytes(diagnosis, TRAFFIC_DOWNLOAD), >, 0);
  assert_plots_agree_with_verdict(trace_view_get_timeline(view), diagnosis);

  test_window_drop("copies.json", "free.json");
  test_window_wait_for("free.json");
  diagnosis = trace_view_get_diagnosis(await_view());
  g_assert_cmpuint(judged_bytes(diagnosis, TRAFFIC_UPLOAD), ==, 0);
  assert_plots_agree_with_verdict(trace_view_get_timeline(view), diagnosis);

  test_window_switch_to("Compare");
  test_window_click("Side by Side");
  test_window_wait_for("Change");
  g_autoptr(GPtrArray) sides = test_window_list_shown(timeline_view_get_type());
  g_autoptr(Recording) copies =
      g_list_model_get_item(G_LIST_MODEL(page_get_session(test_window_get_page("Match"))->shelf), 1);
  wait_until(trace_model_is_complete(timeline_view_get_model(sides->pdata[0])));
  assert_plots_agree_with_verdict(sides->pdata[0], copies->diagnosis);
  test_window_close();
}

static void test_a_buffer_that_is_made_full_is_plotted(void) {
  g_autoptr(Trace) trace = start_trace(TRACE_DEFAULT_CAPACITY);
  trace_set_program(trace, "filler");
  for (gint64 i = 1; i <= 10; i++) {
    gint64 begin = trace_get_origin(trace) + i * 10 * MS;
    trace_append(trace, &(TraceRecord){.activity = ACTIVITY_ALLOCATE,
                                       .memory = MEMORY_DEVICE,
                                       .name = "clCreateBuffer",
                                       .id = i,
                                       .buffer = i,
                                       .flags = CL_MEM_COPY_HOST_PTR,
                                       .bytes = 80 * MB,
                                       .begin = begin,
                                       .end = begin + 9 * MS});
  }
  upload(trace, 110 * MS, MS, MB);
  store(trace, "filled.json");
  test_window_open("filled.json");
  TraceView *view = await_view();
  g_assert_cmpuint(judged_bytes(trace_view_get_diagnosis(view), TRAFFIC_UPLOAD), ==, 801 * MB);
  assert_plots_agree_with_verdict(trace_view_get_timeline(view), trace_view_get_diagnosis(view));
  test_window_close();
}

static void test_transfers_without_sizes_are_not_denied(void) {
  store_cliloader_loop("sizeless.json", "clEnqueueWriteBuffer", 400);
  test_window_open("sizeless.json");
  g_auto(Chart) chart = timeline_view_lay_out(trace_view_get_timeline(await_view()));
  static const char *const texts[] = {"The trace does not give the sizes of these transfers",
                                      "No downloads in this range"};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *text =
        chart_dup_description(&chart, chart.left + 50, band_middle(chart_get_strip(&chart, i)->band));
    g_assert_cmpstr(text, ==, texts[i]);
  }
  test_window_close();
}

static void test_a_real_cards_maps_are_plotted(void) {
  g_autofree char *path = harness_dup_sample("cliloader/map-loop-h200.json");
  if (!path)
    return;
  g_autofree char *quoted = g_shell_quote(path);
  test_window_open(quoted);
  TraceView *view = await_view();
  g_assert_nonnull(test_window_find("Link-bound*"));
  assert_plots_agree_with_verdict(trace_view_get_timeline(view), trace_view_get_diagnosis(view));
  test_window_close();
}

static void test_a_trace_that_supports_no_verdict_says_why(void) {
  g_autoptr(Trace) trace = start_trace(TRACE_DEFAULT_CAPACITY);
  script_span(trace, RECORD_CALL, "clCreateContext", MS, 9 * MS);
  store(trace, "idle.json");
  store_passes("whole.json", TRACE_DEFAULT_CAPACITY, 3, 0);
  harness_write("foreign.json", "[{\"ph\":\"X\",\"pid\":1,\"tid\":\"stream 7\",\"name\":\"gemm\",\"ts\":1,\"dur\":90}]",
                -1);
  test_window_open("idle.json");
  test_window_wait_for("No verdict: no command ran*");
  g_assert_null(test_window_find("No findings*"));
  test_window_drop("idle.json", "foreign.json");
  test_window_await_task("Trace", RUN_FAILED);
  test_window_wait_for("*foreign.json*OpenCL*");

  test_window_drop("idle.json", "whole.json idle.json");
  test_window_wait_for("B has no verdict: no command ran*");
  g_assert_nonnull(test_window_find("B has times that cannot be judged, so the two do not compare"));
  test_window_close();
}

/* One pass of 100 ms in 20 turns. In each, an upload of 32 KiB runs from 0 to 1 ms, a kernel from 0.5 to 2.5 ms, a read
 * from 2.5 to 3 ms and a fill from 3 to 3.5 ms. A marker's event spans all of them and the next millisecond. */
static void store_small_chunks(const char *path) {
  static const struct {
    const char *name;
    Activity activity;
    guint64 bytes;
    gint64 begin, end;
  } steps[] = {
      {.name = "clEnqueueWriteBuffer", .activity = ACTIVITY_WRITE, .bytes = 32 * KIB, .begin = 0, .end = MS},
      {.name = "clEnqueueNDRangeKernel", .activity = ACTIVITY_KERNEL, .begin = MS / 2, .end = 5 * MS / 2},
      {.name = "clEnqueueReadBuffer", .activity = ACTIVITY_READ, .bytes = 16 * KIB, .begin = 5 * MS / 2, .end = 3 * MS},
      {.name = "clEnqueueFillBuffer", .activity = ACTIVITY_OTHER, .begin = 3 * MS, .end = 7 * MS / 2},
      {.name = "clEnqueueMarker", .activity = ACTIVITY_OTHER, .begin = MS / 10, .end = 9 * MS / 2},
  };
  g_autoptr(Trace) trace = start_trace(TRACE_DEFAULT_CAPACITY);
  guint64 id = 0;
  for (gint64 turn = 0; turn < 100 * MS; turn += 5 * MS) {
    for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
      ScriptedCommand command = {.id = ++id,
                                 .called = turn + steps[i].begin,
                                 .begin = turn + steps[i].begin,
                                 .end = turn + steps[i].end,
                                 .clock_at_start = EPOCH_CLOCK};
      gint64 called = trace_get_origin(trace) + command.called;
      trace_append(trace, &(TraceRecord){.kind = RECORD_CALL,
                                         .activity = steps[i].activity,
                                         .name = steps[i].name,
                                         .label = steps[i].bytes ? "chunk" : NULL,
                                         .memory = MEMORY_ALLOC_HOST,
                                         .enqueued = TRUE,
                                         .id = id,
                                         .queue = i + 1,
                                         .bytes = steps[i].bytes,
                                         .begin = called,
                                         .end = called});
      script_completion(trace, &command);
    }
  }
  script_span(trace, RECORD_PHASE, "search", 0, 100 * MS);
  store(trace, path);
}

/* The figures of one trace, as every view must print them. */
typedef struct {
  const char *file;
  Span run;
  const char *time, *transfer_time, *kernel_time, *host_time, *idle_time, *overlap, *uploaded, *downloaded;
  const char *upload_throughput;
  const char *evidence;   /* a part of a finding */
  const char *upload_row; /* the end of a row of the command line's table */
  /* The starts of Summary's first rows. The kernel's is NULL where there is none. */
  const char *costliest_kernel, *costliest_call;
} ExpectedFigures;

static char *dup_times(const ExpectedFigures *expected) {
  return g_strdup_printf("transfers %s, kernels %s, host %s, idle %s", expected->transfer_time, expected->kernel_time,
                         expected->host_time, expected->idle_time);
}

static void assert_command_line_prints(const ExpectedFigures *expected) {
  g_autoptr(Outcome) report = harness_shell("riffle diagnose %s | tr -s ' \\n' ' '", expected->file);
  g_autofree char *run = g_strconcat("Run ", expected->time, NULL);
  g_autofree char *times = dup_times(expected);
  g_autofree char *overlap =
      g_strconcat("Overlap ", g_str_equal(expected->overlap, "–") ? "none" : expected->overlap, NULL);
  assert_contains(report->out, run);
  assert_contains(report->out, times);
  assert_contains(report->out, overlap);
  assert_contains(report->out, expected->upload_row);
  assert_contains(report->out, expected->evidence);
}

static void assert_findings_show(const ExpectedFigures *expected) {
  g_autofree char *times = dup_times(expected);
  g_autofree char *footer = g_strdup_printf("Judged %s *Time: %s.*", expected->time, times);
  g_autofree char *evidence = g_strdup_printf("*%s*", expected->evidence);
  test_window_wait_for(footer);
  test_window_wait_for(evidence);
}

/* The value stands above its name, and a time has its share after a comma. */
static void assert_tile(const char *name, const char *value) {
  GtkWidget *label = gtk_widget_get_prev_sibling(test_window_wait_for(name));
  g_auto(GStrv) parts = g_strsplit(gtk_label_get_text(GTK_LABEL(label)), ", ", 2);
  g_assert_cmpstr(parts[0], ==, value);
}

static void assert_selection_shows(TraceView *view, const ExpectedFigures *expected) {
  trace_model_select(timeline_view_get_model(trace_view_get_timeline(view)), 0, expected->run);
  trace_view_show_pane(view, "selection");
  g_autofree char *title = g_strconcat("A range of ", expected->time, NULL);
  test_window_wait_for(title);
  assert_tile("Transfer time", expected->transfer_time);
  assert_tile("Kernel time", expected->kernel_time);
  assert_tile("Idle time", expected->idle_time);
  assert_tile("Overlap", expected->overlap);
  assert_tile("Uploaded", expected->uploaded);
  assert_tile("Upload throughput", expected->upload_throughput);
  assert_tile("Downloaded", expected->downloaded);
}

/* Each row that the table shows is a row of the command line's profile. */
static void assert_summary_agrees(const ExpectedFigures *expected, const char *list, const char *first_row) {
  g_autoptr(Outcome) report = harness_shell("riffle diagnose %s | tr -s ' '", expected->file);
  test_window_click(list);
  wait_until(test_window_table_starts_with(first_row));
  g_autofree char *table = test_window_dup_table();
  g_auto(GStrv) rows = g_strsplit(g_strstrip(table), "\n", -1);
  for (GStrv row = rows; *row; row++) {
    g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
    g_autofree char *line = g_strjoin(" ", cells[0], cells[1], cells[2], cells[3], cells[4], NULL);
    assert_contains(report->out, line);
  }
}

static void assert_column_a(const char *name, const char *value) {
  GtkWidget *label = gtk_widget_get_next_sibling(test_window_wait_for(name));
  g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(label)), ==, value);
}

static void assert_side_by_side_shows(const ExpectedFigures *expected) {
  assert_column_a("Time", expected->time);
  assert_column_a("Transfer time", expected->transfer_time);
  assert_column_a("Kernel time", expected->kernel_time);
  assert_column_a("Host time", expected->host_time);
  assert_column_a("Overlap", expected->overlap);
  assert_column_a("Uploaded", expected->uploaded);
  assert_column_a("Upload throughput", expected->upload_throughput);
  assert_column_a("Downloaded", expected->downloaded);
}

static void assert_every_view_agrees(const ExpectedFigures *expected) {
  assert_command_line_prints(expected);
  test_window_open(expected->file);
  TraceView *view = await_view();
  assert_findings_show(expected);
  assert_selection_shows(view, expected);
  trace_view_show_pane(view, "summary");
  if (expected->costliest_kernel)
    assert_summary_agrees(expected, "Kernels", expected->costliest_kernel);
  assert_summary_agrees(expected, "Calls", expected->costliest_call);
  test_window_close();

  store_passes("other.json", TRACE_DEFAULT_CAPACITY, 1, 0);
  g_autofree char *both = g_strconcat(expected->file, " other.json", NULL);
  test_window_open(both);
  test_window_wait_for("Change");
  assert_side_by_side_shows(expected);
  test_window_close();
}

static void test_every_view_agrees_on_small_chunks(void) {
  store_small_chunks("chunks.json");
  assert_every_view_agrees(&(ExpectedFigures){
      .file = "chunks.json",
      .run = {0, 100 * MS},
      .time = "100 ms",
      .transfer_time = "30 ms",
      .kernel_time = "50 ms",
      .host_time = "38 ms", /* 19 pauses of 2 ms, from a fill to the next upload */
      .idle_time = "30 ms",
      .overlap = "33%",
      .uploaded = "640 KiB",
      .downloaded = "320 KiB",
      .upload_throughput = "6.55 MB/s",
      .evidence = "40 transfers of 24 KiB on average ran for 30 ms",
      .upload_row = "640 KiB 20 ms 32.8 MB/s",
      .costliest_kernel = "unnamed kernel\t20\t40 ms\t2 ms\t2 ms",
      .costliest_call = "clEnqueueFillBuffer\t20\t",
  });
}

/* In each of 20 turns of 813 µs, a map without an event copies for 402 µs and its unmap for 405 µs. */
static void test_every_view_agrees_on_maps_that_copy(void) {
  store_cliloader_loop("copies.json", "clEnqueueUnmapMemObject( RW; 8000000 bytes )", 400);
  assert_every_view_agrees(&(ExpectedFigures){
      .file = "copies.json",
      .run = {0, 16258000},
      .time = "16.3 ms",
      .transfer_time = "16.1 ms",
      .kernel_time = "0 s",
      .host_time = "0 s",
      .idle_time = "120 µs",
      .overlap = "–",
      .uploaded = "153 MiB",
      .downloaded = "153 MiB",
      .upload_throughput = "9.84 GB/s",
      .evidence = "20 maps of 7.63 MiB on average ran for 8.04 ms",
      .upload_row = "153 MiB 8.1 ms",
      .costliest_call = "clFinish\t20\t8.1 ms\t405 µs\t405 µs",
  });
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  g_test_add_func("/figures/every-view-agrees/small-chunks", test_every_view_agrees_on_small_chunks);
  g_test_add_func("/figures/every-view-agrees/maps-that-copy", test_every_view_agrees_on_maps_that_copy);
  g_test_add_func("/figures/only-whole-passes-compare", test_only_whole_passes_compare);
  g_test_add_func("/figures/a-stopped-run-counts-its-whole-passes", test_a_stopped_run_counts_its_whole_passes);
  g_test_add_func("/figures/memory-is-whole-or-absent", test_memory_is_plotted_only_where_all_of_it_is_known);
  g_test_add_func("/figures/the-average-follows-the-rate", test_the_average_follows_the_rate);
  g_test_add_func("/figures/maps-that-copy-are-plotted", test_maps_that_copy_are_plotted);
  g_test_add_func("/figures/a-full-buffer-is-plotted", test_a_buffer_that_is_made_full_is_plotted);
  g_test_add_func("/figures/transfers-without-sizes", test_transfers_without_sizes_are_not_denied);
  g_test_add_func("/figures/a-real-cards-maps-are-plotted", test_a_real_cards_maps_are_plotted);
  g_test_add_func("/figures/no-verdict-says-why", test_a_trace_that_supports_no_verdict_says_why);
  return harness_run();
}
