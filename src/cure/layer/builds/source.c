#include "cure/layer/builds/source.h"

#include <stdlib.h>
#include <string.h>

/* These directives read files. */
static const char *const directives[] = {"include", "include_next", "import", "embed", "__include_macros"};

/* Assembly can read files and declare variables, and "#pragma GCC dependency" looks at a file's date. */
static const char *const keywords[] = {"asm", "__asm", "__asm__", "dependency"};

/* These differ from one build to the next. Some drivers put each source in a file with a new name. */
static const char *const macros[] = {
    "__DATE__",      "__TIME__",       "__TIMESTAMP__",      "__FILE__",    "__FILE_NAME__",
    "__BASE_FILE__", "__builtin_FILE", "__has_include_next", "__has_embed",
};

/* Through these, drivers take options that the layer does not see. */
static const char *const option_variables[] = {
    "POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
    "OCLGRIND_BUILD_OPTIONS", "IGC_ExtraOCLOptions",
};

static gboolean starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static gboolean is_listed(const char *word, size_t length, const char *const *list, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (list[i][0] == word[0] && strncmp(list[i], word, length) == 0 && list[i][length] == '\0')
      return TRUE;
  }
  return FALSE;
}

static gboolean is_in_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_';
}

/* The length of the backslash and line end that start the text, or 0. Compilers allow blanks between the two. */
static size_t splice_length(const char *text) {
  if (text[0] != '\\')
    return 0;
  size_t length = 1 + strspn(text + 1, " \t\f\v");
  if (starts_with(text + length, "\r\n") || starts_with(text + length, "\n\r"))
    return length + 2;
  return text[length] == '\n' || text[length] == '\r' ? length + 1 : 0;
}

static void join_lines(char *text) {
  char *to = text;
  while (*text) {
    size_t skipped = splice_length(text);
    if (skipped > 0)
      text += skipped;
    else
      *to++ = *text++;
  }
  *to = '\0';
}

/* Whether the word follows the end of "#", of its digraph "%:", of its trigraph, or of a comment. */
static gboolean may_be_directive(const char *text, const char *word) {
  while (word > text && ((guchar)word[-1] <= ' ' || (guchar)word[-1] > '~'))
    word--;
  if (word - text >= 1 && word[-1] == '#')
    return TRUE;
  return word - text >= 2 &&
         (starts_with(word - 2, "%:") || starts_with(word - 2, "?=") || starts_with(word - 2, "*/"));
}

/* Macros can paste a name together from pieces, so its start is as bad as the whole. */
static gboolean starts_a_macro(const char *word, size_t length) {
  for (size_t i = 0; word[0] == '_' && i < G_N_ELEMENTS(macros); i++) {
    if (strncmp(macros[i], word, length) == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_safe_word(const char *text, const char *word, size_t length) {
  if (starts_a_macro(word, length) || is_listed(word, length, keywords, G_N_ELEMENTS(keywords)))
    return FALSE;
  return !may_be_directive(text, word) || !is_listed(word, length, directives, G_N_ELEMENTS(directives));
}

static gboolean is_safe_text(const char *text) {
  /* A universal character name can stand for a blank, and the trigraph of a backslash can splice lines. */
  if (strstr(text, "\\u") || strstr(text, "\\U") || strstr(text, "?\?/"))
    return FALSE;
  for (const char *word = text; *word;) {
    size_t length = 0;
    while (is_in_word(word[length]))
      length++;
    if (length > 0 && !is_safe_word(text, word, length))
      return FALSE;
    word += MAX(length, 1);
  }
  return TRUE;
}

gboolean source_is_self_contained(const char *source, size_t length) {
  /* Drivers disagree about what follows a null character. */
  for (size_t i = strnlen(source, length); i < length; i++) {
    if (source[i] != '\0')
      return FALSE;
  }
  char *text = strndup(source, length);
  if (!text)
    return FALSE;
  /* Compilers differ in what they take for a splice, so the text is read both ways. */
  gboolean is_safe = is_safe_text(text);
  if (is_safe && strchr(text, '\\')) {
    join_lines(text);
    is_safe = is_safe_text(text);
  }
  free(text);
  return is_safe;
}

static void remove_quoting(char *text) {
  char *to = text;
  for (; *text; text++) {
    if (!strchr("\"'\\", *text))
      *to++ = *text;
  }
  *to = '\0';
}

/* Drivers split quoted values in different ways, so any word that looks like an option is taken for one. */
static gboolean check_options(char *options, gboolean has_quotes, AsideReason *reason) {
  static const char *const plain[] = {"-w", "-Werror", "-g", "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2"};
  gboolean expects_value = FALSE;
  char *rest = NULL;
  for (char *word; (word = strtok_r(options, " \t\n\r\f\v", &rest)); options = NULL) {
    gboolean is_value = (expects_value || has_quotes) && word[0] != '-' && word[0] != '@';
    gboolean takes_value = starts_with(word, "-D") || starts_with(word, "-I") || starts_with(word, "-U");
    expects_value = takes_value && word[2] == '\0';
    if (takes_value && !source_is_self_contained(word + 2, strlen(word + 2)))
      return FALSE;
    if (is_value || takes_value || is_listed(word, strlen(word), plain, G_N_ELEMENTS(plain)))
      continue;
    /* Later languages have program-scope variables, and PoCL 3 gives their size as 0 even where there are some.
     * Intel's option prepares for extension functions that take the program's handle, which the layer does not see. */
    if (starts_with(word, "-cl-std") || strcmp(word, "-cl-take-global-address") == 0) {
      *reason = ASIDE_PROGRAM_STATE;
      return FALSE;
    }
    if (!starts_with(word, "-cl-"))
      return FALSE;
  }
  return TRUE;
}

gboolean options_allow_sharing(const char *options, AsideReason *reason) {
  *reason = ASIDE_INCLUDES;
  for (size_t i = 0; i < G_N_ELEMENTS(option_variables); i++) {
    if (getenv(option_variables[i]))
      return FALSE;
  }
  if (!options)
    return TRUE;
  char *words = strdup(options);
  if (!words)
    return FALSE;
  remove_quoting(words);
  gboolean is_safe = source_is_self_contained(options, strlen(options)) &&
                     source_is_self_contained(words, strlen(words)) &&
                     check_options(words, strpbrk(options, "\"'") != NULL, reason);
  free(words);
  return is_safe;
}
