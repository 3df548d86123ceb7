#include "page/groups-row.h"

#include "gallery/sets/groups.h"
#include "widgets/choice-row.h"

#define RUNS_PREFIX "every:"
#define FIRST_RUN_ROWS "32"
#define ENTRY_WIDTH_CHARS 8

typedef enum {
  WAY_NONE,
  WAY_FILES,
  WAY_IDS,
  WAY_RUNS,
  WAY_LABELS,
  WAY_COUNT
} Way;

static const ChoiceItem ways[WAY_COUNT] = {
    [WAY_NONE] = {.title = "none", .summary = "Each row stands for itself", .is_plain = TRUE},
    [WAY_FILES] = {"files", "files", "Each file is a group"},
    [WAY_IDS] = {"ids", "ids", "Rows with one id are a group"},
    [WAY_RUNS] = {"every", "every N", "Each run of N rows is a group", .is_plain = TRUE},
    [WAY_LABELS] = {"labels", "a file", "A file has a label for each row", .is_plain = TRUE},
};

struct _GroupsRow {
  AdwPreferencesRow parent;
  AdwComboRow *way;
  GtkWidget *length_row;
  GtkEditable *length;
  FileRow *labels;
};

G_DEFINE_FINAL_TYPE(GroupsRow, groups_row, ADW_TYPE_PREFERENCES_ROW)

static void groups_row_init(GroupsRow *self) {}

static void groups_row_class_init(GroupsRowClass *class) {
  g_signal_new("changed", groups_row_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void on_changed(GroupsRow *self) {
  Way way = adw_combo_row_get_selected(self->way);
  gtk_widget_set_visible(self->length_row, way == WAY_RUNS);
  gtk_widget_set_visible(GTK_WIDGET(self->labels), way == WAY_LABELS);
  g_signal_emit_by_name(self, "changed");
}

static void on_dropped(GtkWidget *self, const char *const *paths) {
  groups_row_set_text(RIFFLE_GROUPS_ROW(self), paths[0]);
}

static GtkWidget *length_row_new(GtkEditable *entry) {
  AdwActionRow *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "title", "N", "subtitle", "Rows in each group", "focusable", FALSE, NULL);
  adw_action_row_add_suffix(row, GTK_WIDGET(entry));
  adw_action_row_set_activatable_widget(row, GTK_WIDGET(entry));
  return GTK_WIDGET(row);
}

GroupsRow *groups_row_new(const char *title, const char *purpose) {
  GroupsRow *self = g_object_new(groups_row_get_type(), "title", title, "activatable", FALSE, "focusable", FALSE, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self), "groups");
  g_autoptr(GArray) items = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(ChoiceItem)), ways, WAY_COUNT);
  self->way = ADW_COMBO_ROW(choice_row_new(title, purpose));
  choice_row_set_items(RIFFLE_CHOICE_ROW(self->way), items);
  self->length = g_object_new(GTK_TYPE_ENTRY, "text", FIRST_RUN_ROWS, "valign", GTK_ALIGN_CENTER, "width-chars",
                              ENTRY_WIDTH_CHARS, "max-width-chars", ENTRY_WIDTH_CHARS, NULL);
  self->length_row = length_row_new(self->length);
  self->labels = file_row_new("Labels", "One for each row: a line each, or an array", CHOOSE_ONE);
  GtkListBox *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_list_box_append(list, GTK_WIDGET(self->way));
  gtk_list_box_append(list, self->length_row);
  gtk_list_box_append(list, GTK_WIDGET(self->labels));
  gtk_list_box_row_set_child(GTK_LIST_BOX_ROW(self), GTK_WIDGET(list));
  g_signal_connect_object(self->way, "notify::selected", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->length, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->labels, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  files_accept_drops(GTK_WIDGET(self), on_dropped);
  on_changed(self);
  return self;
}

static Way find_way(const char *text) {
  if (!text)
    return WAY_NONE;
  if (groups_source_is_path(text))
    return WAY_LABELS;
  if (g_ascii_strcasecmp(text, ways[WAY_FILES].value) == 0)
    return WAY_FILES;
  return g_ascii_strcasecmp(text, ways[WAY_IDS].value) == 0 ? WAY_IDS : WAY_RUNS;
}

void groups_row_set_text(GroupsRow *self, const char *text) {
  Way way = find_way(text);
  file_row_set_path(self->labels, way == WAY_LABELS ? text : NULL);
  if (way == WAY_RUNS) {
    g_autofree char *length = g_utf8_make_valid(text + strlen(RUNS_PREFIX), -1);
    gtk_editable_set_text(self->length, length);
  }
  adw_combo_row_set_selected(self->way, way);
}

char *groups_row_dup_text(GroupsRow *self) {
  Way way = adw_combo_row_get_selected(self->way);
  if (way == WAY_RUNS) {
    g_autofree char *length = g_strstrip(g_strdup(gtk_editable_get_text(self->length)));
    return g_strconcat(RUNS_PREFIX, length, NULL);
  }
  return g_strdup(way == WAY_LABELS ? file_row_get_paths(self->labels)[0]
                                    : choice_row_get_value(RIFFLE_CHOICE_ROW(self->way)));
}

gboolean groups_row_check(GroupsRow *self, GError **error) {
  if (adw_combo_row_get_selected(self->way) != WAY_LABELS || file_row_get_paths(self->labels)[0])
    return TRUE;
  return fail(error, RIFFLE_ERROR_USAGE, "%s is set to a file, but none is open; open one under Labels",
              adw_preferences_row_get_title(ADW_PREFERENCES_ROW(self)));
}

FileRow *groups_row_get_file_row(GroupsRow *self) {
  return self->labels;
}
