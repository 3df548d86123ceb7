#include "link/link-page.h"

#include "bench/stored.h"
#include "link/answers.h"
#include "link/rate-view.h"
#include "page/page-save.h"
#include "support/units.h"
#include "widgets/labels.h"
#include "widgets/status-line.h"
#include "widgets/welcome.h"

#define ANSWERS_WIDTH 420
#define QUICK_KEY "link-quick"

struct _LinkPage {
  Page parent;
  JobPanel *panel;
  StatusLine *status;
  GtkCheckButton *quick;
  RateView *rates;
  GtkBox *answers;
  BenchTask *bench_task; /* that is in view */
  guint figures_shown, notes_shown;
};

G_DEFINE_FINAL_TYPE(LinkPage, link_page, page_get_type())

static PageAbilities get_abilities(Page *page) {
  const Task *shown = page_get_shown(page);
  return (PageAbilities){TRUE, shown && !page_is_busy(page) && shown->state == RUN_FINISHED, TRUE};
}

static void start_showing(LinkPage *self, BenchTask *bench_task) {
  g_clear_pointer(&self->bench_task, task_unref);
  self->bench_task = task_ref(bench_task);
  self->figures_shown = self->notes_shown = 0;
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
}

static RunState show(Page *page, Task *task, RunState state) {
  LinkPage *self = RIFFLE_LINK_PAGE(page);
  BenchTask *bench_task = (BenchTask *)task;
  if (bench_task != self->bench_task)
    start_showing(self, bench_task);
  bench_task_poll(bench_task);
  while (self->figures_shown < bench_task->taken_results->len)
    rate_view_add(self->rates, bench_task->taken_results->pdata[self->figures_shown++]);
  while (self->notes_shown < bench_task->taken_notes->len)
    show_notes(self, bench_task->taken_notes->pdata[self->notes_shown++]);
  const char *device = bench_task->device_name;
  g_autofree char *detail = device ? g_strdup_printf("%s · %s figures in %.0f s", device,
                                                     count_text(self->figures_shown).text, bench_task->seconds)
                                   : g_strdup("");
  status_line_show_task(self->status, task, state, detail);
  page_show_results(page, state == RUN_ACTIVE || self->figures_shown > 0);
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
  Task *bench_task = task_ref(page_get_shown(RIFFLE_PAGE(page)));
  page_save(RIFFLE_PAGE(page), paths[0], &(Saving){NULL, print_report, bench_task, task_unref, "Figures saved"});
}

static void save(Page *page) {
  files_choose(GTK_WIDGET(page), "Save the Figures as JSON", CHOOSE_TO_SAVE, "bench.json", on_file_chosen);
}

static char *dup_command(Page *page, GError **error) {
  g_autoptr(Task) task = &bench_task_of(RIFFLE_LINK_PAGE(page))->task;
  return bench_task_dup_command((BenchTask *)task);
}

static void link_page_init(LinkPage *self) {
  self->status = status_line_new();
  status_line_set(self->status, "Link", "Not measured yet");
  self->quick = GTK_CHECK_BUTTON(gtk_check_button_new_with_mnemonic("_Quick"));
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->quick), "Fewer runs, sizes to 64 MiB, and at most 1 GiB pinned");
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
  gtk_check_button_set_active(self->quick, settings_get_number(session->settings, QUICK_KEY, TRUE) != 0);
  status_line_append(self->status, GTK_WIDGET(self->quick));
  status_line_append(self->status, job_panel_new_device_picker(panel));
  GtkWidget *welcome =
      welcome_new(page_get_kind(RIFFLE_PAGE(self))->icon, "Measure the Link",
                  "Times every way of moving data to and from the device, at every size. Then says how "
                  "to read results back, how to update a buffer, and what each kind of memory really is.");
  welcome_add_button(welcome, "_Measure", "win.run");
  GtkWidget *answers = side_pane_new(GTK_WIDGET(self->answers), ANSWERS_WIDTH);
  GtkWidget *results = box_new(GTK_ORIENTATION_HORIZONTAL, 0, self->rates, answers, NULL);
  page_assemble(RIFFLE_PAGE(self), session, NULL, GTK_WIDGET(self->status), welcome, results);
  return RIFFLE_PAGE(self);
}
