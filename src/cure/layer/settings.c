#include "cure/layer/settings.h"

#include "support/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

CureSettings settings = {
    .slot = STAGE_MIN_BYTES, .threads = 12, .pool = 2 * GIB, .small = BATCH_MAX_BYTES, .batch = MIB};

void settings_read(void) {
  for (CureId id = 0; id < CURE_COUNT; id++)
    settings.is_on[id] = getenv(CURES_VARIABLE) == NULL;
  gboolean has_bad_cure = lists_read_cures(getenv(CURES_VARIABLE), &settings) != NULL;
  if (!has_bad_cure && !lists_read_numbers(getenv(CURE_SETTINGS_VARIABLE), &settings))
    return;
  fprintf(stderr, "riffle: no cure is applied, since %s holds a name or number that is not allowed\n",
          has_bad_cure ? CURES_VARIABLE : CURE_SETTINGS_VARIABLE);
  memset(settings.is_on, 0, sizeof settings.is_on);
}
