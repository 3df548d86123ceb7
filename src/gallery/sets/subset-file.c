/* The files of --only and --except: a list of records, or a flag for each record. */
#include "gallery/sets/subset.h"

#include "gallery/gallery.h"
#include "gallery/text/row-numbers.h"
#include "support/error.h"
#include "support/units.h"

#define NUMBERS_AT_ONCE 4096

/* Only the file's end shows which of the two it is, so it is read both ways. */
typedef struct {
  RiffleSubset *listed, *flagged;
  guint64 count, highest;
} Readings;

static void readings_clear(Readings *readings) {
  riffle_subset_unref(readings->listed);
  riffle_subset_unref(readings->flagged);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Readings, readings_clear)

static void add_if_known(RiffleSubset *subset, guint64 record) {
  if (record < subset->records)
    subset->words[record / 64] |= (guint64)1 << record % 64;
}

static gboolean read_both_ways(RowNumbers *numbers, Readings *readings, GError **error) {
  guint64 values[NUMBERS_AT_ONCE];
  for (gssize count = NUMBERS_AT_ONCE; count == NUMBERS_AT_ONCE;) {
    count = row_numbers_read(numbers, values, NUMBERS_AT_ONCE, error);
    if (count < 0)
      return FALSE;
    for (gssize i = 0; i < count; i++, readings->count++) {
      readings->highest = MAX(readings->highest, values[i]);
      add_if_known(readings->listed, values[i]);
      if (values[i] == 1)
        add_if_known(readings->flagged, readings->count);
    }
  }
  return TRUE;
}

RiffleSubset *subset_open(const char *path, const RiffleGallery *gallery, GCancellable *cancellable, GError **error) {
  guint64 records = riffle_gallery_get_records(gallery), unlimited = gallery_count_unlimited(gallery);
  RowList list = {.rows = MIN(unlimited, G_MAXINT64), .noun = "entry", .takes_flags = TRUE};
  g_autoptr(RowNumbers) numbers = row_numbers_open(path, list, cancellable, error);
  g_auto(Readings) readings = {.listed = numbers ? riffle_subset_new(records, FALSE, error) : NULL};
  readings.flagged = readings.listed ? riffle_subset_new(records, FALSE, error) : NULL;
  if (!readings.flagged || !read_both_ways(numbers, &readings, error))
    return NULL;
  /* No one lists the records 0 and 1 again and again, but np.savetxt and astype(int) write flags so. */
  gboolean has_flags = row_numbers_are_flags(numbers) || (readings.count > 2 && readings.highest <= 1);
  if (!has_flags)
    return g_steal_pointer(&readings.listed);
  if (gallery_suits_list_length(gallery, readings.count))
    return g_steal_pointer(&readings.flagged);
  error_set(error, RIFFLE_ERROR_INPUT,
            "%s: has %s flags for %s records; give a flag for each, with no header, or a list of rows",
            row_numbers_get_name(numbers), count_text(readings.count).text,
            count_text(readings.count > unlimited ? unlimited : records).text);
  return NULL;
}
