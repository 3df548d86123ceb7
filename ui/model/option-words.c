#include "model/option-words.h"

#include "io/input-path.h"
#include "model/option-kinds.h"
#include "support/units.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_"

/* A flag in a message, with the value that follows it. */
typedef struct {
  const Option *option;
  const char *value; /* NULL where none follows */
  const char *end;
} Mention;

char *option_dup_title(const Option *option) {
  char *title = g_strdelimit(g_strdup(option->choice.name), "-", ' ');
  if (title[1])
    title[0] = g_ascii_toupper(title[0]);
  return title;
}

static const char *name_absence(const Option *option) {
  if (option->kind == VALUE_PATH || option_gives_groups(option))
    return "none";
  return option->group == OPTIONS_QUERY ? "default" : "auto";
}

static char *dup_value(const Option *option, const char *value) {
  guint64 bytes = 0;
  if (!value)
    return g_strdup(name_absence(option));
  if (option->kind == VALUE_SIZE && parse_size(value, &bytes, NULL))
    return g_strdup(size_text(bytes).text);
  return option_names_file(option, value) ? input_path_dup_short_name(value) : g_utf8_make_valid(value, -1);
}

static const char *name_switch_position(const char *value) {
  return g_strcmp0(value, "true") == 0 ? "on" : "off";
}

char *option_dup_setting(const char *name, const char *value) {
  const Option *option = choices_find(&option_choices, name, NULL);
  g_return_val_if_fail(option, NULL);
  g_autofree char *title = option_dup_title(option), *shown = dup_value(option, value);
  return g_strdup_printf("%s %s", title, option->kind == VALUE_FLAG ? name_switch_position(value) : shown);
}

char *option_dup_instruction(const char *name, const char *value) {
  const Option *option = choices_find(&option_choices, name, NULL);
  g_return_val_if_fail(option, NULL);
  g_autofree char *title = option_dup_title(option), *shown = dup_value(option, value);
  if (option->kind == VALUE_FLAG)
    return g_strdup_printf("Turn %s %s", name_switch_position(value), title);
  return g_strdup_printf("Set %s to %s", title, shown);
}

/* A point or a slash within a word belongs to it, so that a file's name never passes for a flag. */
static gsize measure_word(const char *text) {
  gsize length = strspn(text, WORD_CHARACTERS);
  while (length > 0 && (text[length] == '.' || text[length] == '/') && g_ascii_isalnum(text[length + 1]))
    length += 1 + strspn(text + length + 1, WORD_CHARACTERS);
  return length;
}

static const Option *find_option(const char *flag) {
  for (gsize i = 0; flag[0] == '-' && i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    gboolean is_letter = option->letter && flag[1] == option->letter && !flag[2];
    if (is_letter || (flag[1] == '-' && g_str_equal(flag + 2, option->choice.name)))
      return option;
  }
  return NULL;
}

static gboolean is_value_of(const Option *option, const char *word) {
  static const char *const named_texts[] = {"none", "tab", "space", "comma", "semicolon", NULL};
  if (option->kind == VALUE_CHOICE)
    return choices_find(option->choices, word, NULL) != NULL;
  if (option->kind == VALUE_FLAG || option->kind == VALUE_PATH)
    return FALSE;
  return g_ascii_isdigit(word[word[0] == '-']) || (option->kind == VALUE_TEXT && g_strv_contains(named_texts, word));
}

static gboolean starts_word(const char *message, const char *at) {
  return at == message || strchr(" (\n", at[-1]);
}

static gboolean read_mention(const char *message, const char *at, Mention *mention) {
  if (*at != '-' || !starts_word(message, at))
    return FALSE;
  g_autofree char *flag = g_strndup(at, measure_word(at));
  *mention = (Mention){.option = find_option(flag), .end = at + strlen(flag)};
  if (!mention->option || *mention->end != ' ')
    return mention->option != NULL;
  g_autofree char *word = g_strndup(mention->end + 1, measure_word(mention->end + 1));
  if (is_value_of(mention->option, word)) {
    mention->value = mention->end + 1;
    mention->end = mention->value + strlen(word);
  }
  return TRUE;
}

/* Returns the place after the closing quote, or `at` where no quotation starts there. */
static const char *skip_quotation(const char *message, const char *at) {
  const char *close = *at == '\'' && starts_word(message, at) ? strchr(at + 1, '\'') : NULL;
  return close ? close + 1 : at;
}

/* Turns a verb that suits a flag, at the end of `text`, into one that suits a row. */
static gboolean replace_verb(GString *text, const Option *option) {
  static const char *const verbs[] = {"give ", "use ", "add ", "try ", "run with "};
  for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++) {
    gsize length = strlen(verbs[i]);
    const char *verb = text->str + text->len - MIN(length, text->len);
    if (g_ascii_strcasecmp(verb, verbs[i]) != 0 || !starts_word(text->str, verb))
      continue;
    gboolean is_capital = g_ascii_isupper(*verb);
    gsize start = text->len - length;
    g_string_append(g_string_truncate(text, start), option->kind == VALUE_FLAG ? "turn on " : "set ");
    if (is_capital)
      text->str[start] = g_ascii_toupper(text->str[start]);
    return TRUE;
  }
  return FALSE;
}

/* `is_instruction` says that the clause has begun with "set". */
static void append_mention(GString *text, const Mention *mention, gboolean is_instruction) {
  g_autofree char *title = option_dup_title(mention->option);
  if (!mention->value) {
    g_string_append(text, title);
    return;
  }
  g_autofree char *word = g_strndup(mention->value, (gsize)(mention->end - mention->value));
  /* A size may be spelt out already, with its unit in the next word. */
  g_autofree char *value =
      g_ascii_isdigit(mention->end[-1]) ? g_steal_pointer(&word) : dup_value(mention->option, word);
  if (g_str_has_suffix(text->str, "such as "))
    g_string_append(text, value);
  else if (is_instruction)
    g_string_append_printf(text, "%s to %s", title, value);
  else if (g_str_has_suffix(text->str, "with "))
    g_string_append_printf(text, "%s set to %s", title, value);
  else
    g_string_append_printf(text, "%s %s", title, value);
}

char *message_dup_for_window(const char *message) {
  GString *text = g_string_new(NULL);
  gboolean is_instruction = FALSE;
  for (const char *at = message; *at;) {
    Mention mention;
    if (read_mention(message, at, &mention)) {
      is_instruction |= replace_verb(text, mention.option);
      append_mention(text, &mention, is_instruction);
      at = mention.end;
      if (is_instruction && g_str_has_prefix(at, " --"))
        g_string_append(text, " and");
      continue;
    }
    if (*at == ';' || g_str_has_prefix(at, ". "))
      is_instruction = FALSE;
    const char *end = MAX(skip_quotation(message, at), at + 1);
    g_string_append_len(text, at, end - at);
    at = end;
  }
  /* A button picks an array, so nobody has to type FILE:NAME. */
  const char *pick = strstr(text->str, "; pick one as "), *list = pick ? strstr(pick, ":NAME, from ") : NULL;
  if (list) {
    gssize start = pick - text->str + (gssize)strlen("; pick one");
    g_string_erase(text, start, list + strlen(":NAME,") - text->str - start);
  }
  /* The probes have a row and a flag, but are not in the table of options. */
  g_string_replace(text, ", with --probes", ", under Gallery", 0);
  return g_string_free(text, FALSE);
}

static void answer_clear(gpointer answer) {
  g_free(((OptionAnswer *)answer)->value);
}

static void add_answer(GArray *answers, const Option *option, const char *word) {
  g_autofree char *value = g_strndup(word, measure_word(word));
  if (!is_value_of(option, value) || g_str_equal(value, "auto"))
    return;
  for (guint i = 0; i < answers->len; i++) {
    const OptionAnswer *earlier = &g_array_index(answers, OptionAnswer, i);
    if (earlier->option == option && g_str_equal(earlier->value, value))
      return;
  }
  g_array_append_vals(answers, &(OptionAnswer){option, g_steal_pointer(&value)}, 1);
}

/* A question about columns lists them before its advice, each as "column 3 (name)". */
static void add_listed_columns(GArray *answers, const Option *option, const char *message) {
  const char *list = strstr(message, "several columns could hold");
  for (const char *at = list; at && (at = strstr(at + 1, " column "));)
    add_answer(answers, option, at + strlen(" column "));
}

GArray *message_find_answers(const char *message) {
  GArray *answers = g_array_new(FALSE, FALSE, sizeof(OptionAnswer));
  g_array_set_clear_func(answers, answer_clear);
  const Option *latest = NULL, *joined = NULL;
  gboolean is_advice = FALSE;
  for (const char *at = message; *at;) {
    Mention mention;
    if (read_mention(message, at, &mention)) {
      /* In "--a and --b, each as x or y", the choices are those of both. */
      joined = !mention.value && at - message > 4 && g_str_has_prefix(at - 4, "and ") ? latest : NULL;
      latest = mention.option;
      if (is_advice && mention.value)
        add_answer(answers, latest, mention.value);
      at = mention.end;
      continue;
    }
    /* A list of choices names its flag only once. */
    if (is_advice && latest && latest->kind == VALUE_CHOICE && starts_word(message, at)) {
      if (joined && joined->choices == latest->choices)
        add_answer(answers, joined, at);
      add_answer(answers, latest, at);
    }
    is_advice |= *at == ';';
    at = MAX(skip_quotation(message, at), at + 1);
  }
  if (latest && answers->len == 0)
    add_listed_columns(answers, latest, message);
  return answers;
}
