#include "results/results-page.h"

#include "io/input-path.h"
#include "model/job-changes.h"
#include "results/browser/match-browser.h"
#include "results/threshold/threshold-pane.h"
#include "support/units.h"
#include "widgets/labels.h"
#include "widgets/welcome.h"

#include <math.h>

struct _ResultsPage {
  Page parent;
  JobPanel *panel;
  MatchList *list;
  JobSpec *spec;          /* that found it, or NULL */
  GCancellable *indexing; /* set once the list's index has been asked for */
  GtkLabel *summary, *recall, *staleness;
  GtkWidget *spinner;
  GtkPaned *panes;
  MatchBrowser *browser;
  ThresholdPane *threshold;
};

G_DEFINE_FINAL_TYPE(ResultsPage, results_page, page_get_type())

static void show_index(ResultsPage *self, MatchIndex *index) {
  gboolean tries_thresholds = !self->list || match_list_has_pair_scores(self->list);
  gtk_widget_set_visible(GTK_WIDGET(self->threshold), tries_thresholds);
  threshold_pane_set_index(self->threshold, tries_thresholds ? index : NULL);
  if (!tries_thresholds)
    match_browser_set_limit(self->browser, INFINITY);
  match_browser_set_index(self->browser, index);
  gtk_spinner_set_spinning(GTK_SPINNER(self->spinner), self->list && !index);
}

static void build_index(GTask *task, gpointer page, gpointer list, GCancellable *cancellable) {
  MatchIndex *index = match_index_new(list, cancellable);
  g_task_return_pointer(task, index, index ? (GDestroyNotify)match_index_unref : NULL);
}

static void on_indexed(GObject *page, GAsyncResult *result, gpointer unused) {
  g_autoptr(MatchIndex) index = g_task_propagate_pointer(G_TASK(result), NULL);
  if (index)
    show_index(RIFFLE_RESULTS_PAGE(page), index);
}

/* Indexing waits until the page is seen, so that it takes no core from a run that is being timed. */
static void start_indexing(ResultsPage *self) {
  if (!self->list || self->indexing || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  self->indexing = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(self, self->indexing, on_indexed, NULL);
  g_task_set_task_data(task, match_list_ref(self->list), (GDestroyNotify)match_list_unref);
  g_task_run_in_thread(task, build_index);
}

static void cancel_indexing(ResultsPage *self) {
  g_cancellable_cancel(self->indexing);
  g_clear_object(&self->indexing);
}

static void toast(ResultsPage *self, const char *text) {
  g_signal_emit_by_name(self, "toast", text);
}

static void on_find_chunk(ResultsPage *self, guint64 record) {
  g_signal_emit_by_name(self, "find-chunk", record);
}

static void replace_browser(ResultsPage *self, ResultsKind kind) {
  self->browser = match_browser_new(kind);
  g_object_connect(self->browser, "swapped-signal::find-chunk", on_find_chunk, self, "swapped-signal::copied", toast,
                   self, NULL);
  gtk_paned_set_start_child(self->panes, GTK_WIDGET(self->browser));
}

static char *dup_gallery_name(const RiffleGallery *gallery) {
  g_autofree char *first = input_path_dup_short_name(gallery_get_file_name(gallery, 0));
  guint files = gallery_get_file_count(gallery);
  return files > 1 ? g_strdup_printf("%s and %u more", first, files - 1) : g_steal_pointer(&first);
}

static char *dup_summary(const MatchList *list) {
  g_autofree char *gallery = dup_gallery_name(list->spec.gallery);
  g_autofree char *first = g_strdup_printf("The first %s of ", count_text(list->rows->len).text);
  const char *part = list->total > list->rows->len ? first : "";
  if (list->spec.kind == RESULTS_CLUSTERS)
    return g_strdup_printf("%s%s records in %s cluster%s in %s", part, count_text(list->total).text,
                           count_text(list->cluster_count).text, list->cluster_count == 1 ? "" : "s", gallery);
  guint64 probes = list->probe_count;
  return g_strdup_printf("%s%s match%s for %s probe%s%s in %s", part, count_text(list->total).text,
                         list->total == 1 ? "" : "es", count_text(probes).text, list->spec.probe_groups ? " group" : "",
                         probes == 1 ? "" : "s", gallery);
}

static char *dup_group_meaning(const MatchList *list) {
  static const char *const meanings[] = {
      [GROUP_SCORE_BEST] = "A group’s score is that of its best pair",
      [GROUP_SCORE_VOTES] = "Each row of a probe group votes for the group that holds its best match",
      [GROUP_SCORE_COVERAGE] = "Coverage is the share of a probe group’s rows that have a match in a record group"};
  if (!list->has_ratio && !list->mutual)
    return g_strconcat(meanings[list->group_score], ".", NULL);
  const char *tests = !list->mutual ? "ratio test" : list->has_ratio ? "ratio and mutual tests" : "mutual test";
  return g_strdup_printf("%s, counting only pairs that pass the %s.", meanings[list->group_score], tests);
}

/* The line under the summary gives the recall, or else says what the results mean. */
static char *dup_recall(const MatchList *list) {
  if (list->truth) {
    g_autofree char *recall = recall_dup_text(truth_get_recall(list->truth));
    return g_strconcat("Recall ", recall, NULL);
  }
  if (list->spec.kind == RESULTS_CLUSTERS)
    return g_strdup("A chain of pairs within the threshold connects a cluster. Lone records are left out.");
  if (list->lists_pairs_once)
    return g_strdup("Each pair is listed once, under the earlier of the two. To list it under both, set k.");
  if (list->spec.kind == RESULTS_GROUPS)
    return dup_group_meaning(list);
  if (list->rotations.shifts > 0)
    return g_strdup("A pair’s score is that of the probe’s best rotation.");
  return g_strdup("For recall and errors, open known answers in the Truth row on Match.");
}

/* A setting that only changes how fast matches are found leaves them as they are. */
static void show_staleness(ResultsPage *self) {
  g_autoptr(JobSpec) now = self->spec ? job_panel_dup_spec(self->panel, NULL) : NULL;
  g_autofree char *changes = now && !jobs_do_same_work(self->spec, now) ? job_dup_changes(self->spec, now) : NULL;
  g_autofree char *text = g_strconcat("These matches are of earlier settings. Now: ", changes, NULL);
  label_set(self->staleness, text);
  gtk_widget_set_visible(GTK_WIDGET(self->staleness), changes != NULL);
}

void results_page_set_list(ResultsPage *self, MatchList *list, const JobSpec *spec) {
  if (list == self->list)
    return;
  g_clear_pointer(&self->spec, job_spec_free);
  self->spec = spec ? job_spec_copy(spec) : NULL;
  show_staleness(self);
  cancel_indexing(self);
  g_clear_pointer(&self->list, match_list_unref);
  self->list = list ? match_list_ref(list) : NULL;
  if (list && list->spec.kind != match_browser_get_kind(self->browser))
    replace_browser(self, list->spec.kind);
  show_index(self, NULL);
  page_show_results(RIFFLE_PAGE(self), list != NULL);
  if (!list)
    return;
  g_autofree char *summary = dup_summary(list), *recall = dup_recall(list);
  label_set(self->summary, summary);
  label_set(self->recall, recall);
  start_indexing(self);
}

static void on_limit_changed(ResultsPage *self) {
  match_browser_set_limit(self->browser, threshold_pane_get_limit(self->threshold));
}

static void on_threshold_chosen(ResultsPage *self, const char *threshold) {
  job_panel_set_option(self->panel, "threshold", threshold);
  g_autofree char *text = g_strdup_printf("Threshold set to %s", threshold);
  toast(self, text);
}

static gboolean on_search_key(GtkWidget *page, GVariant *unused, gpointer data) {
  match_browser_start_search(RIFFLE_RESULTS_PAGE(page)->browser);
  return TRUE;
}

static void results_page_init(ResultsPage *self) {
  self->summary = GTK_LABEL(label_new_shrinking("", "heading"));
  self->recall = GTK_LABEL(label_new_shrinking("", "numeric"));
  self->staleness = GTK_LABEL(label_new_shrinking("", "stale-banner"));
  self->spinner = gtk_spinner_new();
  self->threshold = g_object_new(threshold_pane_get_type(), NULL);
  self->panes = g_object_new(GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "vexpand", TRUE, "end-child",
                             self->threshold, "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL);
  replace_browser(self, RESULTS_PAIRS);
  g_object_connect(self->threshold, "swapped-signal::changed", on_limit_changed, self, "swapped-signal::chosen",
                   on_threshold_chosen, self, NULL);
  g_signal_connect_after(self, "map", G_CALLBACK(start_indexing), NULL);
  /* The key works wherever the focus is, for as long as the page shows. */
  GtkShortcutController *keys = GTK_SHORTCUT_CONTROLLER(gtk_shortcut_controller_new());
  gtk_shortcut_controller_set_scope(keys, GTK_SHORTCUT_SCOPE_MANAGED);
  gtk_shortcut_controller_add_shortcut(keys, gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_f, GDK_CONTROL_MASK),
                                                              gtk_callback_action_new(on_search_key, NULL, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(keys));
}

static void unroot(GtkWidget *widget) {
  cancel_indexing(RIFFLE_RESULTS_PAGE(widget));
  GTK_WIDGET_CLASS(results_page_parent_class)->unroot(widget);
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_RESULTS_PAGE(object)->list, match_list_unref);
  g_clear_pointer(&RIFFLE_RESULTS_PAGE(object)->spec, job_spec_free);
  G_OBJECT_CLASS(results_page_parent_class)->finalize(object);
}

static void results_page_class_init(ResultsPageClass *class) {
  /* While this page is in front, the window's buttons act on the Match page. */
  static const PageKind kind = {.title = "Results", .icon = "view-list-symbolic"};
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->unroot = unroot;
  RIFFLE_PAGE_CLASS(class)->kind = &kind;
  g_signal_new("find-chunk", results_page_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT64);
}

static GtkWidget *content_new(ResultsPage *self) {
  GtkWidget *export = g_object_new(GTK_TYPE_BUTTON, "label", "Export…", "action-name", "match.export", "valign",
                                   GTK_ALIGN_CENTER, "tooltip-text", "Export the Matches", NULL);
  GtkWidget *words = box_new(GTK_ORIENTATION_VERTICAL, 0, self->summary, self->recall, NULL);
  GtkWidget *header = widget_with_class(pane_header_new(words, self->spinner, export, NULL), "results-header");
  return box_new(GTK_ORIENTATION_VERTICAL, 0, self->staleness, header, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL),
                 self->panes, NULL);
}

Page *results_page_new(Session *session, JobPanel *panel) {
  ResultsPage *self = g_object_new(results_page_get_type(), NULL);
  self->panel = panel;
  g_signal_connect_object(panel, "edited", G_CALLBACK(show_staleness), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(panel, "files-changed", G_CALLBACK(show_staleness), self, G_CONNECT_SWAPPED);
  GtkWidget *welcome = welcome_new("view-list-symbolic", "No Matches to Show",
                                   "After a run on the Match page, look into each probe’s matches here, and choose a "
                                   "threshold.");
  welcome_add_button(welcome, "Go to _Match", "win.page(0)");
  page_assemble(RIFFLE_PAGE(self), session, NULL, NULL, welcome, content_new(self));
  return RIFFLE_PAGE(self);
}
