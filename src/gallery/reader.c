#include "gallery/reader.h"

#include "io/byte-buffer.h"
#include "support/units.h"

#include <string.h>

const char *reading_get_prefix(const Reading *reading) {
  return reading->partner ? "--probe-" : "--";
}

void reading_warn(Reading *reading, const char *format, ...) {
  if (!reading->warnings)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = g_strdup_printf("%s: %s", source_get_name(reading->source), message);
  g_ptr_array_add(reading->warnings, g_utf8_make_valid(line, -1));
}

gboolean reading_fetch(Reading *reading, guint64 offset, gsize length, void *into, GError **error) {
  return source_reach(reading->source, offset + length, reading->cancellable, error) &&
         source_read(reading->source, offset, length, into, error);
}

gssize reading_fetch_start(Reading *reading, char start[START_BYTES + 1], GError **error) {
  memset(start, 0, START_BYTES + 1);
  if (!source_reach(reading->source, START_BYTES, reading->cancellable, error))
    return -1;
  gsize length = MIN(source_get_size(reading->source), START_BYTES);
  return source_read(reading->source, 0, length, start, error) ? (gssize)length : -1;
}

gboolean reading_reach_claim(Reading *reading, guint64 end, GError **error) {
  Source *source = reading->source;
  return (source_get_held_bytes(source) == 0 || byte_buffer_check_size(end, source_get_name(source), error)) &&
         source_reach(source, end, reading->cancellable, error);
}

/* One byte past the rows, which shows whether more follows and makes gzip check its sum. */
static guint64 end_to_reach(const Layout *layout, guint64 rows) {
  guint64 end = 0;
  if (!g_uint64_checked_mul(&end, rows, layout_get_stride(layout)) ||
      !g_uint64_checked_add(&end, end, layout->offset + 1))
    return G_MAXUINT64;
  return end;
}

static gboolean refuse_cropped(const Layout *layout, guint64 present, GError **error) {
  g_autofree char *advice = present > 0 && !layout->column_length
                                ? g_strdup_printf(", or use those with --limit %" G_GUINT64_FORMAT, present)
                                : g_strdup("");
  if (layout->records == RECORDS_TO_THE_END)
    return refuse(
        layout->source, error,
        "is cut off, or its rows are not %s bytes each: it ends within a row, after %s whole ones. Check it%s",
        count_text(layout_get_stride(layout)).text, count_text(present).text, advice);
  return refuse(layout->source, error,
                "is cut off: its header claims %s records, but it holds %s. Fetch or write it again%s",
                count_text(layout->records).text, count_text(present).text, advice);
}

static gboolean count_records(Reading *reading, GalleryFile *file, GError **error) {
  Layout *layout = &file->layout;
  guint64 wanted = MIN(layout->records, reading->limit);
  guint64 needed = layout->column_length ? layout->column_length : wanted;
  guint64 end = end_to_reach(layout, needed);
  if (layout->records == RECORDS_TO_THE_END ? !source_reach(layout->source, end, reading->cancellable, error)
                                            : !reading_reach_claim(reading, end, error))
    return FALSE;
  guint64 size = source_get_size(layout->source), stride = MAX(layout_get_stride(layout), 1);
  if (size < layout->offset)
    return refuse(layout->source, error, "is cut off: it has %s bytes, but its rows start at byte %s",
                  count_text(size).text, count_text(layout->offset).text);
  guint64 present = (size - layout->offset) / stride;
  gboolean ends_cleanly = layout->records == RECORDS_TO_THE_END && (size - layout->offset) % stride == 0;
  if (present < needed && !ends_cleanly)
    return refuse_cropped(layout, present, error);
  guint64 whole = layout->records;
  /* A stream has been unpacked no further than the limit needs. */
  if (ends_cleanly && (size < end || source_get_held_bytes(layout->source) == 0))
    whole = present;
  layout->records = MIN(wanted, present);
  file->left_out = whole == RECORDS_TO_THE_END ? RECORDS_UNKNOWN : whole - layout->records;
  return TRUE;
}

gboolean reading_interpret(Reading *reading, GalleryFile *file, gboolean as_bits, GError **error) {
  gboolean may_be_bits = file->spelling == SPELLING_VALUES && reading->content != CONTENT_VECTORS;
  if ((may_be_bits && !gallery_file_sample(file, error)) || !gallery_file_apply(file, as_bits, 0, error))
    return FALSE;
  file->prefers_bits = file->layout.shape.type == ELEMENT_BITS;
  file->default_metric = file->prefers_bits ? "hamming" : "l2";
  return TRUE;
}

gboolean reading_settle(Reading *reading, GalleryFile *file, gboolean as_bits, GError **error) {
  file->layout.source = source_ref(reading->source);
  /* A width above the limit is refused before it is used to count rows. */
  if (!file->flat_length && !gallery_file_apply(file, as_bits, 0, error))
    return FALSE;
  return count_records(reading, file, error) && reading_interpret(reading, file, as_bits, error);
}

gboolean reading_has_surplus(const Reading *reading, const GalleryFile *file) {
  const Layout *layout = &file->layout;
  return layout->records < reading->limit && source_get_size(reading->source) >= end_to_reach(layout, layout->records);
}

void reading_warn_of_title(Reading *reading, guint64 last_line) {
  reading_warn(reading, "the text up to line %" G_GUINT64_FORMAT " is skipped as a title", last_line);
}
