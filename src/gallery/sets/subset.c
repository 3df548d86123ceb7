#include "gallery/sets/subset.h"

#include "support/error.h"
#include "support/units.h"

#include <string.h>

/* A spare word lets `word_from` read past the last record. */
static gsize count_words(guint64 records) {
  return records / 64 + 2;
}

RiffleSubset *riffle_subset_new(guint64 records, gboolean has_all, GError **error) {
  guint64 *words = g_try_new0(guint64, count_words(records));
  if (!words) {
    error_set(error, RIFFLE_ERROR_MEMORY, "there is no host memory for a subset of %s records",
              count_text(records).text);
    return NULL;
  }
  if (has_all) {
    memset(words, 0xff, records / 64 * sizeof *words);
    words[records / 64] = ((guint64)1 << records % 64) - 1;
  }
  RiffleSubset *subset = g_atomic_rc_box_new(RiffleSubset);
  *subset = (RiffleSubset){.records = records, .words = words};
  return subset;
}

RiffleSubset *subset_copy(const RiffleSubset *subset, guint64 records, GError **error) {
  RiffleSubset *copy = riffle_subset_new(records, TRUE, error);
  if (copy && subset)
    subset_narrow(copy, subset, TRUE);
  return copy;
}

RiffleSubset *riffle_subset_ref(RiffleSubset *subset) {
  g_return_val_if_fail(subset != NULL, NULL);
  return g_atomic_rc_box_acquire(subset);
}

static void subset_clear(gpointer subset) {
  g_free(((RiffleSubset *)subset)->words);
}

void riffle_subset_unref(RiffleSubset *subset) {
  if (subset)
    g_atomic_rc_box_release_full(subset, subset_clear);
}

gboolean riffle_subset_set(RiffleSubset *subset, gsize count, const gint64 *records, gboolean are_members,
                           GError **error) {
  if (!check_given(subset, error) || (count > 0 && !check_given(records, error)))
    return FALSE;
  for (gsize i = 0; i < count; i++) {
    if ((guint64)records[i] >= subset->records)
      return fail(error, RIFFLE_ERROR_USAGE,
                  "there is no record %" G_GINT64_FORMAT ": the gallery has %s, numbered from 0", records[i],
                  count_text(subset->records).text);
  }
  for (gsize i = 0; i < count; i++) {
    guint64 *word = &subset->words[records[i] / 64], bit = (guint64)1 << records[i] % 64;
    *word = are_members ? *word | bit : *word & ~bit;
  }
  return TRUE;
}

void subset_narrow(RiffleSubset *subset, const RiffleSubset *other, gboolean keeps_others) {
  g_assert(subset->records <= other->records);
  for (gsize i = 0; i < count_words(subset->records); i++)
    subset->words[i] &= keeps_others ? other->words[i] : ~other->words[i];
}

/* The bits of up to 64 records from `first`, with zeros for those from `end`. */
static guint64 word_from(const RiffleSubset *subset, guint64 first, guint64 end) {
  guint64 word = G_MAXUINT64;
  if (subset)
    word = subset->words[first / 64] >> first % 64 | subset->words[first / 64 + 1] << 1 << (63 - first % 64);
  return end - first < 64 ? word & (((guint64)1 << (end - first)) - 1) : word;
}

guint64 subset_find_next(const RiffleSubset *subset, guint64 first, guint64 end) {
  for (; first < end; first += 64) {
    guint64 word = word_from(subset, first, end);
    if (word)
      return first + (guint64)__builtin_ctzll(word);
  }
  return end;
}

guint64 subset_count(const RiffleSubset *subset, guint64 first, guint64 end) {
  if (!subset)
    return end - MIN(first, end);
  guint64 count = 0;
  for (; first < end; first += 64)
    count += (guint64)__builtin_popcountll(word_from(subset, first, end));
  return count;
}

void subset_copy_bits(const RiffleSubset *subset, guint64 first, guint64 end, guint64 *into) {
  for (; first < end; first += 64)
    *into++ = word_from(subset, first, end);
}
