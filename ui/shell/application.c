#include "shell/application.h"

GtkApplication *application_new(void) {
  static const char *const shortcuts[][4] = {
      {"win.run", "<Control>Return", "<Control>KP_Enter"},
      {"match.run-until-stopped", "<Control><Shift>Return"},
      {"match.open-gallery", "<Control>o"},
      {"match.open-probes", "<Control><Shift>o"},
      {"match.export", "<Control>e"},
      {"tracer.open", "<Control>t"},
      {"tracer.program", "<Control><Shift>t"},
      {"win.save", "<Control>s"},
      {"win.copy-command", "<Control><Shift>c"},
      {"win.sidebar", "F9"},
      {"win.help", "F1"},
      {"win.show-help-overlay", "<Control>question"},
      {"window.close", "<Control>q", "<Control>w"},
  };
  /* libadwaita finds style.css, and GTK the icons, under the base path. */
  GtkApplication *application = g_object_new(ADW_TYPE_APPLICATION, "application-id", APPLICATION_ID, "flags",
                                             G_APPLICATION_NON_UNIQUE, "resource-base-path", "/riffle/workbench", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(shortcuts); i++)
    gtk_application_set_accels_for_action(application, shortcuts[i][0], &shortcuts[i][1]);
  return application;
}
