#include "page/option-row.h"

#include "model/option-kinds.h"
#include "model/option-words.h"
#include "page/groups-row.h"
#include "page/option-purpose.h"
#include "support/units.h"
#include "widgets/choice-row.h"
#include "widgets/file-row.h"
#include "widgets/labels.h"

#define ENTRY_WIDTH_CHARS 8
#define SIZE_WIDTH_CHARS 5
#define PRESET_COUNT 5
#define AUTO "auto"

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
  g_autofree char *subtitle = error ? message_dup_for_window(error->message) : option_dup_purpose(option);
  adw_action_row_set_subtitle(ADW_ACTION_ROW(row), subtitle);
}

static GtkWidget *entry_new(const Option *option, const char *placeholder) {
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", placeholder, "width-chars", ENTRY_WIDTH_CHARS,
                                  "max-width-chars", ENTRY_WIDTH_CHARS, NULL);
  g_signal_connect(entry, "changed", G_CALLBACK(on_entry_changed), (gpointer)option);
  return entry;
}

static void on_preset(GSimpleAction *action, GVariant *text, GtkEditable *entry) {
  gtk_editable_set_text(entry, g_variant_get_string(text, NULL));
}

/* Joins the entry of a size to a menu of usual ones, each four times the last. */
static GtkWidget *add_presets(GtkWidget *entry, const Option *option, const char *title) {
  guint64 bytes = g_str_equal(option->choice.name, "chunk") ? MIB : 256 * MIB;
  g_autoptr(GMenu) menu = g_menu_new();
  g_menu_append(menu, AUTO, "size.set('')");
  for (int i = 0; i < PRESET_COUNT; i++, bytes *= 4) {
    g_autofree char *action = g_strdup_printf("size.set('%s')", size_argument(bytes).text);
    g_menu_append(menu, size_text(bytes).text, action);
  }
  g_autofree char *name = g_strconcat(title, " Presets", NULL);
  GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "tooltip-text", "Usual Sizes", NULL);
  widget_set_accessible_name(button, name);
  g_autoptr(GSimpleAction) set = g_simple_action_new("set", G_VARIANT_TYPE_STRING);
  g_signal_connect_object(set, "activate", G_CALLBACK(on_preset), entry, 0);
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(set));
  gtk_widget_insert_action_group(button, "size", G_ACTION_GROUP(actions));
  g_object_set(entry, "width-chars", SIZE_WIDTH_CHARS, "max-width-chars", SIZE_WIDTH_CHARS, NULL);
  return widget_with_class(box_new(GTK_ORIENTATION_HORIZONTAL, 0, entry, button, NULL), "linked");
}

static GtkWidget *row_around(GtkWidget *control, const Option *option, const char *title, const char *purpose) {
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", title, "subtitle", purpose, NULL);
  GtkWidget *suffix = option->kind == VALUE_SIZE ? add_presets(control, option, title) : control;
  gtk_widget_set_valign(suffix, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix(row, suffix);
  adw_action_row_set_activatable_widget(row, control);
  gtk_widget_set_focusable(GTK_WIDGET(row), FALSE);
  return GTK_WIDGET(row);
}

OptionRow option_row_new(const Option *option, const char *placeholder) {
  g_autofree char *title = option_dup_title(option), *purpose = option_dup_purpose(option);
  OptionRow row = {.option = option};
  if (option->kind == VALUE_PATH) {
    ChooseMode mode = option->group == OPTIONS_OUTPUT ? CHOOSE_TO_SAVE : CHOOSE_ONE;
    row.control = GTK_WIDGET(file_row_new(title, purpose, mode));
    gtk_widget_set_tooltip_text(row.control, purpose);
  } else if (option_gives_groups(option)) {
    row.control = GTK_WIDGET(groups_row_new(title, purpose));
  } else if (option->kind == VALUE_CHOICE) {
    row.control = GTK_WIDGET(choice_row_new(title, purpose));
    option_row_set_device(&row, NULL);
  } else if (g_str_equal(option->choice.name, "device")) {
    row.control = GTK_WIDGET(choice_row_new(title, purpose));
    option_row_list_devices(&row, NULL);
  } else {
    row.control = option->kind == VALUE_FLAG ? gtk_switch_new() : entry_new(option, placeholder);
  }
  row.widget = GTK_IS_LIST_BOX_ROW(row.control) ? row.control : row_around(row.control, option, title, purpose);
  return row;
}

void option_row_set_text(const OptionRow *row, const char *text) {
  if (RIFFLE_IS_FILE_ROW(row->control)) {
    file_row_set_path(RIFFLE_FILE_ROW(row->control), text);
  } else if (RIFFLE_IS_GROUPS_ROW(row->control)) {
    groups_row_set_text(RIFFLE_GROUPS_ROW(row->control), text);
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
  if (RIFFLE_IS_GROUPS_ROW(row->control))
    return groups_row_dup_text(RIFFLE_GROUPS_ROW(row->control));
  if (RIFFLE_IS_CHOICE_ROW(row->control))
    return g_strdup(choice_row_get_value(RIFFLE_CHOICE_ROW(row->control)));
  if (GTK_IS_SWITCH(row->control))
    return g_strdup(gtk_switch_get_active(GTK_SWITCH(row->control)) ? "true" : NULL);
  return dup_entry_text(row->control, row->option);
}

gboolean option_row_apply(const OptionRow *row, RiffleOptions *options, GError **error) {
  if (RIFFLE_IS_GROUPS_ROW(row->control) && !groups_row_check(RIFFLE_GROUPS_ROW(row->control), error))
    return FALSE;
  g_autofree char *text = option_row_dup_text(row);
  return riffle_options_set(options, row->option->choice.name, text, error);
}

void option_row_set_device(const OptionRow *row, const DeviceInfo *device) {
  const Option *option = row->option;
  if (option->kind != VALUE_CHOICE)
    return;
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(ChoiceItem));
  ChoiceItem automatic = {.title = AUTO, .summary = "As the file implies", .is_plain = TRUE};
  for (gsize i = 0; i < option->choices->count; i++) {
    const Choice *choice = choices_get(option->choices, i);
    gboolean is_default_score = i == 0 && g_str_equal(option->choice.name, "group-score");
    if (is_default_score || g_str_equal(choice->name, AUTO)) {
      automatic.title = choice->name;
      automatic.summary = choice->summary;
      continue;
    }
    g_autofree char *summary = message_dup_for_window(choice->summary);
    ChoiceItem item = {choice->name, choice->name, g_intern_string(summary),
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
