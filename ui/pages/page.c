#include "pages/page.h"

#include "widgets/labels.h"

#define FRAME_MILLISECONDS 33
#define SIDEBAR_WIDTH 320

typedef struct {
  Session *session;
  Notices *notices;
  GtkStack *views;
  Task *task;
  RunState state;
  guint poller; /* set while the task is active */
} PagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(Page, page, GTK_TYPE_BOX)

#define OWN(self) ((PagePrivate *)page_get_instance_private(self))

static void page_init(Page *self) {
  OWN(self)->state = RUN_FINISHED;
}

static void finalize(GObject *object) {
  g_clear_pointer(&OWN(RIFFLE_PAGE(object))->task, task_unref);
  G_OBJECT_CLASS(page_parent_class)->finalize(object);
}

static void page_class_init(PageClass *class) {
  GType type = page_get_type();
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("needs-device", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("toast", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new("paired", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_OBJECT, G_TYPE_OBJECT);
}

void page_assemble(Page *self, Session *session, GtkWidget *sidebar, GtkWidget *heading, GtkWidget *welcome,
                   GtkWidget *results) {
  PagePrivate *own = OWN(self);
  own->session = session;
  own->notices = g_object_new(notices_get_type(), NULL);
  own->views = g_object_new(GTK_TYPE_STACK, "hexpand", TRUE, "vexpand", TRUE, NULL);
  if (welcome)
    gtk_stack_add_named(own->views, welcome, "welcome");
  gtk_stack_add_named(own->views, results, "results");
  GtkWidget *content = box_new(GTK_ORIENTATION_VERTICAL, 0, own->notices, own->views, NULL);
  gtk_widget_add_css_class(content, "view");
  if (heading)
    gtk_box_prepend(GTK_BOX(content), heading);
  if (sidebar) {
    g_object_set(sidebar, "width-request", SIDEBAR_WIDTH, "hexpand", FALSE, NULL);
    gtk_widget_add_css_class(sidebar, "page-sidebar");
    gtk_box_append(GTK_BOX(self), sidebar);
  }
  gtk_box_append(GTK_BOX(self), content);
}

const PageKind *page_get_kind(Page *self) {
  return RIFFLE_PAGE_GET_CLASS(self)->kind;
}

Session *page_get_session(Page *self) {
  return OWN(self)->session;
}

Notices *page_get_notices(Page *self) {
  return OWN(self)->notices;
}

void page_refuse(Page *self, const GError *error) {
  notices_clear(OWN(self)->notices);
  notices_add_error(OWN(self)->notices, error);
}

void page_show_results(Page *self, gboolean has_results) {
  gtk_stack_set_visible_child_name(OWN(self)->views, has_results ? "results" : "welcome");
}

void page_present(Page *self) {
  adw_view_stack_set_visible_child(ADW_VIEW_STACK(gtk_widget_get_parent(GTK_WIDGET(self))), GTK_WIDGET(self));
}

void page_notify(Page *self) {
  g_signal_emit_by_name(self, "changed");
}

static gboolean poll_task(gpointer self) {
  PagePrivate *own = OWN(self);
  own->state = page_get_kind(self)->show(self, own->task, own->task->state);
  for (char *warning = NULL; (warning = task_take_warning(own->task)); g_free(warning))
    notices_add_warning(own->notices, warning);
  if (own->state == RUN_ACTIVE)
    return G_SOURCE_CONTINUE;
  if (own->state == RUN_FAILED)
    notices_add_error(own->notices, own->task->error);
  own->poller = 0;
  page_notify(self);
  return G_SOURCE_REMOVE;
}

void page_start(Page *self, Task *task) {
  PagePrivate *own = OWN(self);
  page_close(self);
  g_clear_pointer(&own->task, task_unref);
  notices_clear(own->notices);
  own->task = task;
  own->state = RUN_ACTIVE;
  page_get_kind(self)->show(self, task, RUN_ACTIVE);
  if (task->kind->need != TASK_USES_FILES)
    g_signal_emit_by_name(self, "needs-device");
  engine_thread_start(own->session->engine, task);
  /* Below input and drawing, so that a busy task never starves them. */
  own->poller = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, FRAME_MILLISECONDS, poll_task, self, NULL);
  page_notify(self);
}

Task *page_get_task(Page *self) {
  return OWN(self)->task;
}

RunState page_get_state(Page *self) {
  return OWN(self)->state;
}

gboolean page_is_busy(Page *self) {
  return OWN(self)->poller != 0;
}

void page_cancel(Page *self) {
  if (!page_is_busy(self))
    return;
  task_cancel(OWN(self)->task);
  page_notify(self);
}

void page_close(Page *self) {
  if (page_is_busy(self))
    task_cancel(OWN(self)->task);
  g_clear_handle_id(&OWN(self)->poller, g_source_remove);
}
