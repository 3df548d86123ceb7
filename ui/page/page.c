#include "page/page.h"

#include "widgets/labels.h"

#define FRAME_MILLISECONDS 33
#define SIDEBAR_WIDTH 320
/* Where less than this would be left beside the sidebar, the sidebar folds. */
#define CONTENT_WIDTH 640

typedef struct {
  Session *session;
  Notices *notices;
  GtkStack *views;
  AdwFlap *flap; /* NULL on a page with no sidebar */
  Task *task;
  Task *earlier; /* the last with results, until a later one finishes */
  gboolean shows_earlier;
  GtkWidget *banner, *banner_text, *banner_button;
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
  g_clear_pointer(&OWN(RIFFLE_PAGE(object))->earlier, task_unref);
  G_OBJECT_CLASS(page_parent_class)->finalize(object);
}

static int measure_least_width(GtkWidget *widget) {
  int width = 0;
  gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  return width;
}

/* The window may have been resized while another page was in front. A flap that learns so only from its first
 * allocation leaves the window blank, so it is folded or unfolded beforehand. */
static void map(GtkWidget *widget) {
  AdwFlap *flap = OWN(RIFFLE_PAGE(widget))->flap;
  int width = gtk_widget_get_width(gtk_widget_get_parent(widget));
  if (flap && width > 0) {
    int needed = measure_least_width(adw_flap_get_flap(flap)) + measure_least_width(adw_flap_get_content(flap));
    adw_flap_set_fold_policy(flap, width < needed ? ADW_FLAP_FOLD_POLICY_ALWAYS : ADW_FLAP_FOLD_POLICY_NEVER);
    adw_flap_set_fold_policy(flap, ADW_FLAP_FOLD_POLICY_AUTO);
  }
  GTK_WIDGET_CLASS(page_parent_class)->map(widget);
}

static void page_class_init(PageClass *class) {
  GType type = page_get_type();
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->map = map;
  g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("sidebar-toggled", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("needs-device", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("toast", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new("paired", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_OBJECT, G_TYPE_OBJECT);
}

static gboolean has_results(Page *self, Task *task) {
  g_autofree char *name = page_get_kind(self)->dup_results_name ? page_get_kind(self)->dup_results_name(task) : NULL;
  return name != NULL;
}

/* The banner says whose results are in view, so that earlier ones never pass for the latest task's. */
static void show_banner(Page *self) {
  PagePrivate *own = OWN(self);
  gboolean is_needed = own->earlier && own->state != RUN_ACTIVE;
  gtk_widget_set_visible(own->banner, is_needed);
  if (!is_needed)
    return;
  g_autofree char *name = page_get_kind(self)->dup_results_name(own->earlier);
  const char *end = own->state == RUN_FAILED ? "failed" : "was cancelled";
  g_autofree char *text = own->shows_earlier
                              ? g_strdup_printf("The latest run %s. These are earlier results, of %s.", end, name)
                              : g_strdup_printf("This run %s. The earlier results, of %s, are kept.", end, name);
  label_set(GTK_LABEL(own->banner_text), text);
  gtk_button_set_label(GTK_BUTTON(own->banner_button), own->shows_earlier ? "Show Latest Run" : "Show Earlier Results");
}

static void switch_results(Page *self) {
  OWN(self)->shows_earlier = !OWN(self)->shows_earlier;
  Task *shown = page_get_shown(self);
  page_get_kind(self)->show(self, shown, shown->state);
  show_banner(self);
  page_notify(self);
}

static GtkWidget *banner_new(Page *self) {
  PagePrivate *own = OWN(self);
  own->banner_text = label_new_wrapping("", "heading");
  own->banner_button = g_object_new(GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
  g_signal_connect_swapped(own->banner_button, "clicked", G_CALLBACK(switch_results), self);
  GtkWidget *banner = box_new(GTK_ORIENTATION_HORIZONTAL, 12, own->banner_text, own->banner_button, NULL);
  gtk_widget_add_css_class(banner, "results-banner");
  gtk_widget_set_visible(banner, FALSE);
  return banner;
}

static void on_sidebar_toggled(Page *self) {
  g_signal_emit_by_name(self, "sidebar-toggled");
}

static GtkWidget *flap_new(Page *self, GtkWidget *sidebar, GtkWidget *content) {
  g_object_set(sidebar, "width-request", SIDEBAR_WIDTH, "hexpand", FALSE, NULL);
  gtk_widget_add_css_class(sidebar, "page-sidebar");
  gtk_widget_set_size_request(content, CONTENT_WIDTH, -1);
  OWN(self)->flap = g_object_new(ADW_TYPE_FLAP, "flap", sidebar, "content", content, "fold-threshold-policy",
                                 ADW_FOLD_THRESHOLD_POLICY_MINIMUM, "swipe-to-open", FALSE, "swipe-to-close", FALSE,
                                 "hexpand", TRUE, NULL);
  g_signal_connect_object(OWN(self)->flap, "notify::reveal-flap", G_CALLBACK(on_sidebar_toggled), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(OWN(self)->flap);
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
  own->banner = banner_new(self);
  GtkWidget *content = box_new(GTK_ORIENTATION_VERTICAL, 0, own->notices, own->banner, own->views, NULL);
  gtk_widget_add_css_class(content, "view");
  if (heading)
    gtk_box_prepend(GTK_BOX(content), heading);
  gtk_box_append(GTK_BOX(self), sidebar ? flap_new(self, sidebar, content) : content);
}

gboolean page_has_sidebar(Page *self) {
  return OWN(self)->flap != NULL;
}

gboolean page_shows_sidebar(Page *self) {
  return page_has_sidebar(self) && adw_flap_get_reveal_flap(OWN(self)->flap);
}

void page_show_sidebar(Page *self, gboolean is_shown) {
  if (page_has_sidebar(self))
    adw_flap_set_reveal_flap(OWN(self)->flap, is_shown);
}

gboolean page_uncover(Page *self) {
  gboolean is_covered = page_shows_sidebar(self) && adw_flap_get_folded(OWN(self)->flap);
  if (is_covered)
    page_show_sidebar(self, FALSE);
  return is_covered;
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
  page_uncover(self);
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
  if (own->state == RUN_FINISHED)
    g_clear_pointer(&own->earlier, task_unref);
  if (own->earlier && !has_results(self, own->task))
    switch_results(self);
  show_banner(self);
  page_notify(self);
  return G_SOURCE_REMOVE;
}

/* What a broken task left never takes the place of a finished one's results. */
static void keep_results(Page *self) {
  PagePrivate *own = OWN(self);
  gboolean has_better = own->earlier && own->earlier->state == RUN_FINISHED;
  if (!own->task || own->state == RUN_ACTIVE || has_better || !has_results(self, own->task))
    return;
  g_clear_pointer(&own->earlier, task_unref);
  own->earlier = task_ref(own->task);
}

static void replace_task(Page *self, Task *task) {
  PagePrivate *own = OWN(self);
  page_close(self);
  g_clear_pointer(&own->task, task_unref);
  notices_clear(own->notices);
  own->task = task;
  own->state = RUN_ACTIVE;
  own->shows_earlier = FALSE;
  show_banner(self);
  page_get_kind(self)->show(self, task, RUN_ACTIVE);
  if (task->kind->need != TASK_USES_FILES)
    g_signal_emit_by_name(self, "needs-device");
  engine_thread_start(own->session->engine, task);
  /* Below input and drawing, so that a busy task never starves them. */
  own->poller = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, FRAME_MILLISECONDS, poll_task, self, NULL);
  page_notify(self);
}

void page_start(Page *self, Task *task) {
  keep_results(self);
  page_uncover(self);
  replace_task(self, task);
}

void page_go_on(Page *self, Task *task) {
  PagePrivate *own = OWN(self);
  if (has_results(self, own->task)) {
    g_clear_pointer(&own->earlier, task_unref);
    own->earlier = task_ref(own->task);
  }
  replace_task(self, task);
}

Task *page_get_task(Page *self) {
  return OWN(self)->task;
}

Task *page_get_shown(Page *self) {
  return OWN(self)->shows_earlier ? OWN(self)->earlier : OWN(self)->task;
}

RunState page_get_state(Page *self) {
  return OWN(self)->state;
}

gboolean page_is_busy(Page *self) {
  return OWN(self)->poller != 0;
}

gboolean page_is_open_ended(Page *self) {
  const PageKind *kind = page_get_kind(self);
  return page_is_busy(self) && kind->is_open_ended && kind->is_open_ended(OWN(self)->task);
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
