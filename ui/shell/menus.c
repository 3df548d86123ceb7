#include "shell/menus.h"

#include "model/command-line.h"
#include "model/examples.h"
#include "shell/launch.h"

static void append_item(GMenu *menu, const char *text, const char *action, GVariant *target) {
  /* One underscore would mark a mnemonic. */
  g_autoptr(GString) label = g_string_new(text);
  g_string_replace(label, "_", "__", 0);
  g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
  g_menu_item_set_action_and_target_value(item, action, target);
  g_menu_append_item(menu, item);
}

void menu_fill_examples(GMenu *menu) {
  g_autoptr(GKeyFile) list = examples_dup_list();
  g_auto(GStrv) names = g_key_file_get_groups(list, NULL);
  g_autofree char *last_card = NULL;
  for (GStrv name = names; *name; name++) {
    g_autofree char *title = g_key_file_get_string(list, *name, "title", NULL);
    g_autofree char *card = g_key_file_get_string(list, *name, "card", NULL);
    g_autoptr(GMenu) section = g_menu_new();
    for (int cured = 0; cured < 2; cured++) {
      g_autofree char *label = g_strdup_printf("%s: %s", title, cured ? "Cured" : "Slow");
      append_item(section, label, "tracer.example", g_variant_new("(sb)", *name, cured));
    }
    g_autofree char *heading = g_strcmp0(card, last_card) != 0 ? g_strdup_printf("Recorded on %s", card) : NULL;
    g_menu_append_section(menu, heading, G_MENU_MODEL(section));
    g_free(last_card);
    last_card = g_steal_pointer(&card);
  }
}

/* NULL for a line that this release cannot read. */
static char *dup_recent_label(const char *line) {
  g_auto(StartupRequest) launch = {0};
  if (!launch_parse_line(&launch, line, NULL) || !(launch.traces || launch.spec->galleries))
    return NULL;
  return launch.traces ? g_filename_display_basename(launch.traces[0]) : job_spec_dup_title(launch.spec);
}

void menu_fill_recent(GMenu *menu, Settings *settings) {
  g_auto(GStrv) lines = settings_dup_recent(settings);
  g_menu_remove_all(menu);
  for (GStrv line = lines; *line; line++) {
    g_autofree char *label = dup_recent_label(*line);
    if (label)
      append_item(menu, label, "win.open-recent", g_variant_new_bytestring(*line));
  }
}
