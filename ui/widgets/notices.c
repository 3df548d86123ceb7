#include "widgets/notices.h"

#include "model/option-words.h"
#include "widgets/labels.h"

#define TALLEST 240
/* So many buttons fit the narrowest window. */
#define VALUES_A_LINE 5
#define INSTRUCTIONS_A_LINE 2
#define NAMES_A_LINE 4
#define NAME_WIDTH_CHARS 24
#define MESSAGE_KEY "message"
#define OPTION_KEY "option"
#define VALUE_KEY "value"
#define QUESTION_STYLE "question-notice"

struct _Notices {
  AdwBin parent;
  GtkBox *rows;
  char *question; /* the message that `names` answer, or NULL */
  GStrv names;
};

G_DEFINE_FINAL_TYPE(Notices, notices, ADW_TYPE_BIN)

static void remove_row(Notices *self, GtkWidget *row) {
  gtk_box_remove(self->rows, row);
  gtk_widget_set_visible(GTK_WIDGET(self), gtk_widget_get_first_child(GTK_WIDGET(self->rows)) != NULL);
}

static void on_dismiss(GtkWidget *button, Notices *self) {
  remove_row(self, gtk_widget_get_parent(button));
  g_signal_emit_by_name(self, "dismissed");
}

/* Removes the button's notice, and with it the button. Returns a copy of its value. */
static char *take_answer(Notices *self, GtkWidget *button) {
  char *value = g_strdup(g_object_get_data(G_OBJECT(button), VALUE_KEY));
  GtkWidget *row = button;
  while (gtk_widget_get_parent(row) != GTK_WIDGET(self->rows))
    row = gtk_widget_get_parent(row);
  remove_row(self, row);
  return value;
}

static void on_answer(GtkWidget *button, Notices *self) {
  const char *option = g_object_get_data(G_OBJECT(button), OPTION_KEY);
  g_autofree char *value = take_answer(self, button);
  g_signal_emit_by_name(self, "answered", option, value);
}

static void on_pick(GtkWidget *button, Notices *self) {
  g_autofree char *name = take_answer(self, button);
  g_signal_emit_by_name(self, "picked", name);
}

static GtkWidget *names_new(Notices *self) {
  GtkWidget *buttons = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, "row-spacing", 6, NULL);
  for (int i = 0; self->names[i]; i++) {
    g_autofree char *shown = g_utf8_make_valid(self->names[i], -1);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", shown, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                    "max-width-chars", NAME_WIDTH_CHARS, "single-line-mode", TRUE, NULL);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", label, "tooltip-text", shown, NULL);
    gtk_widget_add_css_class(button, "text-button");
    g_object_set_data_full(G_OBJECT(button), VALUE_KEY, g_strdup(self->names[i]), g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(on_pick), self);
    gtk_grid_attach(GTK_GRID(buttons), button, i % NAMES_A_LINE, i / NAMES_A_LINE, 1, 1);
  }
  return buttons;
}

/* Where all the answers are values of one option, which the message has named, each button shows only its value. */
static GtkWidget *answers_new(Notices *self, const GArray *answers) {
  const OptionAnswer *list = (const OptionAnswer *)answers->data;
  gboolean is_brief = answers->len > 1 && list[0].option->kind == VALUE_CHOICE;
  for (guint i = 1; i < answers->len; i++)
    is_brief &= list[i].option == list[0].option;
  GtkWidget *buttons = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, "row-spacing", 6, NULL);
  int per_line = is_brief ? VALUES_A_LINE : INSTRUCTIONS_A_LINE;
  for (guint i = 0; i < answers->len; i++) {
    const Option *option = list[i].option;
    const Choice *choice = option->choices ? choices_find(option->choices, list[i].value, NULL) : NULL;
    g_autofree char *instruction = option_dup_instruction(option->choice.name, list[i].value);
    GtkWidget *button = gtk_button_new_with_label(is_brief ? list[i].value : instruction);
    gtk_widget_set_tooltip_text(button, choice ? choice->summary : NULL);
    g_object_set_data(G_OBJECT(button), OPTION_KEY, (gpointer)option->choice.name);
    g_object_set_data_full(G_OBJECT(button), VALUE_KEY, g_strdup(list[i].value), g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(on_answer), self);
    gtk_grid_attach(GTK_GRID(buttons), button, (int)i % per_line, (int)i / per_line, 1, 1);
  }
  return buttons;
}

/* The newest comes first, so that an error is never hidden below warnings. `buttons` may be NULL. */
static void add_row(Notices *self, const char *message, const char *icon, const char *style, GtkWidget *buttons) {
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "spacing", 10, "accessible-role", GTK_ACCESSIBLE_ROLE_ALERT, NULL);
  gtk_widget_add_css_class(row, style);
  g_object_set_data_full(G_OBJECT(row), MESSAGE_KEY, g_strdup(message), g_free);
  g_autofree char *text = message_dup_for_window(message);
  GtkWidget *label = label_new_wrapping(text, "");
  g_object_set(label, "selectable", TRUE, "vexpand", TRUE, NULL);
  GtkWidget *dismiss = icon_button_new("window-close-symbolic", "Dismiss");
  g_signal_connect(dismiss, "clicked", G_CALLBACK(on_dismiss), self);
  gtk_box_append(GTK_BOX(row), gtk_image_new_from_icon_name(icon));
  gtk_box_append(GTK_BOX(row), box_new(GTK_ORIENTATION_VERTICAL, 6, label, buttons, NULL));
  gtk_box_append(GTK_BOX(row), dismiss);
  gtk_widget_set_vexpand(row, FALSE);
  gtk_box_prepend(self->rows, row);
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
}

static GtkSizeRequestMode get_request_mode(GtkWidget *widget) {
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* A scrolled window would ask for the height of unwrapped lines, and so hide the end of a long message. */
static void measure(GtkWidget *widget, GtkOrientation orientation, int width, int *least, int *natural,
                    int *least_baseline, int *natural_baseline) {
  int ignored = 0;
  gboolean is_height = orientation == GTK_ORIENTATION_VERTICAL;
  gtk_widget_measure(adw_bin_get_child(ADW_BIN(widget)), orientation, -1, least, &ignored, NULL, NULL);
  if (is_height) {
    int rows_height = 0;
    gtk_widget_measure(GTK_WIDGET(RIFFLE_NOTICES(widget)->rows), orientation, width, &rows_height, &ignored, NULL,
                       NULL);
    *least = CLAMP(rows_height, *least, TALLEST);
  }
  *natural = *least;
}

static void allocate(GtkWidget *widget, int width, int height, int baseline) {
  gtk_widget_allocate(adw_bin_get_child(ADW_BIN(widget)), width, height, baseline, NULL);
}

static void notices_init(Notices *self) {
  self->rows = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 1));
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy",
                                                GTK_POLICY_NEVER, NULL));
  gtk_widget_set_layout_manager(GTK_WIDGET(self), gtk_custom_layout_new(get_request_mode, measure, allocate));
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

static void finalize(GObject *object) {
  g_free(RIFFLE_NOTICES(object)->question);
  g_strfreev(RIFFLE_NOTICES(object)->names);
  G_OBJECT_CLASS(notices_parent_class)->finalize(object);
}

static void notices_class_init(NoticesClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "notices");
  g_signal_new("dismissed", notices_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("picked", notices_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new("answered", notices_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING,
               G_TYPE_STRING);
}

static GtkWidget *find_row(Notices *self, const char *message) {
  GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->rows));
  while (row && !g_str_equal(g_object_get_data(G_OBJECT(row), MESSAGE_KEY), message))
    row = gtk_widget_get_next_sibling(row);
  return row;
}

void notices_add_error(Notices *self, const GError *error) {
  if (find_row(self, error->message))
    return;
  if (g_strcmp0(self->question, error->message) == 0) {
    add_row(self, error->message, "dialog-question-symbolic", QUESTION_STYLE, names_new(self));
    return;
  }
  g_autoptr(GArray) answers = message_find_answers(error->message);
  gboolean is_heard = g_signal_has_handler_pending(self, g_signal_lookup("answered", notices_get_type()), 0, FALSE);
  GtkWidget *buttons = is_heard && answers->len > 0 ? answers_new(self, answers) : NULL;
  if (buttons && g_error_matches(error, RIFFLE_ERROR, RIFFLE_ERROR_USAGE))
    add_row(self, error->message, "dialog-question-symbolic", QUESTION_STYLE, buttons);
  else
    add_row(self, error->message, "dialog-error-symbolic", "error-notice", buttons);
}

void notices_offer_names(Notices *self, const GError *error, const char *const *names) {
  g_free(self->question);
  g_strfreev(self->names);
  self->question = g_strdup(error->message);
  self->names = g_strdupv((GStrv)names);
  /* A run may have put the question up already, without its buttons. */
  notices_remove_error(self, error);
}

void notices_remove_error(Notices *self, const GError *error) {
  GtkWidget *row = find_row(self, error->message);
  if (row)
    remove_row(self, row);
}

gboolean notices_is_asking(Notices *self, const GError *error) {
  GtkWidget *row = find_row(self, error->message);
  return row && gtk_widget_has_css_class(row, QUESTION_STYLE);
}

void notices_add_warning(Notices *self, const char *text) {
  add_row(self, text, "dialog-warning-symbolic", "warning-notice", NULL);
}

void notices_clear(Notices *self) {
  for (GtkWidget *row = NULL; (row = gtk_widget_get_first_child(GTK_WIDGET(self->rows)));)
    remove_row(self, row);
}
