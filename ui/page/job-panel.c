#include "page/job-panel.h"

#include "model/demo.h"
#include "model/option-kinds.h"
#include "page/file-check.h"
#include "page/file-checker.h"
#include "page/groups-row.h"
#include "page/job-layout.h"
#include "page/option-row.h"
#include "widgets/choice-row.h"
#include "widgets/labels.h"

struct _JobPanel {
  AdwBin parent;
  FileRow *gallery, *probes;
  FileChecker *checker;
  GArray *rows; /* of OptionRow */
  GArray *devices;
  GtkWidget *picker; /* on another page, or NULL */
  GBinding *picking;
};

G_DEFINE_FINAL_TYPE(JobPanel, job_panel, ADW_TYPE_BIN)

static const OptionRow *row_at(JobPanel *self, guint index) {
  return &g_array_index(self->rows, OptionRow, index);
}

static const OptionRow *find_row(JobPanel *self, const char *name) {
  for (guint i = 0; i < self->rows->len; i++) {
    if (g_str_equal(row_at(self, i)->option->choice.name, name))
      return row_at(self, i);
  }
  return NULL;
}

static gboolean matches_itself(JobPanel *self) {
  return gtk_switch_get_active(GTK_SWITCH(find_row(self, "self")->control));
}

static JobSpec *dup_files(JobPanel *self) {
  JobSpec *spec = job_spec_new();
  if (job_panel_has_gallery(self))
    spec->galleries = g_strdupv((GStrv)file_row_get_paths(self->gallery));
  if (!matches_itself(self) && file_row_get_paths(self->probes)[0])
    spec->probes = g_strdupv((GStrv)file_row_get_paths(self->probes));
  return spec;
}

/* A row with a mistyped value says so itself, and counts as empty here. */
static void check_files(JobPanel *self) {
  if (!gtk_widget_get_root(GTK_WIDGET(self)))
    return;
  JobSpec *spec = dup_files(self);
  for (guint i = 0; i < self->rows->len; i++)
    option_row_apply(row_at(self, i), spec->options, NULL);
  file_checker_start(self->checker, spec);
  g_signal_emit_by_name(self, "checking");
}

static gboolean has_name_among(const Option *option, const char *const *names) {
  return g_strv_contains(names, option->choice.name);
}

/* These are edited often, and matter to the check only beside a few other options. */
static gboolean is_checked_in_combination(const Option *option) {
  return has_name_among(option, (const char *[]){"k", "threshold", "scores", NULL});
}

static gboolean is_always_checked(const Option *option) {
  gboolean holds_updates = option->group == OPTIONS_PIPELINE && option->kind == VALUE_PATH;
  return holds_updates || option->group == OPTIONS_READING ||
         (option->group == OPTIONS_QUERY && !is_checked_in_combination(option));
}

static gboolean is_set(JobPanel *self, const char *name) {
  g_autofree char *text = option_row_dup_text(find_row(self, name));
  return text != NULL;
}

static void check_combination(JobPanel *self) {
  if (job_panel_get_problem(self) || job_panel_is_checking(self) || is_set(self, "clusters") ||
      is_set(self, "group-score"))
    check_files(self);
}

static void on_edited(JobPanel *self) {
  g_signal_emit_by_name(self, "edited");
}

static GtkWidget *add_row(JobPanel *self, const Option *option, const char *placeholder) {
  OptionRow row = option_row_new(option, placeholder);
  const char *edit = RIFFLE_IS_CHOICE_ROW(row.control) ? "notify::selected"
                     : GTK_IS_SWITCH(row.control)      ? "notify::active"
                                                       : "changed";
  g_signal_connect_object(row.control, edit, G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  if (is_always_checked(option))
    g_signal_connect_object(row.control, edit, G_CALLBACK(check_files), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  else if (is_checked_in_combination(option))
    g_signal_connect_object(row.control, edit, G_CALLBACK(check_combination), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_array_append_val(self->rows, row);
  return row.widget;
}

static void add_fold(JobPanel *self, AdwPreferencesGroup *box, const Fold *fold) {
  g_autoptr(GPtrArray) plain = fold_dup_plain_options(fold), folded = fold_dup_folded_options(fold);
  for (guint i = 0; i < plain->len; i++)
    adw_preferences_group_add(box, add_row(self, plain->pdata[i], fold_get_placeholder(fold, plain->pdata[i])));
  AdwExpanderRow *expander = g_object_new(ADW_TYPE_EXPANDER_ROW, "title", fold->title, NULL);
  for (guint i = 0; i < folded->len; i++)
    adw_expander_row_add_row(expander, add_row(self, folded->pdata[i], fold_get_placeholder(fold, folded->pdata[i])));
  adw_preferences_group_add(box, GTK_WIDGET(expander));
}

static AdwPreferencesGroup *append_section(GtkWidget *column, const char *title) {
  AdwPreferencesGroup *box = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);
  gtk_box_append(GTK_BOX(column), GTK_WIDGET(box));
  return box;
}

static void on_files_changed(JobPanel *self) {
  check_files(self);
  gtk_widget_set_sensitive(GTK_WIDGET(self->probes), !matches_itself(self));
  g_signal_emit_by_name(self, "files-changed");
}

/* How the files are read, compared and rotated, how many records count, and the files that label, pick or update them.
 * A threshold is in the metric's unit. */
static gboolean belongs_to_gallery(const Option *option, const char *text) {
  gboolean names_an_input = option_names_file(option, text) && option->group != OPTIONS_OUTPUT;
  return option->group == OPTIONS_READING || option->affects_gallery || names_an_input ||
         has_name_among(option, (const char *[]){"metric", "threshold", "shifts", "shift-bits", "row-bits", NULL});
}

static gboolean belongs_to_probes(const Option *option, const char *text) {
  return option_reads_probes(option) ||
         (g_str_equal(option->choice.name, "probe-groups") && option_names_file(option, text));
}

static void reset_options(JobPanel *self, gboolean (*belongs)(const Option *option, const char *text)) {
  for (guint i = 0; i < self->rows->len; i++) {
    g_autofree char *text = option_row_dup_text(row_at(self, i));
    if (belongs(row_at(self, i)->option, text))
      option_row_set_text(row_at(self, i), NULL);
  }
}

/* What the user has changed since the demo started stays. */
static void leave_demo(JobPanel *self) {
  for (guint i = 0; i < self->rows->len; i++) {
    g_autofree char *text = option_row_dup_text(row_at(self, i));
    if (text && g_strcmp0(text, demo_get_option(row_at(self, i)->option->choice.name)) == 0)
      option_row_set_text(row_at(self, i), NULL);
  }
  if (demo_has_file(file_row_get_paths(self->probes)[0]))
    file_row_set_path(self->probes, NULL);
}

static void on_gallery_replaced(JobPanel *self, const char *const *old) {
  reset_options(self, belongs_to_gallery);
  if (demo_has_file(old[0]))
    leave_demo(self);
}

/* Known answers are those of one set of probes. */
static void forget_truth(JobPanel *self) {
  option_row_set_text(find_row(self, "truth"), NULL);
}

static void on_probes_replaced(JobPanel *self) {
  reset_options(self, belongs_to_probes);
  forget_truth(self);
}

static void on_device_changed(JobPanel *self) {
  const DeviceInfo *device = self->devices ? devices_select(self->devices, job_panel_get_device(self), NULL) : NULL;
  for (guint i = 0; i < self->rows->len; i++) {
    if (row_at(self, i)->option->why_lacking)
      option_row_set_device(row_at(self, i), device);
  }
}

static FileRow *add_file_row(JobPanel *self, AdwPreferencesGroup *box, const char *title, const char *purpose,
                             ChooseMode mode) {
  FileRow *row = file_row_new(title, purpose, mode);
  g_signal_connect_swapped(row, "changed", G_CALLBACK(on_files_changed), self);
  adw_preferences_group_add(box, GTK_WIDGET(row));
  return row;
}

static void on_checked(JobPanel *self) {
  if (job_panel_get_problem(self))
    job_panel_reveal_options(self, job_panel_get_problem(self)->message);
  g_signal_emit_by_name(self, "checked");
}

static void job_panel_init(JobPanel *self) {
  self->rows = g_array_new(FALSE, FALSE, sizeof(OptionRow));
  GtkWidget *column = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
  AdwPreferencesGroup *box = append_section(column, "");
  self->gallery = add_file_row(self, box, "Gallery", "The records to search", CHOOSE_SEVERAL);
  self->probes = add_file_row(self, box, "Probes", "What to look for among them", CHOOSE_SEVERAL);
  self->checker = file_checker_new(self->gallery, self->probes);
  g_signal_connect_object(self->checker, "checked", G_CALLBACK(on_checked), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped(self->gallery, "replaced", G_CALLBACK(on_gallery_replaced), self);
  g_signal_connect_swapped(self->probes, "replaced", G_CALLBACK(on_probes_replaced), self);
  for (const Fold *fold = job_folds; fold->title; fold++) {
    if (fold->heading)
      box = append_section(column, fold->heading);
    add_fold(self, box, fold);
  }
  g_signal_connect_swapped(find_row(self, "self")->control, "notify::active", G_CALLBACK(forget_truth), self);
  g_signal_connect_swapped(find_row(self, "self")->control, "notify::active", G_CALLBACK(on_files_changed), self);
  g_signal_connect_swapped(find_row(self, "device")->control, "notify::selected", G_CALLBACK(on_device_changed), self);
  adw_bin_set_child(ADW_BIN(self), scroller_new(column));
}

static void unroot(GtkWidget *widget) {
  file_checker_stop(RIFFLE_JOB_PANEL(widget)->checker);
  GTK_WIDGET_CLASS(job_panel_parent_class)->unroot(widget);
}

static void finalize(GObject *object) {
  JobPanel *self = RIFFLE_JOB_PANEL(object);
  g_object_unref(self->checker);
  g_array_unref(self->rows);
  g_clear_pointer(&self->devices, g_array_unref);
  G_OBJECT_CLASS(job_panel_parent_class)->finalize(object);
}

static void job_panel_class_init(JobPanelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->unroot = unroot;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "jobpanel");
  g_signal_new("files-changed", job_panel_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("checking", job_panel_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("checked", job_panel_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("edited", job_panel_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void job_panel_set_spec(JobPanel *self, const JobSpec *spec) {
  file_row_set_paths(self->gallery, (const char *const *)spec->galleries);
  file_row_set_paths(self->probes, (const char *const *)spec->probes);
  /* This comes first, as the files do, since a change to it clears another row. */
  job_panel_set_option(self, "self", options_get_text(spec->options, "self"));
  for (guint i = 0; i < self->rows->len; i++) {
    const char *name = row_at(self, i)->option->choice.name;
    job_panel_set_option(self, name, options_get_text(spec->options, name));
  }
}

JobSpec *job_panel_dup_spec(JobPanel *self, GError **error) {
  g_autoptr(JobSpec) spec = dup_files(self);
  for (guint i = 0; i < self->rows->len; i++) {
    if (!option_row_apply(row_at(self, i), spec->options, error))
      return NULL;
  }
  return g_steal_pointer(&spec);
}

static void tie_picker(JobPanel *self) {
  if (self->picker)
    self->picking = g_object_bind_property(find_row(self, "device")->control, "selected", self->picker, "selected",
                                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

void job_panel_set_devices(JobPanel *self, GArray *devices) {
  /* The two share a list, and learn of its changes one after the other. */
  g_clear_pointer(&self->picking, g_binding_unbind);
  g_clear_pointer(&self->devices, g_array_unref);
  self->devices = g_array_ref(devices);
  option_row_list_devices(find_row(self, "device"), devices);
  tie_picker(self);
  on_device_changed(self);
}

const char *job_panel_get_device(JobPanel *self) {
  return choice_row_get_value(RIFFLE_CHOICE_ROW(find_row(self, "device")->control));
}

static void unfold(const OptionRow *row) {
  GtkWidget *fold = gtk_widget_get_ancestor(row->widget, ADW_TYPE_EXPANDER_ROW);
  if (fold)
    adw_expander_row_set_expanded(ADW_EXPANDER_ROW(fold), TRUE);
}

void job_panel_set_option(JobPanel *self, const char *name, const char *text) {
  const OptionRow *row = find_row(self, name);
  option_row_set_text(row, text);
  /* No setting takes effect unseen. */
  if (text)
    unfold(row);
}

/* A fold opens over several frames, so this follows the row until the fold is whole. */
static gboolean scroll_to_row(GtkWidget *row, GdkFrameClock *clock, gpointer unused) {
  GtkWidget *scroller = gtk_widget_get_ancestor(row, GTK_TYPE_SCROLLED_WINDOW);
  GtkWidget *revealer = gtk_widget_get_ancestor(row, GTK_TYPE_REVEALER);
  GtkAdjustment *place = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
  graphene_rect_t bounds;
  if (!gtk_widget_get_mapped(row))
    return G_SOURCE_REMOVE;
  if (gtk_widget_get_height(row) == 0 || !gtk_widget_compute_bounds(row, scroller, &bounds))
    return G_SOURCE_CONTINUE;
  double top = gtk_adjustment_get_value(place) + bounds.origin.y;
  gtk_adjustment_clamp_page(place, top - bounds.size.height, top + 2 * bounds.size.height);
  return revealer && !gtk_revealer_get_child_revealed(GTK_REVEALER(revealer));
}

void job_panel_reveal_options(JobPanel *self, const char *message) {
  gboolean is_first = TRUE;
  for (const char *flag = message; (flag = strstr(flag, "--"));) {
    flag += strlen("--");
    g_autofree char *name = g_strndup(flag, strspn(flag, G_CSET_a_2_z "-"));
    const OptionRow *row = find_row(self, name);
    if (!row)
      continue;
    unfold(row);
    if (is_first)
      gtk_widget_add_tick_callback(row->widget, scroll_to_row, NULL, NULL);
    is_first = FALSE;
  }
}

void job_panel_set_demo(JobPanel *self) {
  g_autoptr(JobSpec) spec = job_spec_new();
  riffle_options_set(spec->options, "device", job_panel_get_device(self), NULL);
  demo_fill_spec(spec);
  job_panel_set_spec(self, spec);
}

GtkWidget *job_panel_new_device_picker(JobPanel *self) {
  GtkWidget *row = find_row(self, "device")->control;
  GtkWidget *picker = gtk_drop_down_new(g_object_ref(adw_combo_row_get_model(ADW_COMBO_ROW(row))), NULL);
  self->picker = picker;
  tie_picker(self);
  g_object_bind_property(row, "subtitle", picker, "tooltip-text", G_BINDING_SYNC_CREATE);
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", "_Device", "use-underline", TRUE, "mnemonic-widget", picker, NULL);
  widget_set_accessible_name(picker, "Device");
  return box_new(GTK_ORIENTATION_HORIZONTAL, 6, label, picker, NULL);
}

static FileRow *find_file_row(JobPanel *self, const char *input) {
  if (g_str_equal(input, "gallery"))
    return self->gallery;
  if (g_str_equal(input, "probes"))
    return self->probes;
  GtkWidget *control = find_row(self, input)->control;
  return RIFFLE_IS_GROUPS_ROW(control) ? groups_row_get_file_row(RIFFLE_GROUPS_ROW(control)) : RIFFLE_FILE_ROW(control);
}

/* Fills a row that names no file, or only the file in question. */
static void suggest_array(JobPanel *self, const ArrayQuestion *question, const char *input, const char *name) {
  FileRow *row = find_file_row(self, input);
  const char *current = file_row_get_paths(row)[0];
  g_autofree char *path = array_question_dup_path(question, name);
  if (g_strv_contains((const char *const *)question->names, name) && (!current || g_str_equal(current, question->path)))
    file_row_pick_arrays(row, (const char *[]){path, NULL});
}

static void on_array_picked(JobPanel *self, const char *name) {
  const ArrayQuestion *question = file_checker_get_question(self->checker);
  if (!question)
    return;
  FileRow *row = find_file_row(self, question->input);
  g_auto(GStrv) paths = array_question_dup_answered(question, file_row_get_paths(row), name);
  file_row_pick_arrays(row, (const char *const *)paths);
  /* A file of ann-benchmarks also holds the probes of its gallery, and their known answers. */
  if (row != self->gallery || !g_str_equal(name, "train") || paths[1] || matches_itself(self))
    return;
  suggest_array(self, question, "probes", "test");
  g_autofree char *own_probes = array_question_dup_path(question, "test");
  if (g_strcmp0(file_row_get_paths(self->probes)[0], own_probes) == 0)
    suggest_array(self, question, "truth", "neighbors");
}

GtkWidget *job_panel_attach(JobPanel *self, Notices *notices) {
  g_signal_connect_object(notices, "picked", G_CALLBACK(on_array_picked), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(notices, "answered", G_CALLBACK(job_panel_set_option), self, G_CONNECT_SWAPPED);
  return file_checker_attach(self->checker, notices);
}

gboolean job_panel_is_checking(JobPanel *self) {
  return file_checker_is_busy(self->checker);
}

const GError *job_panel_get_problem(JobPanel *self) {
  return file_checker_get_problem(self->checker);
}

FileRow *job_panel_get_gallery(JobPanel *self) {
  return self->gallery;
}

FileRow *job_panel_get_probes(JobPanel *self) {
  return self->probes;
}

gboolean job_panel_has_gallery(JobPanel *self) {
  return file_row_get_paths(self->gallery)[0] != NULL;
}

gboolean job_panel_has_probes(JobPanel *self) {
  return file_row_get_paths(self->probes)[0] || matches_itself(self);
}

void job_panel_take_files(JobPanel *self, const char *const *paths) {
  guint count = g_strv_length((GStrv)paths);
  gboolean has_users_gallery = job_panel_has_gallery(self) && !demo_has_file(file_row_get_paths(self->gallery)[0]);
  if (count == 2 && !matches_itself(self)) {
    file_row_set_path(self->gallery, paths[0]);
    file_row_set_path(self->probes, paths[1]);
  } else if (count == 1 && has_users_gallery && !matches_itself(self)) {
    file_row_set_path(self->probes, paths[0]);
  } else {
    file_row_set_paths(self->gallery, paths);
  }
}

/* Returns whether the row still names these files. */
static gboolean describe_file(FileRow *row, const char *const *paths, const RiffleGallery *rows) {
  if (!paths)
    return TRUE;
  if (!g_strv_equal(paths, file_row_get_paths(row)))
    return FALSE;
  g_autofree char *detail = gallery_dup_detail(rows);
  file_row_set_detail(row, detail);
  return TRUE;
}

static gboolean reads_as(JobPanel *self, const RiffleOptions *options) {
  for (guint i = 0; i < self->rows->len; i++) {
    const Option *option = row_at(self, i)->option;
    g_autofree char *text = option_row_dup_text(row_at(self, i));
    if (is_always_checked(option) && g_strcmp0(text, options_get_text(options, option->choice.name)) != 0)
      return FALSE;
  }
  return TRUE;
}

void job_panel_describe_files(JobPanel *self, const JobSpec *spec, const RiffleGallery *gallery,
                              const RiffleGallery *probes) {
  gboolean has_gallery = describe_file(self->gallery, (const char *const *)spec->galleries, gallery);
  gboolean has_probes = describe_file(self->probes, (const char *const *)spec->probes, probes);
  if (!has_gallery || !has_probes || !reads_as(self, spec->options))
    return;
  /* Files that were missing or faulty have no preview yet. */
  if (job_panel_get_problem(self) || demo_is_read_by(spec))
    check_files(self);
  file_checker_overrule(self->checker);
}
