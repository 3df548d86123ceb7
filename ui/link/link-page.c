#include "link/link-page.h"

#include "bench/stored.h"
#include "link/advice.h"
#include "link/answers.h"
#include "link/rate-view.h"
#include "page/page-save.h"
#include "support/units.h"
#include "widgets/labels.h"
#include "widgets/status-line.h"
#include "widgets/welcome.h"

#define ANSWERS_WIDTH 800
#define QUICK_KEY "link-quick"

struct _LinkPage {
  Page parent;
  JobPanel *panel;
  StatusLine *status;
  GtkCheckButton *quick;
  GtkWidget *details_toggle;
  AdviceView *advice;
  RateView *rates;
  GtkBox *answers;
  BenchTask *bench_task; /* that is in view */
  guint figures_shown, notes_shown;
};

G_DEFINE_FINAL_TYPE(LinkPage, link_page, page_get_type())

static PageAbilities get_abilities(Page *page) {
  const BenchTask *shown = RIFFLE_LINK_PAGE(page)->bench_task;
  return (PageAbilities){TRUE, shown && !page_is_busy(page) && shown->task.state == RUN_FINISHED, TRUE};
}

static void start_showing(LinkPage *self, BenchTask *bench_task) {
  g_clear_pointer(&self->bench_task, task_unref);
  self->bench_task = task_ref(bench_task);
  self->figures_shown = self->notes_shown = 0;
  advice_view_clear(self->advice);
  rate_view_clear(self->rates);
  box_clear(self->answers);
  gtk_box_append(self->answers,
                 label_new_wrapping("Answers come as each part is measured: the link, readback, updates, then memory.",
                                    "dim-label"));
}

static void show_notes(LinkPage *self, const SuiteNotes *notes) {
  if (notes->suite == BENCH_LINK)
    box_clear(self->answers);
  gtk_box_append(self->answers, answers_new(notes));
  rate_view_set_link(self->rates, notes->link);
  advice_view_show(self->advice, notes->suite);
}

static void show_figures(LinkPage *self, BenchTask *bench_task) {
  if (bench_task != self->bench_task)
    start_showing(self, bench_task);
  bench_task_poll(bench_task);
  while (self->figures_shown < bench_task->taken_results->len)
    rate_view_add(self->rates, bench_task->taken_results->pdata[self->figures_shown++]);
  while (self->notes_shown < bench_task->taken_notes->len)
    show_notes(self, bench_task->taken_notes->pdata[self->notes_shown++]);
}

static void show_results(LinkPage *self, gboolean has_results) {
  page_show_results(RIFFLE_PAGE(self), has_results);
  gtk_widget_set_visible(self->details_toggle, has_results);
}

static void show_last_figures(LinkPage *self) {
  g_autoptr(GError) error = NULL;
  BenchTask *last = bench_task_load_last(&error);
  if (error)
    notices_add_warning(page_get_notices(RIFFLE_PAGE(self)), error->message);
  if (!last)
    return;
  show_figures(self, last);
  g_autofree char *time = last->stored_at ? g_date_time_format(last->stored_at, "%F %R") : NULL;
  g_autofree char *detail = g_strjoin(" · ", last->report->device, time, NULL);
  status_line_set(self->status, "Last Measured", detail);
  show_results(self, TRUE);
  task_unref(last);
}

static RunState show(Page *page, Task *task, RunState state) {
  LinkPage *self = RIFFLE_LINK_PAGE(page);
  BenchTask *bench_task = (BenchTask *)task;
  show_figures(self, bench_task);
  const char *device = bench_task->device_name;
  g_autofree char *detail = device ? g_strdup_printf("%s · %s figures in %.0f s", device,
                                                     count_text(self->figures_shown).text, bench_task->seconds)
                                   : g_strdup("");
  status_line_show_task(self->status, task, state, detail);
  show_results(self, state == RUN_ACTIVE || self->figures_shown > 0);
  return state;
}

static char *dup_results_name(Task *task) {
  const BenchTask *bench_task = (BenchTask *)task;
  return bench_task->taken_results->len > 0 ? g_strdup(bench_task->device_name) : NULL;
}

static BenchTask *bench_task_of(LinkPage *self) {
  return bench_task_new(job_panel_get_device(self->panel), gtk_check_button_get_active(self->quick));
}

static void run(Page *page) {
  LinkPage *self = RIFFLE_LINK_PAGE(page);
  settings_set_number(page_get_session(page)->settings, QUICK_KEY, gtk_check_button_get_active(self->quick));
  page_start(page, &bench_task_of(self)->task);
}

static void print_report(gpointer bench_task, FILE *stream) {
  bench_report_write_json(((BenchTask *)bench_task)->report, stream);
}

static void on_file_chosen(GtkWidget *page, const char *const *paths) {
  Task *bench_task = task_ref(RIFFLE_LINK_PAGE(page)->bench_task);
  page_save(RIFFLE_PAGE(page), paths[0], &(Saving){NULL, print_report, bench_task, task_unref, "Figures saved"});
}

static void save(Page *page) {
  files_choose(GTK_WIDGET(page), "Save the Figures as JSON", CHOOSE_TO_SAVE, "bench.json", on_file_chosen);
}

static char *dup_command(Page *page, GError **error) {
  g_autoptr(Task) task = &bench_task_of(RIFFLE_LINK_PAGE(page))->task;
  return bench_task_dup_command((BenchTask *)task);
}

static void on_applied(LinkPage *self, const char *text) {
  g_signal_emit_by_name(self, "toast", text);
}

static void hide_details(LinkPage *self) {
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->details_toggle), FALSE);
}

/* The details take the place of the plot, which needs all the width of a small window. */
static GtkWidget *figures_new(LinkPage *self) {
  GtkWidget *details =
      scroller_new(g_object_new(ADW_TYPE_CLAMP, "child", self->answers, "maximum-size", ANSWERS_WIDTH, NULL));
  gtk_widget_set_vexpand(details, TRUE);
  gtk_widget_add_css_class(details, "link-details");
  g_object_bind_property(self->details_toggle, "active", details, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property(self->details_toggle, "active", self->rates, "visible", G_BINDING_INVERT_BOOLEAN);
  g_signal_connect_swapped(self->advice, "plot-wanted", G_CALLBACK(hide_details), self);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, self->advice, self->rates, details, NULL);
}

static void link_page_init(LinkPage *self) {
  self->status = status_line_new();
  status_line_set(self->status, "Link", "Not measured yet");
  self->quick = GTK_CHECK_BUTTON(gtk_check_button_new_with_mnemonic("_Quick"));
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->quick), "Fewer runs, sizes to 64 MiB, and at most 1 GiB pinned");
  self->details_toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "D_etails", "use-underline", TRUE, "visible",
                                      FALSE, "tooltip-text", "Show Every Answer and Its Evidence", NULL);
  self->rates = g_object_new(rate_view_get_type(), NULL);
  self->answers = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 12));
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_LINK_PAGE(object)->bench_task, task_unref);
  G_OBJECT_CLASS(link_page_parent_class)->finalize(object);
}

static void link_page_class_init(LinkPageClass *class) {
  static const PageKind kind = {.title = "Link",
                                .icon = "network-transmit-receive-symbolic",
                                .verb = "Measure",
                                .save_label = "_Save Figures…",
                                .get_abilities = get_abilities,
                                .run = run,
                                .show = show,
                                .save = save,
                                .dup_command = dup_command,
                                .dup_results_name = dup_results_name};
  G_OBJECT_CLASS(class)->finalize = finalize;
  RIFFLE_PAGE_CLASS(class)->kind = &kind;
}

Page *link_page_new(Session *session, JobPanel *panel) {
  LinkPage *self = g_object_new(link_page_get_type(), NULL);
  self->panel = panel;
  self->advice = advice_view_new(self->rates, panel);
  g_signal_connect_swapped(self->advice, "applied", G_CALLBACK(on_applied), self);
  gtk_check_button_set_active(self->quick, settings_get_number(session->settings, QUICK_KEY, TRUE) != 0);
  status_line_append(self->status, GTK_WIDGET(self->quick));
  status_line_append(self->status, job_panel_new_device_picker(panel));
  status_line_append(self->status, self->details_toggle);
  GtkWidget *welcome =
      welcome_new(page_get_kind(RIFFLE_PAGE(self))->icon, "Measure the Link",
                  "Times every way of moving data to and from the device, at every size. Then says how "
                  "to read results back, how to update a buffer, and what each kind of memory really is.");
  welcome_add_button(welcome, "_Measure", "win.run");
  page_assemble(RIFFLE_PAGE(self), session, NULL, GTK_WIDGET(self->status), welcome, figures_new(self));
  show_last_figures(self);
  return RIFFLE_PAGE(self);
}
