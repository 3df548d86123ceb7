/* Updates that replace whole records with those of another gallery. */
#include "api/values.h"
#include "engine/matcher.h"
#include "support/error.h"
#include "support/units.h"

static gboolean check_rows(const guint64 *rows, gsize count, const RiffleGallery *records, guint64 placed,
                           GError **error) {
  if (count != riffle_gallery_get_records(records))
    return fail(error, RIFFLE_ERROR_USAGE, "%s rows are named, but %s holds %s records; they must be as many",
                count_text(count).text, gallery_get_name(records),
                count_text(riffle_gallery_get_records(records)).text);
  for (gsize i = 0; i < count; i++)
    if (rows[i] >= placed)
      return fail(error, RIFFLE_ERROR_USAGE, "there is no row %s to replace; the gallery has %s, counted from 0",
                  count_text(rows[i]).text, count_text(placed).text);
  return TRUE;
}

/* Every record is read before any is replaced, so one that is refused leaves the gallery as it was. */
static gboolean replace(RiffleMatcher *matcher, gsize count, const guint64 *rows, RiffleGallery *given,
                        GError **error) {
  const RiffleGallery *gallery = matcher_get_gallery(matcher);
  Shape shape = gallery_get_shape(gallery);
  g_autoptr(RiffleGallery) paired = gallery_new_paired(given, gallery, NULL, error);
  g_autoptr(RiffleGallery) records = paired ? gallery_new_converted(paired, shape.type, error) : NULL;
  if (!records || !check_rows(rows, count, records, matcher_get_placement(matcher)->records, error))
    return FALSE;
  if (count == 0)
    return TRUE;

  g_autofree guint8 *bytes = g_try_malloc_n(count, shape.record_bytes);
  g_autofree guint64 *offsets = g_try_new(guint64, count), *lengths = g_try_new(guint64, count);
  if (!bytes || !offsets || !lengths)
    return fail(error, RIFFLE_ERROR_MEMORY, "there is no host memory for %s new records; replace fewer at a time",
                count_text(count).text);
  if (!gallery_read(records, 0, count, bytes, error))
    return FALSE;
  for (gsize i = 0; i < count; i++) {
    offsets[i] = rows[i] * shape.record_bytes;
    lengths[i] = shape.record_bytes;
  }
  UpdateRanges ranges = {.count = count, .offsets = offsets, .lengths = lengths, .bytes = bytes};
  return matcher_update_ranges(matcher, &ranges, error);
}

gboolean riffle_matcher_replace(RiffleMatcher *matcher, gsize count, const guint64 *rows, RiffleGallery *records,
                                GError **error) {
  if (count > 0 && !check_given(rows, error))
    return FALSE;
  if (!check_given(matcher, error) || !check_given(records, error) || !matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  gboolean replaced = matcher_check_placed(matcher, error) && replace(matcher, count, rows, records, error);
  matcher_leave(matcher);
  return replaced;
}
