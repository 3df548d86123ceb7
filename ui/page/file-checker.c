#include "page/file-checker.h"

#include "page/file-check.h"
#include "widgets/labels.h"

#define TYPING_MILLISECONDS 100
#define PREVIEW_WIDTH_CHARS 64

struct _FileChecker {
  GObject parent;
  FileRow *gallery, *probes;
  Notices *notices; /* NULL until it is attached, as is `previews` */
  GtkBox *previews;
  JobSpec *waiting; /* for the timer */
  guint timer;
  GCancellable *checking;
  gboolean is_overruled;
  GError *problem;
  ArrayQuestion *question;
};

G_DEFINE_FINAL_TYPE(FileChecker, file_checker, G_TYPE_OBJECT)

static GtkWidget *preview_new(FileRow *row, const FilePreview *preview) {
  const char *side = adw_preferences_row_get_title(ADW_PREFERENCES_ROW(row));
  g_autofree char *title = g_strconcat(side, preview->detail ? ": " : NULL, preview->detail, NULL);
  GtkWidget *reading = label_new_wrapping(preview->reading, "caption dim-label");
  GtkWidget *rows = label_new_shrinking(preview->rows, "caption monospace");
  gtk_label_set_max_width_chars(GTK_LABEL(reading), PREVIEW_WIDTH_CHARS);
  gtk_label_set_max_width_chars(GTK_LABEL(rows), PREVIEW_WIDTH_CHARS);
  return widget_with_class(
      box_new(GTK_ORIENTATION_VERTICAL, 3, label_new_shrinking(title, "heading"), reading, rows, NULL), "file-preview");
}

static void show_preview(FileChecker *self, FileRow *row, const FilePreview *preview) {
  if (!self->is_overruled)
    file_row_set_detail(row, preview->detail);
  file_row_set_preview(row, preview->rows ? preview_new(row, preview) : NULL);
  if (preview->rows && self->previews)
    gtk_box_append(self->previews, widget_with_class(preview_new(row, preview), "card"));
}

static void set_problem(FileChecker *self, const GError *problem) {
  gboolean is_same = self->problem && problem && g_str_equal(self->problem->message, problem->message);
  if (self->problem && self->notices && !is_same)
    notices_remove_error(self->notices, self->problem);
  g_clear_error(&self->problem);
  self->problem = problem ? g_error_copy(problem) : NULL;
  if (problem && self->notices)
    notices_add_error(self->notices, problem);
}

static void check_files(GTask *task, gpointer checker, gpointer spec, GCancellable *cancellable) {
  g_task_return_pointer(task, file_check_new(spec, cancellable), (GDestroyNotify)file_check_free);
}

static void on_checked(GObject *checker, GAsyncResult *result, gpointer unused) {
  FileChecker *self = RIFFLE_FILE_CHECKER(checker);
  g_autoptr(FileCheck) check = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!check)
    return;
  g_clear_object(&self->checking);
  if (self->previews)
    box_clear(self->previews);
  show_preview(self, self->gallery, &check->gallery);
  show_preview(self, self->probes, &check->probes);
  g_clear_pointer(&self->question, array_question_free);
  self->question = g_steal_pointer(&check->question);
  if (self->question && self->notices)
    notices_offer_names(self->notices, self->question->error, (const char *const *)self->question->names);
  set_problem(self, self->is_overruled ? NULL : check->problem);
  g_signal_emit_by_name(self, "checked");
}

static gboolean on_timer(gpointer checker) {
  FileChecker *self = checker;
  self->timer = 0;
  self->checking = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(self, self->checking, on_checked, NULL);
  g_task_set_task_data(task, g_steal_pointer(&self->waiting), (GDestroyNotify)job_spec_free);
  g_task_run_in_thread(task, check_files);
  return G_SOURCE_REMOVE;
}

void file_checker_stop(FileChecker *self) {
  g_clear_handle_id(&self->timer, g_source_remove);
  g_clear_pointer(&self->waiting, job_spec_free);
  g_cancellable_cancel(self->checking);
  g_clear_object(&self->checking);
}

void file_checker_start(FileChecker *self, JobSpec *spec) {
  file_checker_stop(self);
  self->is_overruled = FALSE;
  self->waiting = spec;
  self->timer = g_timeout_add(TYPING_MILLISECONDS, on_timer, self);
}

void file_checker_overrule(FileChecker *self) {
  self->is_overruled = TRUE;
  set_problem(self, NULL);
}

static void file_checker_init(FileChecker *self) {}

static void finalize(GObject *object) {
  FileChecker *self = RIFFLE_FILE_CHECKER(object);
  file_checker_stop(self);
  g_clear_error(&self->problem);
  g_clear_pointer(&self->question, array_question_free);
  G_OBJECT_CLASS(file_checker_parent_class)->finalize(object);
}

static void file_checker_class_init(FileCheckerClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("checked", file_checker_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

FileChecker *file_checker_new(FileRow *gallery, FileRow *probes) {
  FileChecker *self = g_object_new(file_checker_get_type(), NULL);
  self->gallery = gallery;
  self->probes = probes;
  return self;
}

GtkWidget *file_checker_attach(FileChecker *self, Notices *notices) {
  self->notices = notices;
  self->previews = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "halign",
                                GTK_ALIGN_CENTER, NULL);
  return GTK_WIDGET(self->previews);
}

gboolean file_checker_is_busy(FileChecker *self) {
  return self->timer || self->checking;
}

const GError *file_checker_get_problem(FileChecker *self) {
  return self->problem;
}

const ArrayQuestion *file_checker_get_question(FileChecker *self) {
  return self->question;
}
