#include "page/job-layout.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

const Fold job_folds[] = {
    {.heading = "Pipeline",
     .title = "More",
     .placeholder = "auto",
     .plain = NAMES("device", "transfer", "chunk", "buffers"),
     .group = OPTIONS_PIPELINE},
    {.heading = "Query",
     .title = "More",
     .placeholder = "none",
     .plain = NAMES("metric", "k", "threshold", "truth"),
     .group = OPTIONS_QUERY},
    {.heading = "Subjects", .title = "Groups", .folded = NAMES("record-groups", "probe-groups", "group-score")},
    {.title = "Ratio and Mutual Tests", .placeholder = "none", .folded = NAMES("ratio", "mutual")},
    {.title = "Some of the Records", .folded = NAMES("only", "except")},
    {.title = "Masks and Rotations",
     .placeholder = "auto",
     .folded = NAMES("record-masks", "probe-masks", "shifts", "shift-bits", "row-bits")},
    {.heading = "Input and Output", .title = "Reading", .placeholder = "auto", .group = OPTIONS_READING},
    {.title = "Reading the Probes", .placeholder = "same", .group = OPTIONS_READING, .is_for_probes = TRUE},
    {.title = "Output", .placeholder = "none", .group = OPTIONS_OUTPUT},
    {0},
};

gboolean option_reads_probes(const Option *option) {
  return option->group == OPTIONS_READING && g_str_has_prefix(option->choice.name, "probe-");
}

static GPtrArray *dup_named(const char *const *names) {
  GPtrArray *options = g_ptr_array_new();
  for (; names && *names; names++)
    g_ptr_array_add(options, (gpointer)choices_find(&option_choices, *names, NULL));
  return options;
}

static gboolean is_placed_by_name(const char *name) {
  for (const Fold *fold = job_folds; fold->title; fold++) {
    if ((fold->plain && g_strv_contains(fold->plain, name)) || (fold->folded && g_strv_contains(fold->folded, name)))
      return TRUE;
  }
  return FALSE;
}

GPtrArray *fold_dup_plain_options(const Fold *fold) {
  return dup_named(fold->plain);
}

GPtrArray *fold_dup_folded_options(const Fold *fold) {
  GPtrArray *options = dup_named(fold->folded);
  for (gsize i = 0; !fold->folded && i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    gboolean belongs_here = option->group == fold->group && option_reads_probes(option) == fold->is_for_probes;
    /* The window prints nothing that --quiet could silence. */
    if (belongs_here && !is_placed_by_name(option->choice.name) && !g_str_equal(option->choice.name, "quiet"))
      g_ptr_array_add(options, (gpointer)option);
  }
  return options;
}

const char *fold_get_placeholder(const Fold *fold, const Option *option) {
  static const Choice defaults[] = {{"buffers", "2"}, {"k", "10"}};
  static const Choices table = CHOICES("option", defaults);
  const Choice *own = choices_find(&table, option->choice.name, NULL);
  return own ? own->summary : fold->placeholder;
}
