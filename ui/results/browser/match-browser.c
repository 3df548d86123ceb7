#include "results/browser/match-browser.h"

#include "results/browser/pair-view.h"
#include "results/browser/result-layouts.h"
#include "results/browser/result-table.h"
#include "support/units.h"
#include "widgets/labels.h"

#include <math.h>

#define MAX_ANSWERS_NAMED 3
#define LEAST_MATCHES_HEIGHT 84
#define LEAST_PROBES_WIDTH 398
#define LEAST_MATCHES_WIDTH 310

struct _MatchBrowser {
  AdwBin parent;
  ResultsKind kind;
  const ResultLayout *layout;
  MatchIndex *index;
  double limit;
  GtkEditable *search;
  GtkDropDown *filter;
  GtkLabel *probe_count, *probe_caption;
  ResultTable *probes, *matches;
  PairView *pair;
  GtkWidget *find_chunk;
};

G_DEFINE_FINAL_TYPE(MatchBrowser, match_browser, ADW_TYPE_BIN)

static void list_probes(MatchBrowser *self) {
  g_autofree char *search = g_strstrip(g_strdup(gtk_editable_get_text(self->search)));
  ResultQuery query = {
      .index = self->index, .search = search, .filter = gtk_drop_down_get_selected(self->filter), .limit = self->limit};
  result_table_set_query(self->probes, self->index ? &query : NULL);
}

static void append_answers(GString *text, const Truth *truth, guint64 probe) {
  guint count = 0;
  const ProbeRecord *answers = truth_get_answers(truth, probe, &count);
  if (count == 0) {
    g_string_append(text, ", no known answer");
    return;
  }
  if (count > MAX_ANSWERS_NAMED) {
    g_string_append_printf(text, ", %s known answers", count_text(count).text);
    return;
  }
  g_string_append(text, count == 1 ? ", known answer" : ", known answers");
  for (guint i = 0; i < count; i++)
    g_string_append_printf(text, "%s %" G_GUINT64_FORMAT, i > 0 ? "," : "", answers[i].record);
}

static char *dup_probe_caption(const MatchIndex *index, const ProbeRow *probe, double limit) {
  const MatchList *list = index->list;
  if (list->spec.kind == RESULTS_CLUSTERS)
    return g_strdup_printf("Cluster %" G_GUINT64_FORMAT ": %s records", probe->probe,
                           count_text((guint64)match_list_get(list, probe->first)->score).text);
  GString *text = g_string_new(NULL);
  g_autofree char *label =
      list->spec.kind == RESULTS_GROUPS ? match_list_dup_label(list, SIDE_PROBE, probe->probe) : NULL;
  if (label)
    g_string_printf(text, "%s %s", list->spec.probe_groups ? "Group" : "Probe", label);
  else
    g_string_printf(text, "Probe %" G_GUINT64_FORMAT, probe->probe);
  g_string_append_printf(text, ": %s %smatch%s", probe->count > 0 ? count_text(probe->count).text : "no",
                         list->lists_pairs_once ? "later " : "", probe->count > 1 ? "es" : "");
  guint passing = match_index_count_passing(index, probe, limit);
  if (passing < probe->count)
    g_string_append_printf(text, ", %s pass%s", count_text(passing).text, passing == 1 ? "es" : "");
  if (index->list->truth)
    append_answers(text, index->list->truth, probe->probe);
  return g_string_free(text, FALSE);
}

static void show_probe_caption(MatchBrowser *self) {
  const ResultQuery *shown = result_table_get_query(self->probes);
  guint row = result_table_get_chosen(self->probes);
  if (!shown || row == NO_ROW)
    return;
  g_autofree char *caption = dup_probe_caption(shown->index, match_index_get_probe(shown->index, row), self->limit);
  label_set(self->probe_caption, caption);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->probe_caption), gtk_label_get_text(self->probe_caption));
}

static void on_probe_chosen(MatchBrowser *self) {
  const ResultQuery *shown = result_table_get_query(self->probes);
  guint row = result_table_get_chosen(self->probes), count = result_table_count_rows(self->probes);
  g_autofree char *listed =
      g_strdup_printf("%s %s%s", count_text(count).text, self->layout->noun, count == 1 ? "" : "s");
  label_set(self->probe_count, shown ? listed : "");
  if (!shown || row == NO_ROW) {
    g_autofree char *none = g_strdup_printf("No %s fits the search%s", self->layout->noun,
                                            self->kind == RESULTS_CLUSTERS ? "" : " and the filter");
    label_set(self->probe_caption, shown && count == 0 && shown->index->probes->len > 0 ? none : "");
    result_table_set_query(self->matches, NULL);
    return;
  }
  show_probe_caption(self);
  ResultQuery query = *shown;
  query.probe_row = row;
  query.limit = self->limit;
  result_table_set_query(self->matches, &query);
}

/* Among the rows of the shown index's list, or NO_ROW. */
static guint get_chosen_match(MatchBrowser *self) {
  const ResultQuery *shown = result_table_get_query(self->matches);
  guint row = result_table_get_chosen(self->matches);
  if (!shown || row == NO_ROW)
    return NO_ROW;
  return match_index_get_probe(shown->index, shown->probe_row)->first + row;
}

static const MatchList *get_shown_list(MatchBrowser *self) {
  return result_table_get_query(self->matches)->index->list;
}

static void on_match_chosen(MatchBrowser *self) {
  guint match = get_chosen_match(self);
  gtk_widget_set_sensitive(self->find_chunk, match != NO_ROW);
  if (match != NO_ROW)
    pair_view_show(self->pair, get_shown_list(self), match);
  else
    pair_view_clear(self->pair);
}

static void on_probe_activated(MatchBrowser *self) {
  gtk_widget_child_focus(GTK_WIDGET(self->matches), GTK_DIR_TAB_FORWARD);
}

static void on_find_chunk(MatchBrowser *self) {
  guint match = get_chosen_match(self);
  if (match != NO_ROW && self->kind != RESULTS_GROUPS)
    g_signal_emit_by_name(self, "find-chunk", (guint64)match_list_get(get_shown_list(self), match)->record);
}

static void on_copy(GtkWidget *button, ResultTable *table) {
  guint count = result_table_count_rows(table), copied = data_table_copy(result_table_get_table(table));
  g_autofree char *toast =
      copied < count
          ? g_strdup_printf("The first %s rows copied; Export writes all the matches", count_text(copied).text)
          : g_strdup_printf("%s row%s copied", count_text(copied).text, copied == 1 ? "" : "s");
  g_signal_emit_by_name(gtk_widget_get_ancestor(button, match_browser_get_type()), "copied", toast);
}

/* The buttons that sort and copy a table. */
static GtkWidget *table_buttons_new(ResultTable *table, const char *copy_name) {
  GtkWidget *copy = icon_button_new("edit-copy-symbolic", copy_name);
  g_signal_connect(copy, "clicked", G_CALLBACK(on_copy), table);
  GtkWidget *sort = data_table_new_sort_button(result_table_get_table(table));
  gtk_menu_button_set_icon_name(GTK_MENU_BUTTON(sort), "view-sort-ascending-symbolic");
  gtk_widget_set_tooltip_text(sort, "Sort By");
  widget_set_accessible_name(sort, "Sort By");
  return box_new(GTK_ORIENTATION_HORIZONTAL, 0, sort, copy, NULL);
}

static GtkWidget *probe_side_new(MatchBrowser *self) {
  static const char *const filters[] = {
      [PROBES_ALL] = "All", [PROBES_MATCHED] = "Matched", [PROBES_UNMATCHED] = "No Match", NULL};
  self->probes = result_table_new(&self->layout->probes);
  gtk_widget_set_size_request(GTK_WIDGET(self->probes), LEAST_PROBES_WIDTH, -1);
  g_object_connect(self->probes, "swapped-signal::chosen", on_probe_chosen, self, "swapped-signal::activated",
                   on_probe_activated, self, NULL);
  self->search =
      g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", self->layout->search_hint, "hexpand", TRUE, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->search), "Search Probes and Records");
  g_signal_connect_swapped(self->search, "search-changed", G_CALLBACK(list_probes), self);
  self->filter = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(filters));
  widget_set_accessible_name(GTK_WIDGET(self->filter), "Probes to List");
  g_signal_connect_swapped(self->filter, "notify::selected", G_CALLBACK(list_probes), self);
  gtk_widget_set_visible(GTK_WIDGET(self->filter), self->kind != RESULTS_CLUSTERS);
  self->probe_count = GTK_LABEL(label_new("", "caption dim-label numeric"));
  gtk_label_set_ellipsize(self->probe_count, PANGO_ELLIPSIZE_END);
  GtkWidget *header = pane_header_new(self->search, self->filter, self->probe_count,
                                      table_buttons_new(self->probes, self->layout->copy_probes), NULL);
  gtk_box_set_spacing(GTK_BOX(header), 6);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, header, self->probes, NULL);
}

static GtkWidget *match_side_new(MatchBrowser *self) {
  self->matches = result_table_new(&self->layout->matches);
  gtk_widget_set_size_request(GTK_WIDGET(self->matches), LEAST_MATCHES_WIDTH, LEAST_MATCHES_HEIGHT);
  g_object_connect(self->matches, "swapped-signal::chosen", on_match_chosen, self, "swapped-signal::activated",
                   on_find_chunk, self, NULL);
  self->probe_caption = GTK_LABEL(label_new_shrinking("", "heading"));
  if (self->kind == RESULTS_GROUPS)
    gtk_label_set_ellipsize(self->probe_caption, PANGO_ELLIPSIZE_START);
  self->find_chunk = g_object_new(GTK_TYPE_BUTTON, "label", "Show _Chunk", "use-underline", TRUE, "valign",
                                  GTK_ALIGN_CENTER, "tooltip-text", "Go to the Chunk That Found This Match", NULL);
  g_signal_connect_swapped(self->find_chunk, "clicked", G_CALLBACK(on_find_chunk), self);
  /* A group's rows may lie in any number of chunks. */
  gtk_widget_set_visible(self->find_chunk, self->kind != RESULTS_GROUPS);
  self->pair = pair_view_new(self->find_chunk, self->kind != RESULTS_GROUPS);
  GtkWidget *header =
      pane_header_new(self->probe_caption, table_buttons_new(self->matches, self->layout->copy_matches), NULL);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, header, self->matches, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL),
                 self->pair, NULL);
}

static void match_browser_init(MatchBrowser *self) {
  self->limit = INFINITY;
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_MATCH_BROWSER(object)->index, match_index_unref);
  G_OBJECT_CLASS(match_browser_parent_class)->finalize(object);
}

static void match_browser_class_init(MatchBrowserClass *class) {
  GType type = match_browser_get_type();
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("find-chunk", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT64);
  g_signal_new("copied", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

MatchBrowser *match_browser_new(ResultsKind kind) {
  MatchBrowser *self = g_object_new(match_browser_get_type(), NULL);
  self->kind = kind;
  self->layout = result_layout_get(kind);
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_PANED, "start-child", probe_side_new(self), "end-child", match_side_new(self),
                                 "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL));
  return self;
}

ResultsKind match_browser_get_kind(MatchBrowser *self) {
  return self->kind;
}

static void offer_wrong_filter(MatchBrowser *self, gboolean is_offered) {
  GListModel *filters = gtk_drop_down_get_model(self->filter);
  if (is_offered == (g_list_model_get_n_items(filters) > PROBES_WRONG))
    return;
  if (is_offered) {
    gtk_string_list_append(GTK_STRING_LIST(filters), "Wrong");
    return;
  }
  if (gtk_drop_down_get_selected(self->filter) == PROBES_WRONG)
    gtk_drop_down_set_selected(self->filter, PROBES_ALL);
  gtk_string_list_remove(GTK_STRING_LIST(filters), PROBES_WRONG);
}

void match_browser_set_index(MatchBrowser *self, MatchIndex *index) {
  g_autoptr(MatchIndex) old = self->index;
  self->index = index ? match_index_ref(index) : NULL;
  if (index)
    offer_wrong_filter(self, index->list->truth != NULL);
  list_probes(self);
}

void match_browser_set_limit(MatchBrowser *self, double limit) {
  if (limit == self->limit)
    return;
  self->limit = limit;
  result_table_set_limit(self->probes, limit);
  result_table_set_limit(self->matches, limit);
  show_probe_caption(self);
}

void match_browser_start_search(MatchBrowser *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}
