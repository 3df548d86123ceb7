#include "match/totals.h"

#include "support/units.h"
#include "widgets/labels.h"

#define UNKNOWN "–"

typedef enum {
  TILE_TIME,
  TILE_UPLOAD,
  TILE_PAIRS,
  TILE_OVERLAP,
  TILE_MEMORY,
  TILE_COUNT
} Tile;

static const Choice tiles[TILE_COUNT] = {
    [TILE_TIME] = {.name = "Pass time", .summary = "The latest pass, from the call to results in hand"},
    [TILE_UPLOAD] = {.name = "Gallery upload", .summary = "Gallery bytes moved to the device, over the whole pass"},
    [TILE_PAIRS] = {.name = "Pairs scored", .summary = "Records times probes, over the whole pass"},
    [TILE_OVERLAP] = {.name = "Overlap",
                      .summary = "How much of the shorter of transfers and kernels ran beside the other"},
    [TILE_MEMORY] = {.name = "Device budget used",
                     .summary = "The most that Riffle has charged to its budget of device memory"},
};

struct _Totals {
  GtkBox parent;
  GtkLabel *state, *detail, *values[TILE_COUNT], *plan;
  GtkProgressBar *bar;
};

G_DEFINE_FINAL_TYPE(Totals, totals, GTK_TYPE_BOX)

static GtkLabel *append_label(GtkWidget *box, const char *text, const char *classes) {
  GtkLabel *label = GTK_LABEL(label_new(text, classes));
  gtk_label_set_ellipsize(label, PANGO_ELLIPSIZE_END);
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(label));
  return label;
}

static GtkWidget *append_tile(GtkWidget *row) {
  GtkWidget *tile = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append(GTK_BOX(row), tile);
  return tile;
}

static void totals_init(Totals *self) {
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 6, NULL);
  GtkWidget *state = append_tile(row);
  self->state = append_label(state, "", "title-4");
  self->detail = append_label(state, "", "caption dim-label numeric");
  for (Tile each = 0; each < TILE_COUNT; each++) {
    GtkWidget *tile = append_tile(row);
    gtk_widget_set_tooltip_text(tile, tiles[each].summary);
    self->values[each] = append_label(tile, UNKNOWN, "title-4 numeric");
    append_label(tile, tiles[each].name, "caption dim-label");
  }
  gtk_box_append(GTK_BOX(self), row);
  self->plan = GTK_LABEL(label_new_wrapping("", "caption"));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->plan));
  self->bar = progress_bar_new();
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->bar));
}

static void totals_class_init(TotalsClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "totals");
}

static char *dup_detail(Run *run) {
  const RunFacts *facts = run_get_facts(run);
  const char *stage = run_get_progress(run)->stage;
  if (facts->state == RUN_ACTIVE && facts->passes == 0)
    return g_strdup(stage ? stage : "Starting");
  if (facts->state == RUN_ACTIVE)
    return g_strdup_printf("Pass %s", count_text(facts->passes + 1).text);
  /* Set-up and a pass that was broken off are no part of the passes' time. */
  if (facts->passes > 1)
    return g_strdup_printf("%s passes in %s", count_text(facts->passes).text,
                           duration_text(facts->search_seconds).text);
  return g_strdup_printf("After %s", duration_text((double)(facts->elapsed - facts->started_at) / NS_PER_SECOND).text);
}

static char *dup_plan(const RifflePlacementStats *placement) {
  GString *text = g_string_new(NULL);
  g_string_append(text, placement->transfer);
  if (placement->rest_transfer)
    g_string_append_printf(text, " for %s records, and %s for the rest", count_text(placement->resident_records).text,
                           placement->rest_transfer);
  g_string_append_printf(text, ": %s %s of %s, %u %s · %s by the %s kernel · ", count_text(placement->chunks).text,
                         placement->chunks == 1 ? "chunk" : "chunks", size_text(placement->chunk_bytes).text,
                         placement->buffers, placement->buffers == 1 ? "buffer" : "buffers", placement->metric,
                         placement->kernel);
  if (placement->reused)
    g_string_append(text, "already in place");
  else
    g_string_append_printf(text, "set up in %s", duration_text(placement->setup_seconds).text);
  if (placement->reason)
    g_string_append_printf(text, " · auto: %s", placement->reason);
  return g_string_free(text, FALSE);
}

static void show_figures(Totals *self, Run *run) {
  const RunFacts *facts = run_get_facts(run);
  const RifflePassStats *pass = &facts->pass;
  double seconds = (double)MAX(pass->end - pass->begin, 1) / NS_PER_SECOND;
  ShortText texts[TILE_COUNT] = {
      [TILE_TIME] = duration_text(seconds),
      [TILE_UPLOAD] =
          pass->uploaded_bytes ? rate_text((double)pass->uploaded_bytes / seconds, "B/s") : (ShortText){"None"},
      [TILE_PAIRS] = rate_text((double)facts->placement.records * (double)pass->probes / seconds, "/s"),
      [TILE_MEMORY] = size_text(facts->placement.device_bytes_peak),
  };
  for (Tile each = 0; each < TILE_COUNT; each++) {
    if (each != TILE_OVERLAP || facts->passes == 0)
      label_set(self->values[each], facts->passes > 0 ? texts[each].text : UNKNOWN);
  }
}

void totals_show_overlap(Totals *self, const Figures *pass) {
  label_set(self->values[TILE_OVERLAP], pass ? figure_text(pass, FIGURE_OVERLAP).text : UNKNOWN);
}

void totals_show(Totals *self, Run *run) {
  const RunFacts *facts = run_get_facts(run);
  g_autofree char *detail = dup_detail(run);
  g_autofree char *plan = facts->placed_at ? dup_plan(&facts->placement) : g_strdup("");
  label_set(self->state, task_get_title(run_get_task(run), facts->state));
  label_set(self->detail, detail);
  label_set(self->plan, plan);
  show_figures(self, run);
  progress_bar_show(self->bar, facts->state == RUN_ACTIVE ? progress_get_fraction(run_get_progress(run)) : 0);
}
