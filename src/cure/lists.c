#include "cure/lists.h"

#include "support/units.h"

#include <stdlib.h>
#include <string.h>

typedef gboolean (*WordReader)(const char *word, size_t length, CureSettings *settings);

static gboolean is_named(const char *word, size_t length, const char *name) {
  return length == strlen(name) && strncasecmp(word, name, length) == 0;
}

static gboolean read_cure(const char *word, size_t length, CureSettings *settings) {
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (is_named(word, length, cure_choices[id].name)) {
      settings->is_on[id] = TRUE;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean read_number(const char *word, size_t length, CureSettings *settings) {
  const struct {
    const char *name;
    guint64 *value;
    guint64 min, max;
  } numbers[] = {
      {.name = "eager", .value = &settings->eager, .max = 1},
      {.name = "slot", .value = &settings->slot, .min = 64, .max = 64 * MIB},
      {.name = "threads", .value = &settings->threads, .max = 64},
      {.name = "pool", .value = &settings->pool, .max = 1024 * GIB},
      {.name = "small", .value = &settings->small, .min = 1, .max = MIB},
      {.name = "batch", .value = &settings->batch, .min = 64, .max = 64 * MIB},
  };
  size_t name_length = strcspn(word, "=");
  for (size_t i = 0; name_length + 1 < length && i < G_N_ELEMENTS(numbers); i++) {
    if (!is_named(word, name_length, numbers[i].name))
      continue;
    char *end = NULL;
    *numbers[i].value = strtoull(word + name_length + 1, &end, 10);
    return end == word + length && *numbers[i].value >= numbers[i].min && *numbers[i].value <= numbers[i].max;
  }
  return FALSE;
}

static const char *read_list(const char *word, WordReader read_word, CureSettings *settings) {
  while (word && *(word += strspn(word, LIST_SEPARATORS))) {
    size_t length = strcspn(word, LIST_SEPARATORS);
    if (!read_word(word, length, settings))
      return word;
    word += length;
  }
  return NULL;
}

const char *lists_read_cures(const char *list, CureSettings *settings) {
  return read_list(list, read_cure, settings);
}

const char *lists_read_numbers(const char *list, CureSettings *settings) {
  return read_list(list, read_number, settings);
}
