#include "trace-view/panes/histogram.h"

#include "chart/palette.h"
#include "chart/words.h"
#include "widgets/labels.h"

#include <math.h>

#define HEIGHT 76
#define TEXT_HEIGHT 15
#define FEWEST_BINS 6
/* One outlier among a million must still show. */
#define LOWEST_BAR 2
#define LABEL_GAP 8

typedef struct {
  ProfileEntry entry;
  const Swatch *swatch;
  int first, last; /* the bins that are drawn */
  guint32 fullest;
} Histogram;

static ShortText edge_text(int bin) {
  return length_text(bin > 0 ? (gint64)1 << bin : 0);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data) {
  const Histogram *histogram = data;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  double step = width / (double)(histogram->last - histogram->first + 1);
  double base = height - TEXT_HEIGHT, room = base - TEXT_HEIGHT, written_to = -LABEL_GAP;
  for (int bin = histogram->first; bin <= histogram->last; bin++) {
    double left = (bin - histogram->first) * step;
    guint32 count = histogram->entry.histogram[bin];
    double bar = count ? fmax(room * count / histogram->fullest, LOWEST_BAR) : 0;
    pen_set_swatch(&pen, histogram->swatch, 1);
    pen_fill(&pen, left + 1, base - round(bar), step - 1, bar);
    pen_set_ink(&pen, INK_DIM);
    if (count && pen_measure(&pen, count_text(count).text) < step)
      pen_write(&pen, count_text(count).text, left + step / 2, base - bar - TEXT_HEIGHT / 2.0, 0.5);
    double right = left + 3 + pen_measure(&pen, edge_text(bin).text);
    if (left < written_to + LABEL_GAP || right > width)
      continue;
    pen_fill(&pen, left, base, 1, TEXT_HEIGHT / 2.0);
    pen_write(&pen, edge_text(bin).text, left + 3, base + TEXT_HEIGHT / 2.0 + 1, 0);
    written_to = right;
  }
  pen_set_ink(&pen, INK_DIM);
  pen_fill(&pen, 0, base, width, 1);
}

static Histogram *lay_out(const ProfileEntry *entry, Activity activity) {
  Histogram histogram = {.entry = *entry, .swatch = palette_get(activity), .first = PROFILE_BINS - 1};
  for (int bin = 0; bin < PROFILE_BINS; bin++) {
    if (entry->histogram[bin] == 0)
      continue;
    histogram.first = MIN(histogram.first, bin);
    histogram.last = bin;
    histogram.fullest = MAX(histogram.fullest, entry->histogram[bin]);
  }
  while (histogram.last - histogram.first + 1 < FEWEST_BINS) {
    histogram.first = MAX(histogram.first - 1, 0);
    histogram.last = MIN(histogram.last + 1, PROFILE_BINS - 1);
  }
  return g_memdup2(&histogram, sizeof histogram);
}

static char *dup_counts(const ProfileEntry *entry) {
  GString *text = g_string_new(NULL);
  for (int bin = 0; bin < PROFILE_BINS; bin++) {
    if (entry->histogram[bin] == 0)
      continue;
    g_string_append_printf(text, "%s%s from %s", text->len ? "\n" : "", count_text(entry->histogram[bin]).text,
                           edge_text(bin).text);
    if (bin + 1 < PROFILE_BINS)
      g_string_append_printf(text, " to %s", edge_text(bin + 1).text);
  }
  return g_string_free(text, FALSE);
}

GtkWidget *histogram_new(const ProfileEntry *entry, Activity activity) {
  g_autofree char *counts = dup_counts(entry);
  GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", HEIGHT, "vexpand", TRUE, "tooltip-text",
                                 counts, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw, lay_out(entry, activity), g_free);
  gtk_accessible_update_property(GTK_ACCESSIBLE(area), GTK_ACCESSIBLE_PROPERTY_LABEL, "Histogram of Durations",
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, counts, -1);
  return area;
}
