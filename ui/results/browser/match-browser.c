#include "results/browser/match-browser.h"

#include "results/browser/pair-view.h"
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
  GString *text = g_string_new(NULL);
  g_string_printf(text, "Probe %" G_GUINT64_FORMAT ": %s match%s", probe->probe,
                  probe->count > 0 ? count_text(probe->count).text : "no", probe->count > 1 ? "es" : "");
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
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->probe_caption), caption);
}

static void on_probe_chosen(MatchBrowser *self) {
  const ResultQuery *shown = result_table_get_query(self->probes);
  guint row = result_table_get_chosen(self->probes), count = result_table_count_rows(self->probes);
  g_autofree char *listed = g_strdup_printf("%s probe%s", count_text(count).text, count == 1 ? "" : "s");
  label_set(self->probe_count, shown ? listed : "");
  if (!shown || row == NO_ROW) {
    label_set(self->probe_caption, shown && count == 0 ? "No probe fits the search and the filter" : "");
    result_table_set_query(self->matches, NULL);
    return;
  }
  show_probe_caption(self);
  ResultQuery query = *shown;
  query.probe_row = row;
  query.limit = self->limit;
  result_table_set_query(self->matches, &query);
}

static const MatchRow *get_chosen_match(MatchBrowser *self) {
  const ResultQuery *shown = result_table_get_query(self->matches);
  guint row = result_table_get_chosen(self->matches);
  if (!shown || row == NO_ROW)
    return NULL;
  return match_list_get(shown->index->list, match_index_get_probe(shown->index, shown->probe_row)->first + row);
}

static void on_match_chosen(MatchBrowser *self) {
  const MatchRow *match = get_chosen_match(self);
  gtk_widget_set_sensitive(self->find_chunk, match != NULL);
  if (match)
    pair_view_show(self->pair, result_table_get_query(self->matches)->index->list->pairs, match->probe,
                   (guint64)match->record);
  else
    pair_view_clear(self->pair);
}

static void on_probe_activated(MatchBrowser *self) {
  gtk_widget_child_focus(GTK_WIDGET(self->matches), GTK_DIR_TAB_FORWARD);
}

static void on_find_chunk(MatchBrowser *self) {
  const MatchRow *match = get_chosen_match(self);
  if (match)
    g_signal_emit_by_name(self, "find-chunk", (guint64)match->record);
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
  self->probes = result_table_new(&probe_rows);
  gtk_widget_set_size_request(GTK_WIDGET(self->probes), LEAST_PROBES_WIDTH, -1);
  g_object_connect(self->probes, "swapped-signal::chosen", on_probe_chosen, self, "swapped-signal::activated",
                   on_probe_activated, self, NULL);
  self->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Number or ID", "hexpand", TRUE, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->search), "Search Probes and Records");
  g_signal_connect_swapped(self->search, "search-changed", G_CALLBACK(list_probes), self);
  self->filter = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(filters));
  widget_set_accessible_name(GTK_WIDGET(self->filter), "Probes to List");
  g_signal_connect_swapped(self->filter, "notify::selected", G_CALLBACK(list_probes), self);
  self->probe_count = GTK_LABEL(label_new("", "caption dim-label numeric"));
  gtk_label_set_ellipsize(self->probe_count, PANGO_ELLIPSIZE_END);
  GtkWidget *header = pane_header_new(self->search, self->filter, self->probe_count,
                                      table_buttons_new(self->probes, "Copy the Listed Probes"), NULL);
  gtk_box_set_spacing(GTK_BOX(header), 6);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, header, self->probes, NULL);
}

static GtkWidget *match_side_new(MatchBrowser *self) {
  self->matches = result_table_new(&match_rows);
  gtk_widget_set_size_request(GTK_WIDGET(self->matches), LEAST_MATCHES_WIDTH, LEAST_MATCHES_HEIGHT);
  g_object_connect(self->matches, "swapped-signal::chosen", on_match_chosen, self, "swapped-signal::activated",
                   on_find_chunk, self, NULL);
  self->probe_caption = GTK_LABEL(label_new_shrinking("", "heading"));
  self->find_chunk = g_object_new(GTK_TYPE_BUTTON, "label", "Show _Chunk", "use-underline", TRUE, "valign",
                                  GTK_ALIGN_CENTER, "tooltip-text", "Go to the Chunk That Found This Match", NULL);
  g_signal_connect_swapped(self->find_chunk, "clicked", G_CALLBACK(on_find_chunk), self);
  self->pair = pair_view_new(self->find_chunk);
  GtkWidget *header =
      pane_header_new(self->probe_caption, table_buttons_new(self->matches, "Copy This Probe’s Matches"), NULL);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, header, self->matches, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL),
                 self->pair, NULL);
}

static void match_browser_init(MatchBrowser *self) {
  self->limit = INFINITY;
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_PANED, "start-child", probe_side_new(self), "end-child", match_side_new(self),
                                 "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL));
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
