#include "compare/differences.h"

#include "chart/words.h"
#include "widgets/labels.h"

#include <math.h>

/* Times that differ by less are called the same. */
#define NOTABLE_RATIO 1.03

typedef enum {
  FIGURE_TIME,
  FIGURE_TRANSFERS,
  FIGURE_KERNELS,
  FIGURE_HOST,
  FIGURE_OVERLAP,
  FIGURE_UPLOADED,
  FIGURE_UPLOAD_RATE,
  FIGURE_UPLOADS,
  FIGURE_DOWNLOADED,
  FIGURE_COUNT
} Figure;

static ShortText percent_text(double share) {
  ShortText text;
  g_snprintf(text.text, sizeof text.text, "%.0f%%", share * 100);
  return text;
}

static ShortText bytes_text(double bytes) {
  return size_text((guint64)round(bytes));
}

static ShortText speed_text(double rate) {
  return rate_text(rate, "B/s");
}

static ShortText number_text(double count) {
  return count_text((guint64)round(count));
}

static const struct {
  const char *name;
  ShortText (*text)(double value);
} figures[FIGURE_COUNT] = {
    [FIGURE_TIME] = {"Time", duration_text},
    [FIGURE_TRANSFERS] = {"Transfers run", duration_text},
    [FIGURE_KERNELS] = {"Kernels run", duration_text},
    [FIGURE_HOST] = {"Host works", duration_text},
    [FIGURE_OVERLAP] = {"Overlap", percent_text},
    [FIGURE_UPLOADED] = {"Uploaded", bytes_text},
    [FIGURE_UPLOAD_RATE] = {"Upload rate", speed_text},
    [FIGURE_UPLOADS] = {"Uploads", number_text},
    [FIGURE_DOWNLOADED] = {"Downloaded", bytes_text},
};

typedef struct {
  double of[FIGURE_COUNT]; /* NAN where there is none */
  const char *why_unfit;   /* for a ratio, or NULL */
} Values;

static TransferTotal total_of(const Diagnosis *diagnosis, Traffic traffic) {
  TransferTotal total = {0};
  for (Memory memory = 0; memory < MEMORY_COUNT; memory++) {
    total.count += diagnosis->transfers[traffic][memory].count;
    total.bytes += diagnosis->transfers[traffic][memory].bytes;
  }
  return total;
}

/* A run of Riffle's own counts by the pass, so that runs of any length compare. */
static Values values_of(const Recording *recording) {
  const Diagnosis *diagnosis = recording->diagnosis;
  double passes = MAX(recording->passes, 1);
  TransferTotal up = total_of(diagnosis, TRAFFIC_UPLOAD);
  Values values = {{
      [FIGURE_TIME] = diagnosis->seconds / passes,
      [FIGURE_TRANSFERS] = diagnosis->busy_seconds[VERDICT_LINK] / passes,
      [FIGURE_KERNELS] = diagnosis->busy_seconds[VERDICT_KERNEL] / passes,
      [FIGURE_HOST] = diagnosis->busy_seconds[VERDICT_HOST] / passes,
      [FIGURE_OVERLAP] = diagnosis->overlap,
      [FIGURE_UPLOADED] = (double)up.bytes / passes,
      [FIGURE_UPLOAD_RATE] = diagnosis->seconds > 0 ? (double)up.bytes / diagnosis->seconds : NAN,
      [FIGURE_UPLOADS] = (double)up.count / passes,
      [FIGURE_DOWNLOADED] = (double)total_of(diagnosis, TRAFFIC_DOWNLOAD).bytes / passes,
  }};
  values.why_unfit = recording_why_partial(recording);
  if (!values.why_unfit && !diagnosis->is_timed)
    values.why_unfit = "has times that cannot be judged";
  return values;
}

static char *dup_headline(const Values *a, const Values *b) {
  if (a->why_unfit || b->why_unfit)
    return g_strdup_printf("%s %s, so the two do not compare", a->why_unfit ? "A" : "B",
                           a->why_unfit ? a->why_unfit : b->why_unfit);
  double first = a->of[FIGURE_TIME], second = b->of[FIGURE_TIME];
  if (!(first > 0 && second > 0))
    return g_strdup("One of them ran nothing");
  double ratio = MAX(first, second) / MIN(first, second);
  if (ratio < NOTABLE_RATIO)
    return g_strdup("A and B take the same time");
  return g_strdup_printf("%s is %s times as fast", first < second ? "A" : "B", ratio_text(ratio).text);
}

static char *dup_change(Figure figure, double first, double second) {
  if (isnan(first) || isnan(second) || first == second)
    return g_strdup("");
  if (figure == FIGURE_OVERLAP)
    return g_strdup_printf("%+.0f pt", (second - first) * 100);
  if (first == 0)
    return g_strdup("new");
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

static ShortText value_text(Figure figure, double value) {
  return isnan(value) ? (ShortText){"–"} : value == 0 ? (ShortText){"0"} : figures[figure].text(value);
}

static GtkWidget *table_new(const Values *first, const Values *second) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 8, NULL);
  attach_row(grid, 0, (const char *[]){"", "A", "B", "Change"}, "caption-heading dim-label");
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
    double a = first->of[figure], b = second->of[figure];
    g_autofree char *change = first->why_unfit || second->why_unfit ? g_strdup("") : dup_change(figure, a, b);
    attach_row(grid, (int)figure + 1,
               (const char *[]){figures[figure].name, value_text(figure, a).text, value_text(figure, b).text, change},
               "numeric");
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
    g_autofree char *line = finding->is_incorrect
                                ? g_strdup(finding->title)
                                : g_strdup_printf("%s: %s lost", finding->title,
                                                  percent_text(diagnosis_share(diagnosis, finding->seconds_lost)).text);
    gtk_box_append(box, label_new_wrapping(line, ""));
  }
  if (diagnosis->findings->len == 0 && diagnosis->is_timed)
    gtk_box_append(box, label_new("No finding", "dim-label"));
  return GTK_WIDGET(box);
}

GtkWidget *differences_new(const Recording *first, const Recording *second) {
  Values a = values_of(first), b = values_of(second);
  g_autofree char *headline = dup_headline(&a, &b);
  GtkWidget *top = box_new(GTK_ORIENTATION_VERTICAL, 2, label_new_wrapping(headline, "title-3"), NULL);
  if (first->passes > 0 || second->passes > 0)
    gtk_box_append(
        GTK_BOX(top),
        label_new_wrapping("Of Riffle’s own runs: the mean of the whole passes, without set-up.", "caption dim-label"));
  return box_new(GTK_ORIENTATION_VERTICAL, 18, top, table_new(&a, &b), findings_new("A", first->diagnosis),
                 findings_new("B", second->diagnosis), NULL);
}
