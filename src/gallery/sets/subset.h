/* Some of a gallery's records, as a bit for each. Wherever a subset is only read, NULL stands for all records. */
#pragma once

#include "riffle.h"

struct RiffleSubset {
  guint64 records;
  guint64 *words; /* record r is bit r % 64 of word r / 64; the bits past the last record are clear */
};

static inline gboolean subset_has(const RiffleSubset *subset, guint64 record) {
  return !subset || (subset->words[record / 64] >> record % 64 & 1);
}

RiffleSubset *subset_copy(const RiffleSubset *subset, guint64 records, GError **error);
/* Takes out the records that `other` has or, with `keeps_others`, those that it lacks. */
void subset_narrow(RiffleSubset *subset, const RiffleSubset *other, gboolean keeps_others);

/* These three look at the records from `first` up to `end`. The first returns `end` where it finds no member. */
guint64 subset_find_next(const RiffleSubset *subset, guint64 first, guint64 end);
guint64 subset_count(const RiffleSubset *subset, guint64 first, guint64 end);
/* Fills whole words, with the bit of `first` as the lowest. */
void subset_copy_bits(const RiffleSubset *subset, guint64 first, guint64 end, guint64 *into);

/* The file of --only or --except. It may name records that a limit has left out of the gallery. */
RiffleSubset *subset_open(const char *path, const RiffleGallery *gallery, GCancellable *cancellable, GError **error);
