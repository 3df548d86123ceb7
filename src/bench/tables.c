#include "bench/tables.h"

#include "bench/grid.h"
#include "support/units.h"

/* One suite's results in one direction: a column for each method, and a row for each size and count. */
typedef struct {
  const BenchReport *report;
  BenchSuite suite;
  BenchDirection direction;
  GPtrArray *methods, *cases;
} Pivot;

static int compare_cases(gconstpointer a, gconstpointer b) {
  const BenchResult *first = *(const BenchResult *const *)a, *second = *(const BenchResult *const *)b;
  if (first->count != second->count)
    return first->count < second->count ? -1 : 1;
  return (first->bytes > second->bytes) - (first->bytes < second->bytes);
}

static gboolean is_same_case(gconstpointer a, gconstpointer b) {
  return compare_cases(&a, &b) == 0;
}

static void add_once(GPtrArray *set, gconstpointer item, GEqualFunc equal) {
  if (!g_ptr_array_find_with_equal_func(set, item, equal, NULL))
    g_ptr_array_add(set, (gpointer)item);
}

static const BenchResult *find_cell(const Pivot *pivot, const char *method, const BenchResult *row) {
  return bench_report_find(pivot->report, pivot->suite, method, pivot->direction, row->bytes, row->count);
}

static gboolean shows_times(BenchSuite suite) {
  return suite == BENCH_READBACK || suite == BENCH_UPDATES;
}

static void add_row_name(Grid *grid, const BenchResult *row) {
  if (row->suite == BENCH_MATCH)
    grid_add(grid, "%s probe%s", count_text(row->count).text, row->count == 1 ? "" : "s");
  else if (row->count > 1)
    grid_add(grid, "%s x %s", count_text(row->count).text, size_text(row->bytes).text);
  else
    grid_add(grid, "%s", size_text(row->bytes).text);
}

static void add_cell(Grid *grid, const BenchResult *result) {
  if (!result) {
    grid_add(grid, "-");
    return;
  }
  ShortText figure = shows_times(result->suite)
                         ? duration_text(result->median_seconds)
                         : rate_text(bench_result_get_rate(result), result->pairs ? "pairs/s" : "B/s");
  grid_add(grid, "%s%s ±%2.0f%%", result->path == BENCH_PATH_NONE ? "*" : "", figure.text,
           50 * result->spread_seconds / result->median_seconds);
}

static void print_figures(const Pivot *pivot, FILE *stream) {
  g_autoptr(Grid) grid = grid_new();
  grid_start_row(grid);
  gboolean streams = pivot->suite == BENCH_MATCH && pivot->direction == BENCH_UPLOAD;
  grid_add(grid, "%s", streams ? "Streamed" : bench_choice(&bench_direction_choices, pivot->direction)->summary);
  for (guint column = 0; column < pivot->methods->len; column++)
    grid_add(grid, "%s", (const char *)pivot->methods->pdata[column]);
  if (shows_times(pivot->suite))
    grid_add(grid, "Fastest");
  for (guint i = 0; i < pivot->cases->len; i++) {
    const BenchResult *row = pivot->cases->pdata[i];
    grid_start_row(grid);
    add_row_name(grid, row);
    for (guint column = 0; column < pivot->methods->len; column++)
      add_cell(grid, find_cell(pivot, pivot->methods->pdata[column], row));
    if (shows_times(pivot->suite))
      grid_add(grid, "%s", find_cell(pivot, NULL, row)->method);
  }
  grid_print(grid, stream);
}

static void print_direction(const BenchReport *report, BenchSuite suite, BenchDirection direction, FILE *stream) {
  g_autoptr(GPtrArray) methods = g_ptr_array_new();
  g_autoptr(GPtrArray) cases = g_ptr_array_new();
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    if (result->suite == suite && result->direction == direction) {
      add_once(methods, result->method, g_str_equal);
      add_once(cases, result, is_same_case);
    }
  }
  g_ptr_array_sort(cases, compare_cases);
  if (cases->len > 0)
    print_figures(&(Pivot){report, suite, direction, methods, cases}, stream);
}

/* Each way at its largest size. */
static void print_stamps(const BenchReport *report, FILE *stream) {
  static const char *const titles[] = {"Host clock and stamps", "Size",   "Host",  "In calls",
                                       "Longest command",       "SUBMIT", "START", "END"};
  g_autoptr(Grid) grid = grid_new();
  grid_start_row(grid);
  for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
    grid_add(grid, "%s", titles[i]);
  gboolean any_stayed = FALSE;
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    const BenchStamps *stamps = &result->stamps;
    any_stayed |= result->path == BENCH_PATH_NONE;
    if (!stamps->command || result != bench_report_find(report, BENCH_LINK, result->method, result->direction, 0, 0))
      continue;
    grid_start_row(grid);
    grid_add(grid, "%s %s", bench_choice(&bench_direction_choices, result->direction)->name, result->method);
    add_row_name(grid, result);
    grid_add(grid, "%s", duration_text(result->median_seconds).text);
    grid_add(grid, "%s", duration_text(stamps->in_calls).text);
    grid_add(grid, "%s", stamps->command);
    const double after_queued[] = {stamps->submit, stamps->start, stamps->end};
    for (gsize j = 0; j < G_N_ELEMENTS(after_queued); j++)
      grid_add(grid, "%s", duration_text(after_queued[j]).text);
  }
  grid_print(grid, stream);
  fputs("  Stamps count from the command's QUEUED.\n", stream);
  if (any_stayed)
    fprintf(stream, "  * %s.\n", bench_choice(&bench_path_choices, BENCH_PATH_NONE)->summary);
  fputc('\n', stream);
}

static void print_facts(const BenchReport *report, FILE *stream) {
  g_autoptr(GPtrArray) kinds = g_ptr_array_new();
  for (guint i = 0; i < report->facts->len; i++)
    add_once(kinds, g_array_index(report->facts, BenchFact, i).memory, g_str_equal);
  g_autoptr(Grid) grid = grid_new();
  g_autoptr(GString) evidence = g_string_new(NULL);
  grid_start_row(grid);
  grid_add(grid, "Kind");
  for (guint kind = 0; kind < kinds->len; kind++)
    grid_add(grid, "%s", (const char *)kinds->pdata[kind]);
  for (BenchQuestion question = 0; question < BENCH_QUESTION_COUNT; question++) {
    const char *title = bench_choice(&bench_question_choices, question)->summary;
    grid_start_row(grid);
    grid_add(grid, "%s", title);
    g_string_append_printf(evidence, "  %s\n", title);
    const char *previous = "";
    for (guint kind = 0; kind < kinds->len; kind++) {
      const BenchFact *fact = bench_report_find_fact(report, kinds->pdata[kind], question);
      grid_add(grid, "%s", fact ? fact->answer : "-");
      if (!fact)
        continue;
      g_string_append_printf(evidence, "    %-14s %s\n", fact->memory,
                             g_str_equal(previous, fact->evidence) ? "the same" : fact->evidence);
      previous = fact->evidence;
    }
  }
  grid_print(grid, stream);
  fprintf(stream, "%s\n", evidence->str);
}

static void print_lines(const GPtrArray *lines, const char *prefix, FILE *stream) {
  for (guint i = 0; i < lines->len; i++)
    fprintf(stream, "%s%s\n", prefix, (const char *)lines->pdata[i]);
  if (lines->len > 0)
    fputc('\n', stream);
}

void bench_report_print_suite(const BenchReport *report, BenchSuite suite, FILE *stream) {
  const Choice *title = bench_choice(&bench_suite_choices, suite);
  fprintf(stream, "== %s, on %s\n   %s\n\n", title->name, report->device, title->summary);
  if (suite == BENCH_MEMORY)
    print_facts(report, stream);
  for (BenchDirection direction = 0; suite != BENCH_MEMORY && direction < bench_direction_choices.count; direction++)
    print_direction(report, suite, direction, stream);
  if (suite == BENCH_LINK)
    print_stamps(report, stream);
  print_lines(report->suites[suite].skipped, "  Skipped ", stream);
  print_lines(report->suites[suite].answers, "", stream);
}
