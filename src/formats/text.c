/* Tells a hash list from a number table, where neither the name nor the options do. */
#include "formats/cell.h"
#include "formats/sheet.h"
#include "support/error.h"

/* More numbers than this beside a hash are more than its quality, size or time. */
#define MOST_FRACTIONS_BESIDE_HASH 1
#define MOST_NUMBERS_BESIDE_HASH 7
#define MOST_HEX_IN_A_NAME 4

typedef struct {
  guint numbers, fractions;
  guint hashes, short_hex, long_integers; /* the first column of each kind */
} Census;

static gboolean is_ids(const Sheet *sheet, guint column) {
  const char *given = sheet->reading->options->id_column, *name = sheet_get_name(sheet, column);
  if (sheet->width == 1)
    return FALSE;
  if (given)
    return g_ascii_strtoull(given, NULL, 10) == column + 1 || g_ascii_strcasecmp(given, name) == 0;
  return sheet->header && (column == 0 || *name) && cell_rank_as_id_name(name) > 0;
}

/* Without letters, a cell such as "07" is more likely a number, unless the metric says otherwise. */
static gboolean holds_short_hex(const Sheet *sheet, const Column *counts) {
  const ReadOptions *options = sheet->reading->options;
  return column_holds_hex(counts) && ((counts->filled - counts->integers) * 3 >= counts->filled ||
                                      options->content == CONTENT_BITS || options->column);
}

static Census take_census(const Sheet *sheet) {
  Census census = {0, 0, NO_COLUMN, NO_COLUMN, NO_COLUMN};
  for (guint column = sheet->width; column-- > 0;) {
    const Column *counts = &sheet->columns[column];
    if (is_ids(sheet, column))
      continue;
    if (column_holds_hashes(counts)) {
      census.hashes = column;
    } else if (holds_short_hex(sheet, counts)) {
      census.short_hex = column;
    } else if (column_holds_long_integers(counts)) {
      census.long_integers = column;
    } else if (column_holds_numbers(counts) && counts->numbers > 0) {
      census.numbers++;
      census.fractions += counts->integers < counts->numbers;
    }
  }
  return census;
}

gboolean text_read(Reading *reading, Part *part, GError **error) {
  g_auto(Sheet) sheet = {0};
  if (!sheet_open(&sheet, reading, error))
    return FALSE;
  const ReadOptions *options = reading->options;
  const char *name = source_get_name(reading->source);
  Census census = take_census(&sheet);
  gboolean wants_bits = options->content == CONTENT_BITS || options->column;
  gboolean has_vectors = census.fractions > MOST_FRACTIONS_BESIDE_HASH || census.numbers > MOST_NUMBERS_BESIDE_HASH;
  gboolean is_numbered_list = census.numbers == 1 && census.fractions == 0 && census.short_hex != NO_COLUMN &&
                              (census.short_hex > 0 || sheet.columns[0].hex_digits > MOST_HEX_IN_A_NAME);

  if (options->content == CONTENT_VECTORS && (census.numbers > 0 || sheet.width == 0) &&
      census.long_integers == NO_COLUMN)
    return sheet_read_table(&sheet, part, error);
  if (census.hashes != NO_COLUMN && has_vectors && !wants_bits)
    return fail(error, RIFFLE_ERROR_USAGE,
                "%s: has both hashes, in %s, and %u columns of numbers; choose with --format hashes or --format table",
                name, sheet_describe(&sheet, census.hashes).text, census.numbers);
  if (census.hashes != NO_COLUMN || sheet.width == 0)
    return sheet_read_hashes(&sheet, part, error);
  if (census.long_integers != NO_COLUMN)
    return fail(error, RIFFLE_ERROR_USAGE,
                "%s: %s holds long decimal numbers; give --format hash64 if they are 64-bit hashes, --format hashes if "
                "they are hex, or --format table",
                name, sheet_describe(&sheet, census.long_integers).text);
  if (census.short_hex != NO_COLUMN && (wants_bits ? !has_vectors : census.numbers == 0 || is_numbered_list))
    return sheet_read_hashes(&sheet, part, error);
  if (options->column)
    return fail(error, RIFFLE_ERROR_USAGE,
                "%s: --column picks a hash, but no column looks like one; give --format hashes, hash64 or table", name);
  return sheet_read_table(&sheet, part, error);
}
