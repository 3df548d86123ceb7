#include "record/cure-question.h"

#include "record/program-fields.h"
#include "support/printable.h"
#include "widgets/labels.h"

#define QUESTION_KEY "cure-question"
#define FORM_WIDTH 440
/* Three is the fewest that still show the noise when a cold first run is left out. */
#define USUAL_REPEATS 3
#define MOST_REPEATS 20
#define LONGEST_NAME 60

/* It belongs to its dialog. */
typedef struct {
  ProgramFields *fields;
  GtkSpinButton *repeats;
  GtkLabel *problem, *run_count;
  CureAnswerFunc on_agreed;
} Question;

static Question *get_question(AdwMessageDialog *dialog) {
  return g_object_get_data(G_OBJECT(dialog), QUESTION_KEY);
}

static void show_problem(AdwMessageDialog *dialog) {
  const Question *question = get_question(dialog);
  g_autoptr(GError) error = NULL;
  g_autoptr(Invocation) invocation = program_fields_dup_invocation(question->fields, &error);
  adw_message_dialog_set_response_enabled(dialog, "run", invocation != NULL);
  label_set(question->problem, error && program_fields_have_command(question->fields) ? error->message : "");
}

static void show_run_count(AdwMessageDialog *dialog) {
  const Question *question = get_question(dialog);
  int repeats = gtk_spin_button_get_value_as_int(question->repeats);
  g_autofree char *text = g_strdup_printf("The program will run %d times: once to be recorded, and then without and "
                                          "with the cures in turn. Results that differ add one more run.",
                                          2 * repeats + 1);
  label_set(question->run_count, text);
}

static void on_entered(AdwMessageDialog *dialog) {
  if (!adw_message_dialog_get_response_enabled(dialog, "run"))
    return;
  adw_message_dialog_response(dialog, "run");
  gtk_window_destroy(GTK_WINDOW(dialog));
}

static void on_run(AdwMessageDialog *dialog, const char *response, Page *page) {
  const Question *question = get_question(dialog);
  g_autoptr(Invocation) invocation = program_fields_dup_invocation(question->fields, NULL);
  gtk_spin_button_update(question->repeats);
  if (invocation)
    question->on_agreed(page, invocation, (guint)gtk_spin_button_get_value_as_int(question->repeats));
}

static GtkWidget *form_new(Question *question) {
  question->fields = g_object_new(program_fields_get_type(), NULL);
  question->problem = GTK_LABEL(label_new_wrapping("", "caption error"));
  question->repeats = GTK_SPIN_BUTTON(gtk_spin_button_new_with_range(1, MOST_REPEATS, 1));
  gtk_spin_button_set_value(question->repeats, USUAL_REPEATS);
  question->run_count = GTK_LABEL(label_new_wrapping("", "caption"));
  GtkWidget *heading = heading_new_for("_Timed Runs Each Way", GTK_WIDGET(question->repeats));
  gtk_widget_set_hexpand(heading, TRUE);
  GtkWidget *form =
      box_new(GTK_ORIENTATION_VERTICAL, 6, question->fields, question->problem,
              box_new(GTK_ORIENTATION_HORIZONTAL, 12, heading, question->repeats, NULL), question->run_count, NULL);
  gtk_widget_set_size_request(form, FORM_WIDTH, -1);
  return form;
}

/* The name in a trace is only shown. A file from elsewhere must not choose what runs. */
static char *dup_body(const TraceFacts *facts, gboolean is_known) {
  GString *body = g_string_new(NULL);
  if (!is_known && facts->program) {
    g_autofree char *printable = printable_dup_line(facts->program);
    g_autofree char *valid = g_utf8_make_valid(printable, -1);
    g_autofree char *name = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LONGEST_NAME));
    g_string_append_printf(body, "This trace is of “%s”. ", name);
  }
  if (!is_known)
    g_string_append(body, "A trace’s file holds no command, so type the one that ran the program. ");
  g_string_append(body, "Every run repeats the program’s side effects, such as writing files or sending messages.");
  if (facts->was_stopped)
    g_string_append(body, " The recording was stopped, but these runs must end by themselves.");
  return g_string_free(body, FALSE);
}

void cure_question_ask(Page *page, const TraceFacts *facts, const Invocation *known, CureAnswerFunc on_agreed) {
  g_autofree char *body = dup_body(facts, known != NULL);
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(page)));
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, "Run the Program Again?", body));
  Question *question = g_new0(Question, 1);
  question->on_agreed = on_agreed;
  g_object_set_data_full(G_OBJECT(dialog), QUESTION_KEY, question, g_free);
  adw_message_dialog_set_extra_child(dialog, form_new(question));
  adw_message_dialog_add_responses(dialog, "cancel", "Ca_ncel", "run", "_Run", NULL);
  adw_message_dialog_set_response_appearance(dialog, "run", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_close_response(dialog, "cancel");
  adw_message_dialog_set_default_response(dialog, "cancel");
  if (known)
    program_fields_set(question->fields, known);
  show_problem(dialog);
  show_run_count(dialog);
  g_signal_connect_object(question->fields, "changed", G_CALLBACK(show_problem), dialog, G_CONNECT_SWAPPED);
  g_signal_connect_object(question->fields, "entered", G_CALLBACK(on_entered), dialog, G_CONNECT_SWAPPED);
  g_signal_connect_object(question->repeats, "value-changed", G_CALLBACK(show_run_count), dialog, G_CONNECT_SWAPPED);
  g_signal_connect_object(dialog, "response::run", G_CALLBACK(on_run), page, 0);
  gtk_window_present(GTK_WINDOW(dialog));
  /* With a command in place, the focus stays on Cancel, so that a second press of Enter on Try Fix runs nothing. */
  if (known)
    gtk_window_set_focus(GTK_WINDOW(dialog), gtk_window_get_default_widget(GTK_WINDOW(dialog)));
  else
    program_fields_focus_command(question->fields);
}
