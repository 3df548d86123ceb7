/* Rows alone, as the options describe them. */
#include "formats/reader.h"
#include "support/error.h"
#include "support/units.h"

gboolean raw_read(Reading *reading, Part *part, GError **error) {
  const ReadOptions *options = reading->options;
  const char *name = source_get_name(reading->source);
  ElementType type = options->type ? element_get_type(options->type) : ELEMENT_BITS;
  Stored stored = stored_of(type);
  if (options->record_bytes == 0)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: a raw file needs --record-bytes, and --type unless it holds bits",
                name);
  if (!options->type && options->content == CONTENT_VECTORS)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: a raw file of vectors needs --type: uint8, int8, float16 or float32",
                name);
  if (options->record_bytes % stored.bytes != 0)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: --record-bytes %s is not a whole number of %s values, of %d bytes each",
                name, count_text(options->record_bytes).text, element_get(type)->choice.name, stored.bytes);
  part->layout = (Layout){.offset = MIN(options->skip_bytes, G_MAXINT64),
                          .records = RECORDS_TO_THE_END,
                          .stored = stored,
                          .values = options->record_bytes / stored.bytes};
  return reading_settle(reading, part, type == ELEMENT_BITS || options->content == CONTENT_BITS, error);
}
