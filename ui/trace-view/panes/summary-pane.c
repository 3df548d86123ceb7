#include "trace-view/panes/summary-pane.h"

#include "chart/words.h"
#include "diagnose/report/site.h"
#include "trace-view/panes/histogram.h"
#include "trace-view/panes/site-row.h"
#include "widgets/data-table.h"
#include "widgets/labels.h"

#define DETAILS_WIDTH 380

enum {
  COLUMN_NAME,
  COLUMN_NUMBER,
  COLUMN_TIME,
  COLUMN_MEDIAN,
  COLUMN_WORST,
  COLUMN_BYTES,
  COLUMN_COUNT
};

static const DataColumn columns[COLUMN_COUNT] = {
    [COLUMN_NAME] = {.title = "Name", .sorts_by_text = TRUE},
    [COLUMN_NUMBER] = {.title = "Count", .width = 80, .is_number = TRUE},
    [COLUMN_TIME] = {.title = "Total", .width = 80, .is_number = TRUE},
    [COLUMN_MEDIAN] = {.title = "Median", .width = 80, .is_number = TRUE},
    [COLUMN_WORST] = {.title = "Worst", .width = 80, .is_number = TRUE},
    [COLUMN_BYTES] = {.title = "Bytes", .width = 90, .is_number = TRUE},
};

struct _SummaryPane {
  AdwBin parent;
  TimelineView *timeline;
  GtkToggleButton *kernels_toggle, *calls_toggle;
  GtkLabel *caption;
  GtkWidget *show_worst;
  DataTable *table;
  GtkBox *details;

  const Diagnosis *diagnosis;
  const GArray *entries; /* its kernels or its calls, whichever the table lists */
};

G_DEFINE_FINAL_TYPE(SummaryPane, summary_pane, ADW_TYPE_BIN)

static const ProfileEntry *get_entry(SummaryPane *self, guint row) {
  return row == NO_ROW ? NULL : &g_array_index(self->entries, ProfileEntry, row);
}

static gboolean lists_kernels(SummaryPane *self) {
  return gtk_toggle_button_get_active(self->kernels_toggle);
}

static double get_amount(gpointer pane, guint row, guint column) {
  const ProfileEntry *entry = get_entry(pane, row);
  const double amounts[COLUMN_COUNT] = {[COLUMN_TIME] = entry->seconds,
                                        [COLUMN_NUMBER] = (double)entry->count,
                                        [COLUMN_MEDIAN] = entry->median_seconds,
                                        [COLUMN_WORST] = entry->worst_seconds,
                                        [COLUMN_BYTES] = (double)entry->bytes};
  return amounts[column];
}

static char *dup_text(gpointer pane, guint row, guint column) {
  const ProfileEntry *entry = get_entry(pane, row);
  switch (column) {
  case COLUMN_NAME:
    return g_strdup(entry->name ? entry->name : "");
  case COLUMN_NUMBER:
    return g_strdup(count_text(entry->count).text);
  case COLUMN_BYTES:
    return g_strdup(entry->bytes ? size_text(entry->bytes).text : "");
  default:
    return g_strdup(entry->timed_count ? duration_text(get_amount(pane, row, column)).text : "–");
  }
}

static void show_details(SummaryPane *self) {
  const ProfileEntry *entry = get_entry(self, data_table_get_chosen(self->table));
  box_clear(self->details);
  gtk_widget_set_sensitive(self->show_worst, entry && entry->timed_count > 0);
  if (!entry || !self->diagnosis)
    return;
  if (entry->timed_count > 0)
    gtk_box_append(self->details, histogram_new(entry, lists_kernels(self) ? ACTIVITY_KERNEL : ACTIVITY_WAIT));
  else
    gtk_box_append(self->details, label_new_wrapping("The trace does not give these durations.", "dim-label"));
  SideTables *tables = self->diagnosis->side_tables;
  if (entry->stack)
    gtk_box_append(self->details, site_row_new(tables, entry->stack, NULL));
  g_autofree char *sizes = launch_dup_sizes(side_tables_get_launch(tables, entry->launch));
  g_autofree char *text = sizes ? g_strconcat("Work size ", sizes, NULL) : NULL;
  if (text)
    gtk_box_append(self->details, label_new_wrapping(text, "caption dim-label numeric"));
}

static void on_show_worst(SummaryPane *self) {
  const ProfileEntry *entry = get_entry(self, data_table_get_chosen(self->table));
  if (!entry || entry->timed_count == 0)
    return;
  TraceModel *model = timeline_view_get_model(self->timeline);
  EventNumber worst = trace_model_find_event(model, lists_kernels(self) ? EVENT_COMMAND : EVENT_CALL, entry->worst);
  timeline_view_show_among(self->timeline, entry->worst, timeline_view_get_whole(self->timeline));
  trace_model_select(model, worst, (Span){0});
  timeline_view_reveal(self->timeline, FALSE);
}

static void list_entries(SummaryPane *self) {
  if (!self->diagnosis)
    return;
  const Profile *profile = &self->diagnosis->profile;
  self->entries = lists_kernels(self) ? profile->kernels : profile->calls;
  const char *caption = lists_kernels(self) ? "Timed by the device" : "Timed by the host";
  label_set(self->caption, self->entries->len > 0 ? caption : "None");
  data_table_set_rows(self->table, self->entries->len);
  data_table_choose_first(self->table);
  data_table_show_column(self->table, COLUMN_BYTES, !lists_kernels(self));
  show_details(self);
}

void summary_pane_show(SummaryPane *self, const Diagnosis *diagnosis, const char *excuse) {
  self->diagnosis = NULL;
  data_table_set_rows(self->table, 0);
  show_details(self);
  label_set(self->caption, excuse);
  if (diagnosis && diagnosis->profile.kernels->len == 0)
    gtk_toggle_button_set_active(self->calls_toggle, TRUE);
  self->diagnosis = diagnosis;
  list_entries(self);
}

static GtkWidget *header_new(SummaryPane *self) {
  self->kernels_toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Kernels", "active", TRUE, NULL);
  self->calls_toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Calls", "group", self->kernels_toggle, NULL);
  g_signal_connect_swapped(self->kernels_toggle, "toggled", G_CALLBACK(list_entries), self);
  GtkWidget *toggles = box_new(GTK_ORIENTATION_HORIZONTAL, 0, self->kernels_toggle, self->calls_toggle, NULL);
  gtk_widget_add_css_class(toggles, "linked");
  self->caption = GTK_LABEL(label_new_shrinking("", "caption dim-label"));
  self->show_worst = g_object_new(GTK_TYPE_BUTTON, "label", "Show Worst", "tooltip-text",
                                  "Zoom to the Longest of the Selected Row", NULL);
  g_signal_connect_swapped(self->show_worst, "clicked", G_CALLBACK(on_show_worst), self);
  return pane_header_new(toggles, self->caption, data_table_new_sort_button(self->table), self->show_worst, NULL);
}

static void summary_pane_init(SummaryPane *self) {
  static const DataTableKind kind = {.name = "Summary",
                                     .columns = columns,
                                     .column_count = COLUMN_COUNT,
                                     .first_order = COLUMN_TIME,
                                     .first_descends = TRUE,
                                     .dup_text = dup_text,
                                     .get_amount = get_amount};
  self->table = data_table_new(&kind, self);
  g_signal_connect_swapped(self->table, "chosen", G_CALLBACK(show_details), self);
  g_signal_connect_swapped(self->table, "activated", G_CALLBACK(on_show_worst), self);
  self->details = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  gtk_widget_add_css_class(GTK_WIDGET(self->details), "pane-page");
  GtkWidget *details = scroller_new(GTK_WIDGET(self->details));
  g_object_set(details, "width-request", DETAILS_WIDTH, "hexpand", FALSE, NULL);
  GtkWidget *body =
      box_new(GTK_ORIENTATION_HORIZONTAL, 0, self->table, gtk_separator_new(GTK_ORIENTATION_VERTICAL), details, NULL);
  adw_bin_set_child(ADW_BIN(self), box_new(GTK_ORIENTATION_VERTICAL, 0, header_new(self), body, NULL));
}

static void summary_pane_class_init(SummaryPaneClass *class) {}

void summary_pane_attach(SummaryPane *self, TimelineView *timeline) {
  self->timeline = timeline;
}
