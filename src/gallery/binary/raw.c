/* Rows alone, as the options describe them. */
#include "gallery/reader.h"
#include "support/units.h"

gboolean raw_read(Reading *reading, GalleryFile *file, GError **error) {
  const ReadOptions *options = reading->options;
  const Source *source = reading->source;
  const char *prefix = reading_get_prefix(reading);
  TypeKind kind = reading->type ? reading->type->kind : TYPE_BITS;
  if (options->record_bytes == 0)
    return ask(source, error, "a raw file needs %srecord-bytes, and %stype unless it holds bits", prefix, prefix);
  if (!reading->type && reading->content == CONTENT_VECTORS)
    return ask(source, error, "a raw file of vectors needs %stype: uint8, int8, float16, float32 or float64", prefix);
  if (kind == TYPE_WORDS)
    return ask(source, error, "a raw file has no size of word; give %stype bits, or save it as .npy", prefix);

  ElementType element = kind == TYPE_NUMBERS ? reading->type->element : ELEMENT_BITS;
  Stored stored = stored_of(element);
  if (kind == TYPE_OFFSET_BITS)
    stored.kind = 'i';
  if (options->record_bytes % stored.bytes != 0)
    return ask(source, error, "%srecord-bytes %s is not a whole number of %s values, of %d bytes each", prefix,
               count_text(options->record_bytes).text, element_get(element)->choice.name, stored.bytes);
  file->spelling = kind == TYPE_BITS || kind == TYPE_OFFSET_BITS ? SPELLING_BYTES : SPELLING_VALUES;
  file->layout = (Layout){.offset = MIN(options->skip_bytes, G_MAXINT64),
                          .records = RECORDS_TO_THE_END,
                          .stored = stored,
                          .values = options->record_bytes / stored.bytes,
                          .use = USE_AS_PACKED};
  return reading_settle(reading, file, reading->content == CONTENT_BITS, error);
}
