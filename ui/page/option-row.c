#include "page/option-row.h"

#include "support/units.h"
#include "widgets/choice-row.h"
#include "widgets/file-row.h"

#define ENTRY_WIDTH_CHARS 8
#define AUTO "auto"

/* "Device memory" from "device-memory". */
static char *dup_title(const Option *option) {
  char *title = g_strdelimit(g_strdup(option->choice.name), "-", ' ');
  if (title[1])
    title[0] = g_ascii_toupper(title[0]);
  return title;
}

/* Spaces count in a text, which may be a separator or a column's name. */
static char *dup_entry_text(GtkWidget *entry, const Option *option) {
  g_autofree char *text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry)));
  if (option->kind != VALUE_TEXT)
    g_strstrip(text);
  return *text ? g_steal_pointer(&text) : NULL;
}

static void on_entry_changed(GtkWidget *entry, const Option *option) {
  g_autoptr(RiffleOptions) trial = riffle_options_new();
  g_autoptr(GError) error = NULL;
  g_autofree char *text = dup_entry_text(entry, option);
  GtkWidget *row = gtk_widget_get_ancestor(entry, ADW_TYPE_ACTION_ROW);
  if (riffle_options_set(trial, option->choice.name, text, &error))
    gtk_widget_remove_css_class(entry, "error");
  else
    gtk_widget_add_css_class(entry, "error");
  adw_action_row_set_subtitle(ADW_ACTION_ROW(row), error ? error->message : "");
}

static GtkWidget *entry_new(const Option *option, const char *placeholder) {
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", placeholder, "width-chars", ENTRY_WIDTH_CHARS,
                                  "max-width-chars", ENTRY_WIDTH_CHARS, NULL);
  g_signal_connect(entry, "changed", G_CALLBACK(on_entry_changed), (gpointer)option);
  return entry;
}

static GtkWidget *row_around(GtkWidget *control, const char *title) {
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", title, NULL);
  gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix(row, control);
  adw_action_row_set_activatable_widget(row, control);
  gtk_widget_set_focusable(GTK_WIDGET(row), FALSE);
  return GTK_WIDGET(row);
}

OptionRow option_row_new(const Option *option, const char *placeholder) {
  g_autofree char *title = dup_title(option);
  OptionRow row = {.option = option};
  if (option->kind == VALUE_PATH) {
    row.control = GTK_WIDGET(file_row_new(title, option->group == OPTIONS_OUTPUT ? CHOOSE_TO_SAVE : CHOOSE_ONE));
  } else if (option->kind == VALUE_CHOICE) {
    row.control = GTK_WIDGET(choice_row_new(title));
    option_row_set_device(&row, NULL);
  } else if (g_str_equal(option->choice.name, "device")) {
    row.control = GTK_WIDGET(choice_row_new(title));
    option_row_list_devices(&row, NULL);
  } else {
    row.control = option->kind == VALUE_FLAG ? gtk_switch_new() : entry_new(option, placeholder);
  }
  row.widget = GTK_IS_LIST_BOX_ROW(row.control) ? row.control : row_around(row.control, title);
  g_autofree char *help = g_strdup_printf("%s\n--%s", option->choice.summary, option->choice.name);
  /* A row of choices explains itself already. */
  if (!RIFFLE_IS_CHOICE_ROW(row.widget))
    gtk_widget_set_tooltip_text(row.widget, help);
  return row;
}

void option_row_set_text(const OptionRow *row, const char *text) {
  if (RIFFLE_IS_FILE_ROW(row->control)) {
    file_row_set_path(RIFFLE_FILE_ROW(row->control), text);
  } else if (RIFFLE_IS_CHOICE_ROW(row->control)) {
    choice_row_set_value(RIFFLE_CHOICE_ROW(row->control), text);
  } else if (GTK_IS_SWITCH(row->control)) {
    gtk_switch_set_active(GTK_SWITCH(row->control), g_strcmp0(text, "true") == 0);
  } else {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    gtk_editable_set_text(GTK_EDITABLE(row->control), valid);
  }
}

char *option_row_dup_text(const OptionRow *row) {
  if (RIFFLE_IS_FILE_ROW(row->control))
    return g_strdup(file_row_get_paths(RIFFLE_FILE_ROW(row->control))[0]);
  if (RIFFLE_IS_CHOICE_ROW(row->control))
    return g_strdup(choice_row_get_value(RIFFLE_CHOICE_ROW(row->control)));
  if (GTK_IS_SWITCH(row->control))
    return g_strdup(gtk_switch_get_active(GTK_SWITCH(row->control)) ? "true" : NULL);
  return dup_entry_text(row->control, row->option);
}

gboolean option_row_apply(const OptionRow *row, RiffleOptions *options, GError **error) {
  g_autofree char *text = option_row_dup_text(row);
  return riffle_options_set(options, row->option->choice.name, text, error);
}

void option_row_set_device(const OptionRow *row, const DeviceInfo *device) {
  const Option *option = row->option;
  if (option->kind != VALUE_CHOICE)
    return;
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(ChoiceItem));
  ChoiceItem automatic = {NULL, AUTO, "As the file implies"};
  for (gsize i = 0; i < option->choices->count; i++) {
    const Choice *choice = choices_get(option->choices, i);
    if (g_str_equal(choice->name, AUTO)) {
      automatic.summary = choice->summary;
      continue;
    }
    ChoiceItem item = {choice->name, choice->name, choice->summary,
                       device && option->why_lacking ? option->why_lacking(choice, device) : NULL};
    g_array_append_val(items, item);
  }
  g_array_prepend_val(items, automatic);
  choice_row_set_items(RIFFLE_CHOICE_ROW(row->control), items);
}

void option_row_list_devices(const OptionRow *row, const GArray *devices) {
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(ChoiceItem));
  const DeviceInfo *best = devices ? devices_select(devices, NULL, NULL) : NULL;
  ChoiceItem automatic = {NULL, AUTO, best ? best->name : "The best GPU, else the CPU"};
  g_array_append_val(items, automatic);
  for (guint i = 0; devices && i < devices->len; i++) {
    const DeviceInfo *device = &g_array_index(devices, DeviceInfo, i);
    g_autofree char *index = g_strdup_printf("%u", device->index);
    g_autofree char *title = g_strdup_printf("%s: %s", index, device_type_name(device->type));
    g_autofree char *summary = g_strdup_printf("%s, %s", device->name, size_text(device->memory_bytes).text);
    ChoiceItem item = {g_intern_string(index), g_intern_string(title), g_intern_string(summary)};
    g_array_append_val(items, item);
  }
  if (devices && devices->len > 1)
    g_array_append_vals(items, &(ChoiceItem){"all", "all", "Every device; chunks go to whichever is free"}, 1);
  choice_row_set_items(RIFFLE_CHOICE_ROW(row->control), items);
}
