#include "link/answers.h"

#include "model/option-words.h"
#include "widgets/labels.h"

static const char *const questions[BENCH_SUITE_COUNT] = {
    [BENCH_LINK] = "How fast is the link?",
    [BENCH_READBACK] = "How should results come back?",
    [BENCH_UPDATES] = "How should a large buffer be updated?",
    [BENCH_MEMORY] = "What is each kind of memory really?",
};

static GtkWidget *sentence_row_new(const char *text, const char *classes) {
  g_autofree char *reworded = message_dup_for_window(text);
  GtkWidget *label = label_new_wrapping(reworded, classes);
  gtk_widget_add_css_class(label, "sentence");
  return g_object_new(ADW_TYPE_PREFERENCES_ROW, "child", label, "activatable", FALSE, NULL);
}

static AdwExpanderRow *add_fold(AdwPreferencesGroup *group, const char *title) {
  GtkWidget *fold = g_object_new(ADW_TYPE_EXPANDER_ROW, "use-markup", FALSE, "title", title, NULL);
  adw_preferences_group_add(group, fold);
  return ADW_EXPANDER_ROW(fold);
}

static GtkWidget *fact_row_new(const BenchFact *fact) {
  g_autofree char *title =
      g_strdup_printf("%s: %s", bench_choice(&bench_question_choices, fact->question)->summary, fact->answer);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  g_object_set(row, "title", title, "subtitle", fact->evidence, NULL);
  return row;
}

static void add_facts(AdwPreferencesGroup *group, const GArray *facts) {
  g_autoptr(GHashTable) folds = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < facts->len; i++) {
    const BenchFact *fact = &g_array_index(facts, BenchFact, i);
    g_autofree char *title = g_strdup_printf("Evidence for %s", fact->memory);
    if (!g_hash_table_contains(folds, fact->memory))
      g_hash_table_insert(folds, (gpointer)fact->memory, add_fold(group, title));
    adw_expander_row_add_row(g_hash_table_lookup(folds, fact->memory), fact_row_new(fact));
  }
}

GtkWidget *answers_new(const SuiteNotes *notes) {
  AdwPreferencesGroup *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", questions[notes->suite], NULL);
  for (GStrv answer = notes->answers; *answer; answer++)
    adw_preferences_group_add(group, sentence_row_new(*answer, ""));
  if (notes->suite == BENCH_MEMORY)
    add_facts(group, notes->facts);
  AdwExpanderRow *skipped = notes->skipped[0] ? add_fold(group, "Not measured") : NULL;
  for (GStrv line = notes->skipped; *line; line++)
    adw_expander_row_add_row(skipped, sentence_row_new(*line, "caption"));
  return GTK_WIDGET(group);
}
