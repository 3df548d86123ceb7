#include "page/array-question.h"

#include "api/values.h"
#include "gallery/container/array-choice.h"
#include "io/input-path.h"
#include "model/option-kinds.h"

static ArrayQuestion *ask_about(const char *input, const char *path, ArrayRole role, const ReadOptions *reading,
                                GCancellable *cancellable) {
  GError *error = NULL;
  GStrv names = path ? array_dup_choices(path, role, reading, cancellable, &error) : NULL;
  if (!names)
    return NULL;
  ArrayQuestion *question = g_new(ArrayQuestion, 1);
  *question = (ArrayQuestion){.input = input, .path = g_strdup(path), .names = names, .error = error};
  return question;
}

static ArrayRole find_role(const char *option) {
  if (g_str_equal(option, "truth"))
    return ROLE_ANSWERS;
  return g_str_has_suffix(option, "-records") || g_str_has_suffix(option, "-masks") ? ROLE_RECORDS : ROLE_LIST;
}

ArrayQuestion *array_question_find(const JobSpec *spec, gboolean has_doubt, GCancellable *cancellable) {
  ReadOptions for_gallery = options_for_gallery(spec->options), for_probes = options_for_probes(spec->options);
  ArrayQuestion *question = NULL;
  for (GStrv path = spec->galleries; has_doubt && !question && path && *path; path++)
    question = ask_about("gallery", *path, ROLE_RECORDS, &for_gallery, cancellable);
  for (GStrv path = spec->probes; has_doubt && !question && path && *path; path++)
    question = ask_about("probes", *path, ROLE_RECORDS, &for_probes, cancellable);
  for (gsize i = 0; !question && i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    const char *name = option->choice.name, *text = options_get_text(spec->options, name);
    if (option_names_file(option, text) && option->group != OPTIONS_OUTPUT)
      question = ask_about(name, text, find_role(name), &for_gallery, cancellable);
  }
  return question;
}

void array_question_free(ArrayQuestion *question) {
  g_free(question->path);
  g_strfreev(question->names);
  g_error_free(question->error);
  g_free(question);
}

char *array_question_dup_path(const ArrayQuestion *question, const char *name) {
  g_autofree char *file = input_path_dup_file(question->path, NULL);
  return g_strconcat(file, ":", name, NULL);
}

GStrv array_question_dup_answered(const ArrayQuestion *question, const char *const *paths, const char *name) {
  g_autoptr(GStrvBuilder) answered = g_strv_builder_new();
  const char *extension = strrchr(question->path, '.');
  for (; *paths; paths++) {
    const char *own_name = NULL;
    g_autofree char *file = input_path_dup_file(*paths, &own_name), *named = g_strconcat(file, ":", name, NULL);
    gboolean is_shard = !own_name && extension && g_str_has_suffix(file, extension);
    g_strv_builder_add(answered, is_shard || g_str_equal(*paths, question->path) ? named : *paths);
  }
  return g_strv_builder_end(answered);
}
