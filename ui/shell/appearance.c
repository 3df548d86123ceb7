#include "shell/appearance.h"

#define STYLE_KEY "style"

static void on_style(GSimpleAction *action, GVariant *name, gpointer settings) {
  const char *style = g_variant_get_string(name, NULL);
  AdwColorScheme scheme = g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                          : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                        : ADW_COLOR_SCHEME_DEFAULT;
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(), scheme);
  g_simple_action_set_state(action, name);
  settings_set_text(settings, STYLE_KEY, style);
}

void appearance_restore(GtkWindow *window, Settings *settings) {
  static const GActionEntry entries[] = {
      {.name = "style", .parameter_type = "s", .state = "'system'", .change_state = on_style},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), settings);
  g_autofree char *style = settings_dup_text(settings, STYLE_KEY);
  g_action_group_change_action_state(G_ACTION_GROUP(window), "style", g_variant_new_string(*style ? style : "system"));
  gtk_window_set_default_size(window, settings_get_number(settings, "width", -1),
                              settings_get_number(settings, "height", -1));
  if (settings_get_number(settings, "maximized", FALSE))
    gtk_window_maximize(window);
}

void appearance_remember(GtkWindow *window, Settings *settings) {
  int width = 0, height = 0;
  gtk_window_get_default_size(window, &width, &height);
  settings_set_number(settings, "width", width);
  settings_set_number(settings, "height", height);
  settings_set_number(settings, "maximized", gtk_window_is_maximized(window));
}
