#include "workbench.h"

#include "match-page.h"
#include "widgets/totals.h"

struct _Workbench {
  AdwApplicationWindow parent;
  MatchPage *match_page;
  GtkStack *run_buttons;
};

G_DEFINE_FINAL_TYPE(Workbench, workbench, ADW_TYPE_APPLICATION_WINDOW)

/* The window's title carries the state, for a long run behind other windows. */
static void on_page_changed(Workbench *self) {
  Run *run = match_page_get_run(self->match_page);
  gboolean active = run && run_get_facts(run)->state == RUN_ACTIVE;
  gtk_stack_set_visible_child_name(self->run_buttons, !active ? "run" : run_is_until_stopped(run) ? "stop" : "cancel");
  g_autofree char *title = run ? g_strdup_printf("%s – Riffle", run_state_title(run)) : g_strdup("Riffle");
  gtk_window_set_title(GTK_WINDOW(self), title);
}

static void on_about(GtkWidget *window, const char *action, GVariant *unused) {
  adw_show_about_window(GTK_WINDOW(window), "application-name", "Riffle", "application-icon", "edit-find-symbolic",
                        "version", RIFFLE_VERSION, "comments",
                        "Exact nearest-neighbour matching on OpenCL devices, with every transfer on a live timeline.",
                        NULL);
}

static void workbench_init(Workbench *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "match", match_page_get_actions(self->match_page));
  g_signal_connect_object(self->match_page, "changed", G_CALLBACK(on_page_changed), self, G_CONNECT_SWAPPED);
}

static void workbench_class_init(WorkbenchClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  g_type_ensure(match_page_get_type());
  gtk_widget_class_set_template_from_resource(widget, "/riffle/workbench/workbench.ui");
  gtk_widget_class_bind_template_child(widget, Workbench, match_page);
  gtk_widget_class_bind_template_child(widget, Workbench, run_buttons);
  gtk_widget_class_install_action(widget, "window.about", NULL, on_about);
  /* A binding, unlike an accelerator, lets an open list or menu have the key first. */
  gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "match.cancel", NULL);
}

GtkApplication *workbench_application_new(void) {
  static const char *const shortcuts[][4] = {
      {"match.run", "<Control>Return", "<Control>KP_Enter"},
      {"match.run-until-stopped", "<Control><Shift>Return"},
      {"match.open-gallery", "<Control>o"},
      {"match.open-probes", "<Control><Shift>o"},
      {"match.export", "<Control>e"},
      {"window.close", "<Control>q", "<Control>w"},
  };
  /* libadwaita finds style.css, and GTK the shortcuts window, under the base path. */
  GtkApplication *application = g_object_new(ADW_TYPE_APPLICATION, "flags", G_APPLICATION_NON_UNIQUE,
                                             "resource-base-path", "/riffle/workbench", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(shortcuts); i++)
    gtk_application_set_accels_for_action(application, shortcuts[i][0], &shortcuts[i][1]);
  return application;
}

GtkWindow *workbench_open(GtkApplication *application, EngineThread *engine, const Launch *launch) {
  Workbench *self = g_object_new(workbench_get_type(), "application", application, NULL);
  match_page_set_engine(self->match_page, engine);
  match_page_set_spec(self->match_page, launch->spec);
  if (launch->runs || launch->is_demo)
    gtk_widget_activate_action(GTK_WIDGET(self), launch->runs ? "match.run" : "match.run-until-stopped", NULL);
  gtk_window_present(GTK_WINDOW(self));
  return GTK_WINDOW(self);
}
