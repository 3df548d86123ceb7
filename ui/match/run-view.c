#include "match/run-view.h"

#include "match/follow.h"
#include "match/rolling.h"
#include "match/totals.h"
#include "results/match-table.h"
#include "support/units.h"
#include "trace-view/range-figures.h"
#include "trace-view/timeline-view.h"
#include "widgets/stale-banner.h"

struct _RunView {
  GtkBox parent;
  Trace *trace; /* which the timeline holds */
  Span pass;    /* the latest */
  gboolean awaits_overlap;
  Run *last_timed; /* the last run in this trace that had a whole pass, or NULL */
  Rolling *rolling;
  GtkWidget *stale_banner;
  TuningBar *tuning_bar;
  GtkWidget *verdict;
  Totals *totals;
  TraceView *trace_view;
  TimelineView *timeline;
  GtkWidget *matches;
  MatchTable *table;
  GtkLabel *match_count;
};

G_DEFINE_FINAL_TYPE(RunView, run_view, GTK_TYPE_BOX)

static void on_grew(RunView *self, TraceModel *model) {
  const Timeline *timeline = trace_model_get_timeline(model);
  /* A complete timeline grows once more, when the diagnosis says what its maps moved. */
  gboolean is_due =
      trace_model_is_complete(model) || (self->awaits_overlap && timeline_get_end(timeline) >= self->pass.end);
  if (!is_due)
    return;
  self->awaits_overlap = FALSE;
  Figures figures = range_figures_measure(timeline, self->pass);
  totals_show_overlap(self->totals, &figures);
}

static void run_view_init(RunView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->timeline = trace_view_get_timeline(self->trace_view);
  g_signal_connect_object(timeline_view_get_model(self->timeline), "grew", G_CALLBACK(on_grew), self,
                          G_CONNECT_SWAPPED);
  trace_view_set_follow_label(self->trace_view, "Latest Pass");
  trace_view_add_pane(self->trace_view, self->matches, "matches", "Matches");
  trace_view_show_pane(self->trace_view, "matches");
  self->rolling = rolling_new(self->trace_view);
  self->verdict = trace_view_move_verdict(self->trace_view, GTK_BOX(self));
  self->stale_banner = stale_banner_new("match.run-again");
  gtk_box_prepend(GTK_BOX(self), self->stale_banner);
  self->tuning_bar = tuning_bar_new(self->timeline);
  gtk_box_insert_child_after(GTK_BOX(self), GTK_WIDGET(self->tuning_bar), GTK_WIDGET(self->totals));
}

static void finalize(GObject *object) {
  RunView *self = RIFFLE_RUN_VIEW(object);
  rolling_free(self->rolling);
  g_clear_pointer(&self->last_timed, run_unref);
  G_OBJECT_CLASS(run_view_parent_class)->finalize(object);
}

static void run_view_class_init(RunViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  g_type_ensure(totals_get_type());
  g_type_ensure(trace_view_get_type());
  g_type_ensure(match_table_get_type());
  gtk_widget_class_set_template_from_resource(widget, "/riffle/workbench/run-view.ui");
  gtk_widget_class_bind_template_child(widget, RunView, totals);
  gtk_widget_class_bind_template_child(widget, RunView, trace_view);
  gtk_widget_class_bind_template_child(widget, RunView, table);
  gtk_widget_class_bind_template_child(widget, RunView, matches);
  gtk_widget_class_bind_template_child(widget, RunView, match_count);
}

static char *dup_count_text(const MatchList *list) {
  if (!list)
    return g_strdup("");
  if (list->total == 0)
    return g_strdup("None found");
  if (list->total > list->rows->len)
    return g_strdup_printf("The first %s of %s", count_text(list->rows->len).text, count_text(list->total).text);
  if (list->spec.kind == RESULTS_CLUSTERS)
    return g_strdup_printf("%s cluster%s", count_text(list->cluster_count).text, list->cluster_count == 1 ? "" : "s");
  return g_strdup_printf("%s found", count_text(list->total).text);
}

TraceView *run_view_get_trace_view(RunView *self) {
  return self->trace_view;
}

TuningBar *run_view_get_tuning_bar(RunView *self) {
  return self->tuning_bar;
}

void run_view_show_staleness(RunView *self, const char *changes, gboolean outdates_matches) {
  stale_banner_show(self->stale_banner, changes);
  widget_set_stale(GTK_WIDGET(self->totals), changes != NULL);
  widget_set_stale(GTK_WIDGET(self->timeline), changes != NULL);
  widget_set_stale(self->matches, outdates_matches);
  widget_set_stale(self->verdict, changes != NULL);
}

/* A verdict on the passes of several settings together would be true of none, so it is of the last settings alone. */
static void show_verdict(RunView *self, Run *run) {
  const RunFacts *facts = run_get_facts(run);
  if (facts->passes > 0 && self->last_timed != run) {
    g_clear_pointer(&self->last_timed, run_unref);
    self->last_timed = run_ref(run);
  }
  rolling_follow(self->rolling, run);
  if (facts->state == RUN_ACTIVE)
    return;
  gboolean is_tuned = run_follows_another(run) && self->last_timed;
  trace_view_finish_judging(self->trace_view, is_tuned ? run_get_facts(self->last_timed)->recent : self->trace);
}

void run_view_show(RunView *self, Run *run) {
  totals_show(self->totals, run);
  const RunFacts *facts = run_get_facts(run);
  if (self->trace != run_get_trace(run)) {
    self->trace = run_get_trace(run);
    trace_view_set_trace(self->trace_view, self->trace);
    totals_show_overlap(self->totals, NULL);
    g_clear_pointer(&self->last_timed, run_unref);
  }
  self->awaits_overlap |= facts->pass.end != self->pass.end;
  self->pass = (Span){facts->pass.begin, facts->pass.end};
  timeline_view_set_lead(self->timeline, span_follow(facts));
  timeline_view_set_ceiling(self->timeline, (LinkRate){facts->ceiling});
  show_verdict(self, run);

  MatchList *matches = run_get_facts(run)->matches;
  if (matches != match_table_get_list(self->table)) {
    g_autofree char *count = dup_count_text(matches);
    gtk_label_set_text(self->match_count, count);
    match_table_set_list(self->table, matches);
  }
}
