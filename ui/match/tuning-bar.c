#include "match/tuning-bar.h"

#include "match/pass-strip.h"
#include "model/job-changes.h"
#include "widgets/labels.h"

struct _TuningBar {
  GtkBox parent;
  TimelineView *timeline;
  const Tuning *tuning;
  PassStrip *strip;
  GtkWidget *sentence, *go_back;
};

G_DEFINE_FINAL_TYPE(TuningBar, tuning_bar, GTK_TYPE_BOX)

static gboolean differs_from_latest(TuningBar *self, const Stretch *stretch) {
  g_autofree char *changes = stretch ? job_dup_changes(tuning_get_latest(self->tuning)->spec, stretch->spec) : NULL;
  return changes != NULL;
}

/* The stretch that the user has picked, or else the best if it leads the latest by more than noise; or NULL. */
static const Stretch *find_way_back(TuningBar *self) {
  const Stretch *picked = pass_strip_get_stretch(self->strip), *best = tuning_get_best(self->tuning);
  if (differs_from_latest(self, picked))
    return picked;
  if (!differs_from_latest(self, best))
    return NULL;
  const Timing *latest = &tuning_get_latest(self->tuning)->timing;
  return latest->count == 0 || speedup_between(latest, &best->timing).kind != SPEEDUP_NOISE ? best : NULL;
}

static void show_button(TuningBar *self) {
  const Stretch *stretch = find_way_back(self);
  gtk_widget_set_sensitive(self->go_back, stretch != NULL);
  gboolean is_best = !stretch || stretch == tuning_get_best(self->tuning);
  g_autofree char *changes = stretch ? job_dup_changes(tuning_get_latest(self->tuning)->spec, stretch->spec) : NULL;
  g_object_set(self->go_back, "label", is_best ? "Go _Back to Best" : "Go _Back to Picked", "tooltip-text",
               changes ? changes : "No earlier settings were faster beyond the noise", NULL);
}

static char *dup_sentence(const Tuning *tuning, const char **style) {
  const Stretch *latest = tuning_get_latest(tuning), *previous = tuning_get_previous(tuning);
  g_autofree char *change = previous ? job_dup_changes(previous->spec, latest->spec) : NULL;
  gboolean is_live = latest->run && run_is_until_stopped(latest->run);
  if (!change) {
    g_autofree char *spread = timing_dup_spread(&latest->timing);
    const char *hint = is_live ? " Change a setting, and the next pass uses it." : "";
    if (latest->timing.count == 0)
      return g_strconcat("No pass has ended.", hint, NULL);
    return g_strdup_printf("A pass typically takes %s (%s).%s", duration_text(latest->timing.typical).text, spread,
                           hint);
  }
  if (latest->timing.count == 0)
    return g_strdup_printf("With %s, no pass has ended", change);
  Speedup speedup = speedup_between(&previous->timing, &latest->timing);
  g_autofree char *text = speedup_dup_text(&speedup);
  /* A search for other matches is not better or worse for taking another time. */
  if (jobs_do_same_work(previous->spec, latest->spec))
    *style = speedup_get_style(&speedup);
  return g_strdup_printf("With %s, a pass %s", change, text);
}

void tuning_bar_show(TuningBar *self, const Tuning *tuning) {
  self->tuning = tuning;
  pass_strip_show(self->strip, tuning);
  const Stretch *latest = tuning ? tuning_get_latest(tuning) : NULL;
  gboolean is_live = latest && latest->run && run_is_until_stopped(latest->run);
  gboolean has_marks = tuning && tuning->stretches->len > 1;
  gboolean is_needed = is_live || has_marks || (latest && latest->timing.count > 1);
  gtk_widget_set_visible(GTK_WIDGET(self), is_needed);
  if (!is_needed)
    return;
  const char *style = "dim-label";
  g_autofree char *sentence = dup_sentence(tuning, &style);
  label_set(GTK_LABEL(self->sentence), sentence);
  g_object_set(self->sentence, "css-classes", (const char *[]){"caption", "numeric", style, NULL}, "tooltip-text",
               sentence, NULL);
  gtk_widget_set_visible(self->go_back, has_marks);
  show_button(self);
}

static void on_picked(TuningBar *self) {
  Span pass = pass_strip_get_pass(self->strip);
  if (span_length(pass) > 0)
    timeline_view_show_span(self->timeline, pass);
  else
    g_action_group_change_action_state(timeline_view_get_actions(self->timeline), "follow",
                                       g_variant_new_boolean(TRUE));
  show_button(self);
}

static void on_follow_changed(TuningBar *self, const char *action, GVariant *follows) {
  if (g_variant_get_boolean(follows) && pass_strip_get_stretch(self->strip)) {
    pass_strip_let_go(self->strip);
    show_button(self);
  }
}

static void on_go_back(TuningBar *self) {
  const Stretch *stretch = find_way_back(self);
  if (!stretch)
    return;
  g_autoptr(JobSpec) spec = job_spec_copy(stretch->spec);
  pass_strip_let_go(self->strip);
  on_picked(self);
  g_signal_emit_by_name(self, "go-back", spec);
}

static void tuning_bar_init(TuningBar *self) {
  self->strip = g_object_new(pass_strip_get_type(), NULL);
  self->sentence = label_new_shrinking("", "");
  self->go_back = g_object_new(GTK_TYPE_BUTTON, "use-underline", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  g_signal_connect_swapped(self->strip, "picked", G_CALLBACK(on_picked), self);
  g_signal_connect_swapped(self->go_back, "clicked", G_CALLBACK(on_go_back), self);
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append(GTK_BOX(self), box_new(GTK_ORIENTATION_HORIZONTAL, 6, self->strip, self->go_back, NULL));
  gtk_box_append(GTK_BOX(self), self->sentence);
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

static void tuning_bar_class_init(TuningBarClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "tuningbar");
  g_signal_new("go-back", tuning_bar_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
}

TuningBar *tuning_bar_new(TimelineView *timeline) {
  TuningBar *self = g_object_new(tuning_bar_get_type(), NULL);
  self->timeline = timeline;
  g_signal_connect_object(timeline_view_get_actions(timeline), "action-state-changed::follow",
                          G_CALLBACK(on_follow_changed), self, G_CONNECT_SWAPPED);
  return self;
}
