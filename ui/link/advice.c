#include "link/advice.h"

#include "model/option-words.h"
#include "support/units.h"
#include "transfer/mode.h"
#include "transfer/readback.h"
#include "transfer/updater.h"
#include "widgets/labels.h"

#define NARROWEST_SENTENCE 32 /* characters */

typedef struct {
  const char *title, *noun, *option;
  const Choices *modes;
  const char *plain_mode; /* what a program does that gives it no thought */
} Topic;

static const Topic topics[] = {
    [BENCH_LINK] = {.title = "Uploads",
                    .noun = "uploads",
                    .option = "transfer",
                    .modes = &transfer_choices,
                    .plain_mode = "pageable"},
    [BENCH_READBACK] =
        {.title = "Results", .noun = "results", .option = "readback", .modes = &readback_choices, .plain_mode = "read"},
    [BENCH_UPDATES] =
        {.title = "Updates", .noun = "updates", .option = "update", .modes = &update_choices, .plain_mode = "write"},
};
#define TOPIC_COUNT G_N_ELEMENTS(topics)

typedef struct {
  AdviceView *view;
  const Topic *topic;
  GtkWidget *title, *sentence, *apply;
  const Plot *plot;
  const char *fastest;
} Line;

struct _AdviceView {
  AdwBin parent;
  RateView *rates;
  JobPanel *panel;
  Line lines[TOPIC_COUNT];
};

G_DEFINE_FINAL_TYPE(AdviceView, advice_view, ADW_TYPE_BIN)

/* A search moves many results and updates, so the plot of the most at a time decides. */
static const Plot *find_plot(const GPtrArray *plots, BenchSuite suite) {
  const Plot *found = NULL;
  for (guint i = 0; i < plots->len; i++) {
    const Plot *plot = plots->pdata[i];
    gboolean fits = plot->suite == suite && (suite != BENCH_LINK || plot->direction == BENCH_UPLOAD);
    if (fits && (!found || plot->count > found->count))
      found = plot;
  }
  return found;
}

/* The figure that the legend gives for a mode that the plot draws, or NULL. */
static const BenchResult *get_last_figure(const Topic *topic, const Curve *curve) {
  gboolean counts = !curve->moves_nothing && choices_find(topic->modes, curve->method, NULL);
  return counts ? curve_get_point(curve, curve->points->len - 1) : NULL;
}

static const BenchResult *find_fastest(const Topic *topic, const Plot *plot) {
  const BenchResult *best = NULL;
  for (guint i = 0; plot && i < plot->curves->len; i++) {
    const BenchResult *figure = get_last_figure(topic, plot->curves->pdata[i]);
    if (figure && (!best || figure->bytes > best->bytes ||
                   (figure->bytes == best->bytes && figure->median_seconds < best->median_seconds)))
      best = figure;
  }
  return best;
}

static const BenchResult *find_plain(const Topic *topic, const Plot *plot, const BenchResult *fastest) {
  for (guint i = 0; i < plot->curves->len; i++) {
    const BenchResult *figure = get_last_figure(topic, plot->curves->pdata[i]);
    if (figure && figure != fastest && figure->bytes == fastest->bytes &&
        g_str_equal(figure->method, topic->plain_mode))
      return figure;
  }
  return NULL;
}

static char *dup_sentence(const Topic *topic, const Plot *plot, const BenchResult *fastest) {
  GString *text = g_string_new("For ");
  if (fastest->count > 1)
    g_string_append_printf(text, "%s ", count_text(fastest->count).text);
  g_string_append_printf(text, "%s of %s, %s is the fastest mode: %s", topic->noun, size_text(fastest->bytes).text,
                         fastest->method, rate_text(bench_result_get_rate(fastest), "B/s").text);
  const BenchResult *plain = find_plain(topic, plot, fastest);
  if (plain)
    g_string_append_printf(text, ", against %s for %s", rate_text(bench_result_get_rate(plain), "B/s").text,
                           plain->method);
  if (plain && bench_results_are_within_spread(fastest, plain))
    g_string_append(text, ", a difference that may be noise");
  return g_string_free(g_string_append_c(text, '.'), FALSE);
}

/* Every figure of the plot is then a copy within the host's memory, and the fastest is to make none. */
static gboolean is_needless_upload(const Plot *plot, const BenchResult *fastest) {
  if (!fastest || fastest->suite != BENCH_LINK || fastest->path != BENCH_PATH_HOST)
    return FALSE;
  /* A device that lacks the mode has no curve for it. */
  for (guint i = 0; i < plot->curves->len; i++) {
    if (g_str_equal(((const Curve *)plot->curves->pdata[i])->method,
                    transfer_mode_get(TRANSFER_ZERO_COPY)->choice.name))
      return TRUE;
  }
  return FALSE;
}

static char *dup_sentence_on_shared_memory(const BenchResult *fastest) {
  return g_strdup_printf("Memory is shared, so zero-copy needs no upload. Moving %s runs at %s at best.",
                         size_text(fastest->bytes).text, rate_text(bench_result_get_rate(fastest), "B/s").text);
}

static void show_line(Line *line, const Plot *plot, const char *excuse) {
  const BenchResult *fastest = find_fastest(line->topic, plot);
  line->plot = plot;
  line->fastest = fastest ? fastest->method : NULL;
  g_autofree char *sentence = NULL;
  if (is_needless_upload(plot, fastest)) {
    line->fastest = transfer_mode_get(TRANSFER_ZERO_COPY)->choice.name;
    sentence = dup_sentence_on_shared_memory(fastest);
  } else if (fastest) {
    sentence = dup_sentence(line->topic, plot, fastest);
  }
  label_set(GTK_LABEL(line->sentence), sentence ? sentence : excuse);
  gtk_widget_set_sensitive(line->title, plot != NULL);
  gtk_widget_set_visible(line->apply, fastest != NULL);
  if (!fastest)
    return;
  g_autofree char *instruction = option_dup_instruction(line->topic->option, line->fastest);
  gtk_button_set_label(GTK_BUTTON(line->apply), instruction);
}

void advice_view_show(AdviceView *self, BenchSuite suite) {
  if (suite < TOPIC_COUNT)
    show_line(&self->lines[suite], find_plot(rate_view_get_plots(self->rates), suite), "No mode could be measured.");
}

void advice_view_clear(AdviceView *self) {
  for (gsize i = 0; i < TOPIC_COUNT; i++)
    show_line(&self->lines[i], NULL, "Not measured yet.");
}

static void on_title_clicked(Line *line) {
  rate_view_pick(line->view->rates, line->plot);
  g_signal_emit_by_name(line->view, "plot-wanted");
}

static void on_apply(Line *line) {
  job_panel_set_option(line->view->panel, line->topic->option, line->fastest);
  g_autofree char *setting = option_dup_setting(line->topic->option, line->fastest);
  g_autofree char *text = g_strconcat("The Match page now has ", setting, NULL);
  g_signal_emit_by_name(line->view, "applied", text);
}

static void advice_view_init(AdviceView *self) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 4, NULL);
  for (int i = 0; i < (int)TOPIC_COUNT; i++) {
    Line *line = &self->lines[i];
    *line = (Line){.view = self, .topic = &topics[i], .sentence = label_new_wrapping("", "numeric")};
    /* The grid asks for the height that its text needs at its narrowest. */
    gtk_label_set_width_chars(GTK_LABEL(line->sentence), NARROWEST_SENTENCE);
    line->title = g_object_new(GTK_TYPE_BUTTON, "label", topics[i].title, "has-frame", FALSE, "tooltip-text",
                               "Show Its Plot", "valign", GTK_ALIGN_CENTER, NULL);
    line->apply = g_object_new(GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
    g_signal_connect_swapped(line->title, "clicked", G_CALLBACK(on_title_clicked), line);
    g_signal_connect_swapped(line->apply, "clicked", G_CALLBACK(on_apply), line);
    gtk_grid_attach(grid, line->title, 0, i, 1, 1);
    gtk_grid_attach(grid, line->sentence, 1, i, 1, 1);
    gtk_grid_attach(grid, line->apply, 2, i, 1, 1);
  }
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(grid));
}

static void advice_view_class_init(AdviceViewClass *class) {
  g_signal_new("applied", advice_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_STRING);
  g_signal_new("plot-wanted", advice_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "adviceview");
}

AdviceView *advice_view_new(RateView *rates, JobPanel *panel) {
  AdviceView *self = g_object_new(advice_view_get_type(), NULL);
  self->rates = rates;
  self->panel = panel;
  advice_view_clear(self);
  return self;
}
