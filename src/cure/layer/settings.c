#include "cure/layer/settings.h"

#include "support/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

CureSettings settings = {
    .slot = STAGE_MIN_BYTES, .threads = 12, .pool = 2 * GIB, .small = BATCH_MAX_BYTES, .batch = MIB};

static const struct {
  const char *name;
  guint64 *value;
  guint64 min, max;
} numbers[] = {
    {.name = "eager", .value = &settings.eager, .max = 1},
    {.name = "slot", .value = &settings.slot, .min = 64, .max = 64 * MIB},
    {.name = "threads", .value = &settings.threads, .max = 64},
    {.name = "pool", .value = &settings.pool, .max = 1024 * GIB},
    {.name = "small", .value = &settings.small, .min = 1, .max = MIB},
    {.name = "batch", .value = &settings.batch, .min = 64, .max = 64 * MIB},
};

static gboolean is_named(const char *word, size_t length, const char *name) {
  return length == strlen(name) && strncasecmp(word, name, length) == 0;
}

static gboolean read_cure(const char *word, size_t length) {
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (is_named(word, length, cure_choices[id].name)) {
      settings.is_on[id] = TRUE;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean read_number(const char *word, size_t length) {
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

static gboolean read_list(const char *variable, gboolean (*read_word)(const char *word, size_t length)) {
  const char *separators = ", ";
  const char *word = getenv(variable);
  while (word && *(word += strspn(word, separators))) {
    size_t length = strcspn(word, separators);
    if (!read_word(word, length)) {
      fprintf(stderr, "riffle: no cure is applied, since %s holds a name or number that is not allowed\n", variable);
      return FALSE;
    }
    word += length;
  }
  return TRUE;
}

void settings_read(void) {
  for (CureId id = 0; id < CURE_COUNT; id++)
    settings.is_on[id] = getenv(CURES_VARIABLE) == NULL;
  if (!read_list(CURES_VARIABLE, read_cure) || !read_list(CURE_SETTINGS_VARIABLE, read_number))
    memset(settings.is_on, 0, sizeof settings.is_on);
}
