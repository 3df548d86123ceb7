#include "trace-view/differences.h"

#include "chart/words.h"
#include "model/job-changes.h"
#include "widgets/labels.h"
#include "widgets/timing-bar.h"

#include <math.h>

/* Where noise leaves more than this open, two equal times may be so by chance. */
#define MAX_STEADY_RATIO 1.2

static const Figure rows[] = {FIGURE_TIME,      FIGURE_TRANSFER_TIME, FIGURE_KERNEL_TIME,       FIGURE_HOST_TIME,
                              FIGURE_OVERLAP,   FIGURE_UPLOADED,      FIGURE_UPLOAD_THROUGHPUT, FIGURE_UPLOADS,
                              FIGURE_DOWNLOADED};

typedef struct {
  Figures figures;
  const char *why_unfit; /* to be compared, or NULL */
} Column;

/* A run of Riffle's own counts by the pass, so that runs of any length compare. */
static Column column_of(const Recording *recording) {
  const Diagnosis *diagnosis = recording->diagnosis;
  Column column = {.figures = figures_divide(&diagnosis->figures, MAX(recording->passes, 1)),
                   .why_unfit = recording_why_partial(recording)};
  if (!column.why_unfit && !diagnosis->is_timed)
    column.why_unfit = "has times that cannot be judged";
  if (!column.why_unfit && recording->timing.count == 0)
    column.why_unfit = "ran nothing";
  return column;
}

static char *dup_headline(const Speedup *speedup, const char *faster) {
  gboolean is_steady = speedup->most < MAX_STEADY_RATIO * speedup->least;
  if (speedup_is_slight(speedup) && is_steady)
    return g_strdup("A and B take the same time");
  if (speedup->kind == SPEEDUP_NOISE)
    return g_strdup("The difference is within the noise");
  return g_strdup_printf("%s is %s times as fast", faster, ratio_text(speedup->ratio).text);
}

static char *dup_doubt(const Speedup *speedup, const char *faster) {
  g_autofree char *range = speedup_dup_range(speedup);
  if (speedup->kind == SPEEDUP_UNSURE)
    return g_strdup("Each was timed once, so the noise is unknown.");
  return g_strdup_printf("Allowing for noise, %s is %s times as fast.", faster, range);
}

static void append_speedup(GtkBox *box, const Recording *first, const Recording *second) {
  Speedup speedup = recordings_compare(first, second);
  const char *faster = speedup.ratio >= 1 ? "B" : "A";
  if (speedup.ratio < 1)
    speedup = speedup_reverse(&speedup);
  g_autofree char *headline = dup_headline(&speedup, faster), *doubt = dup_doubt(&speedup, faster);
  gtk_box_append(box, label_new_wrapping(headline, "title-3"));
  gtk_box_append(box, label_new_wrapping(doubt, ""));
}

/* Without this, a smaller job would pass for a faster pipeline. */
static void append_caveat(GtkBox *box, const JobSpec *first, const JobSpec *second) {
  if (!first || !second || jobs_do_same_work(first, second))
    return;
  g_autofree char *changes = jobs_read_same_files(first, second) ? job_dup_changes(first, second) : NULL;
  g_autofree char *text = g_strdup_printf("They did different work: B has %s.", changes ? changes : "other files");
  gtk_box_append(box, label_new_wrapping(text, "warning"));
}

static GtkWidget *bars_new(const Timing *first, const Timing *second) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 8, "margin-top", 6, NULL);
  const Timing *sides[] = {first, second};
  for (int row = 0; row < 2; row++) {
    g_autofree char *spread = timing_dup_spread(sides[row]);
    g_autofree char *text = g_strdup_printf("%s (%s)", duration_text(sides[row]->typical).text, spread);
    gtk_grid_attach(grid, label_new(row == 0 ? "A" : "B", "heading"), 0, 2 * row, 1, 1);
    gtk_grid_attach(grid, timing_bar_new(sides[row], MAX(first->high, second->high)), 1, 2 * row, 1, 1);
    gtk_grid_attach(grid, label_new(text, "caption numeric dim-label"), 1, 2 * row + 1, 1, 1);
  }
  gtk_grid_attach(grid, timing_legend_new(), 1, 4, 1, 1);
  return GTK_WIDGET(grid);
}

static char *dup_change(Figure figure, double first, double second) {
  if (isnan(first) || isnan(second) || first == second)
    return g_strdup("");
  if (figure == FIGURE_OVERLAP)
    return g_strdup_printf("%+.0f pt", (second - first) * 100);
  if (first == 0)
    return g_strdup("new");
  /* A percentage this near -100 would read as if nothing were left. */
  if (second > 0 && second <= first / 20)
    return g_strdup_printf("÷%s", ratio_text(first / second).text);
  return second >= 2 * first ? g_strdup_printf("%s×", ratio_text(second / first).text)
                             : g_strdup_printf("%+.0f%%", (second / first - 1) * 100);
}

static void attach_row(GtkGrid *grid, int row, const char *const texts[4], const char *classes) {
  for (int column = 0; column < 4; column++) {
    GtkWidget *label = label_new(texts[column], classes);
    g_object_set(label, "xalign", column == 0 ? 0.0 : 1.0, "hexpand", TRUE, NULL);
    gtk_grid_attach(grid, label, column, row, 1, 1);
  }
}

static GtkWidget *table_new(const Column *first, const Column *second) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 8, NULL);
  attach_row(grid, 0, (const char *[]){"", "A", "B", "Change"}, "caption-heading dim-label");
  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    Figure figure = rows[i];
    ShortText a = figure_text(&first->figures, figure), b = figure_text(&second->figures, figure);
    g_autofree char *change = first->why_unfit || second->why_unfit
                                  ? g_strdup("")
                                  : dup_change(figure, first->figures.of[figure], second->figures.of[figure]);
    attach_row(grid, (int)i + 1, (const char *[]){figure_name(figure), a.text, b.text, change}, "numeric");
  }
  return GTK_WIDGET(grid);
}

static GtkWidget *findings_new(const char *letter, const Diagnosis *diagnosis) {
  g_autofree char *heading = diagnosis->no_verdict
                                 ? g_strdup_printf("%s has no verdict: %s", letter, diagnosis->no_verdict)
                                 : g_strdup_printf("%s is %s", letter, verdict_name(diagnosis->verdict));
  GtkBox *box = GTK_BOX(box_new(GTK_ORIENTATION_VERTICAL, 3, label_new_wrapping(heading, "heading"), NULL));
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    const Finding *finding = diagnosis_get_finding(diagnosis, i);
    long percent = lround(100 * diagnosis_share(diagnosis, finding->seconds_lost));
    g_autofree char *line =
        finding->is_incorrect ? g_strdup(finding->title) : g_strdup_printf("%s: %ld%% lost", finding->title, percent);
    gtk_box_append(box, label_new_wrapping(line, ""));
  }
  if (diagnosis->findings->len == 0 && diagnosis->is_timed)
    gtk_box_append(box, label_new("No finding", "dim-label"));
  return GTK_WIDGET(box);
}

GtkWidget *differences_new(const Recording *first, const Recording *second) {
  Column a = column_of(first), b = column_of(second);
  GtkBox *top = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  if (a.why_unfit || b.why_unfit) {
    g_autofree char *headline = g_strdup_printf("%s %s, so the two do not compare", a.why_unfit ? "A" : "B",
                                                a.why_unfit ? a.why_unfit : b.why_unfit);
    gtk_box_append(top, label_new_wrapping(headline, "title-3"));
  } else {
    append_speedup(top, first, second);
    append_caveat(top, first->spec, second->spec);
    gtk_box_append(top, bars_new(&first->timing, &second->timing));
  }
  GtkBox *table = GTK_BOX(box_new(GTK_ORIENTATION_VERTICAL, 6, table_new(&a, &b), NULL));
  if (first->passes > 0 || second->passes > 0)
    gtk_box_append(table,
                   label_new_wrapping("Of Riffle’s own runs, the bars show a typical pass and the table the mean "
                                      "of the whole passes, without set-up.",
                                      "caption dim-label"));
  return box_new(GTK_ORIENTATION_VERTICAL, 18, top, table, findings_new("A", first->diagnosis),
                 findings_new("B", second->diagnosis), NULL);
}
