#include "widgets/file-row.h"

#include "io/input-path.h"
#include "widgets/labels.h"

struct _FileRow {
  AdwActionRow parent;
  ChooseMode mode;
  GStrv paths;
  char *purpose;
  GtkWidget *clear, *preview_button, *open_icon;
};

G_DEFINE_FINAL_TYPE(FileRow, file_row, ADW_TYPE_ACTION_ROW)

static void on_paths(GtkWidget *owner, const char *const *paths) {
  FileRow *self = RIFFLE_FILE_ROW(owner);
  if (self->mode == CHOOSE_SEVERAL)
    file_row_set_paths(self, paths);
  else
    file_row_set_path(self, paths[0]);
}

static void on_clear(FileRow *self) {
  file_row_set_paths(self, NULL);
}

/* The whole paths, or else the row's own tooltip. */
static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  g_autofree char *lines = g_strjoinv("\n", RIFFLE_FILE_ROW(widget)->paths);
  g_autofree char *names = g_filename_display_name(lines);
  const char *text = *names ? names : gtk_widget_get_tooltip_text(widget);
  gtk_tooltip_set_text(tooltip, text);
  return text != NULL;
}

static void file_row_init(FileRow *self) {
  g_object_set(self, "use-markup", FALSE, "activatable", TRUE, "has-tooltip", TRUE, NULL);
  self->clear = icon_button_new("edit-clear-symbolic", "Clear");
  g_signal_connect_swapped(self->clear, "clicked", G_CALLBACK(on_clear), self);
  self->preview_button =
      g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-reveal-symbolic", "has-frame", FALSE, "valign",
                   GTK_ALIGN_CENTER, "tooltip-text", "Preview", "popover", gtk_popover_new(), NULL);
  widget_set_accessible_name(self->preview_button, "Preview");
  self->open_icon = gtk_image_new_from_icon_name("document-open-symbolic");
  adw_action_row_add_suffix(ADW_ACTION_ROW(self), box_new(GTK_ORIENTATION_HORIZONTAL, 0, self->preview_button,
                                                          self->clear, self->open_icon, NULL));
  g_signal_connect(self, "activated", G_CALLBACK(file_row_choose), NULL);
}

static void finalize(GObject *object) {
  g_strfreev(RIFFLE_FILE_ROW(object)->paths);
  g_free(RIFFLE_FILE_ROW(object)->purpose);
  G_OBJECT_CLASS(file_row_parent_class)->finalize(object);
}

static void file_row_class_init(FileRowClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
  g_signal_new("replaced", file_row_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_signal_new("changed", file_row_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

FileRow *file_row_new(const char *title, const char *purpose, ChooseMode mode) {
  FileRow *self = g_object_new(file_row_get_type(), "title", title, NULL);
  self->mode = mode;
  self->purpose = g_strdup(purpose);
  file_row_set_paths(self, NULL);
  /* A drop would name a file to overwrite, with no chance to confirm. */
  if (mode != CHOOSE_TO_SAVE)
    files_accept_drops(GTK_WIDGET(self), on_paths);
  return self;
}

void file_row_choose(FileRow *self) {
  files_choose(GTK_WIDGET(self), adw_preferences_row_get_title(ADW_PREFERENCES_ROW(self)), self->mode, NULL, on_paths);
}

const char *const *file_row_get_paths(FileRow *self) {
  return (const char *const *)self->paths;
}

/* The chooser gives absolute paths, and the command line may not. */
static gboolean name_the_same_files(GStrv first, GStrv second) {
  for (; *first && *second; first++, second++) {
    g_autofree char *one = g_canonicalize_filename(*first, NULL);
    g_autofree char *other = g_canonicalize_filename(*second, NULL);
    if (!g_str_equal(one, other))
      return FALSE;
  }
  return !*first && !*second;
}

void file_row_set_paths(FileRow *self, const char *const *paths) {
  g_auto(GStrv) old = self->paths;
  self->paths = paths ? g_strdupv((GStrv)paths) : g_new0(char *, 1);
  gtk_widget_set_visible(self->clear, self->paths[0] != NULL);
  file_row_set_detail(self, NULL);
  file_row_set_preview(self, NULL);
  if (old && old[0] && !name_the_same_files(old, self->paths))
    g_signal_emit_by_name(self, "replaced", old);
  g_signal_emit_by_name(self, "changed");
}

void file_row_pick_arrays(FileRow *self, const char *const *paths) {
  g_clear_pointer(&self->paths, g_strfreev);
  file_row_set_paths(self, paths);
}

void file_row_set_path(FileRow *self, const char *path) {
  file_row_set_paths(self, (const char *[]){path, NULL});
}

void file_row_set_detail(FileRow *self, const char *detail) {
  guint count = g_strv_length(self->paths);
  g_autofree char *name = count > 0 ? input_path_dup_short_name(self->paths[0]) : g_strdup(self->purpose);
  g_autoptr(GString) text = g_string_new(name);
  if (count > 1)
    g_string_append_printf(text, " and %u more", count - 1);
  if (detail)
    g_string_append_printf(text, "\n%s", detail);
  adw_action_row_set_subtitle(ADW_ACTION_ROW(self), text->str);
}

void file_row_set_preview(FileRow *self, GtkWidget *preview) {
  gtk_popover_set_child(gtk_menu_button_get_popover(GTK_MENU_BUTTON(self->preview_button)), preview);
  gtk_widget_set_visible(self->preview_button, preview != NULL);
  /* The names need the room. */
  gtk_widget_set_visible(self->open_icon, preview == NULL);
}
