/* Tells a hash list from a number table, where neither the name nor the options do. */
#include "gallery/text/cell.h"
#include "gallery/text/sheet.h"

/* More than these beside a hash are more than its quality, size or time. */
#define MOST_FRACTIONS_BESIDE_HASH 1
#define MOST_BITS_BESIDE_HASH 2
#define MOST_NUMBERS_BESIDE_HASH 7
/* A lone column of whole numbers could be hashes if all have one width of at least this, or any is as long as the next.
 */
#define LEAST_EVEN_DIGITS 8
#define LEAST_UNEVEN_DIGITS 10

/* The columns that are not labels. */
typedef struct {
  guint numbers, fractions, bits;
  guint hash, short_hex, digits; /* the first column of each kind, or NO_COLUMN */
} Census;

/* Whether whole numbers could be hex that happens to have no letters, or hashes in decimal. */
static gboolean could_be_hashes(const Sheet *sheet, guint column, gboolean is_alone) {
  const Column *counts = &sheet->columns[column];
  gboolean has_one_width = counts->hex == counts->filled && counts->least_digits == counts->most_digits;
  if (counts->integers < counts->filled)
    return FALSE;
  if (counts->most_digits >= HASH_DIGITS ||
      (counts->most_digits > 1 && cell_is_hash_name(sheet_get_name(sheet, column))))
    return TRUE;
  if (sheet->reading->content == CONTENT_BITS)
    return is_alone && (counts->most_digits > 3 || counts->hex == 0);
  return is_alone && counts->most_digits >= (has_one_width ? LEAST_EVEN_DIGITS : LEAST_UNEVEN_DIGITS);
}

static gboolean holds_bit_strings(const Sheet *sheet, const Column *counts) {
  return counts->bit_strings == counts->filled && counts->least_digits == counts->most_digits &&
         counts->most_digits >= (sheet->reading->content == CONTENT_BITS ? 3 : LEAST_EVEN_DIGITS);
}

static Census take_census(const Sheet *sheet) {
  Census census = {.hash = NO_COLUMN, .short_hex = NO_COLUMN, .digits = NO_COLUMN};
  for (guint column = sheet->width; column-- > 0;) {
    const Column *counts = &sheet->columns[column];
    if (sheet_is_label(sheet, column))
      continue;
    if (column_holds_hex(counts) || holds_bit_strings(sheet, counts)) {
      gboolean is_sure =
          counts->hashes > 0 || counts->most_digits >= HASH_DIGITS || cell_is_hash_name(sheet_get_name(sheet, column));
      if (is_sure)
        census.hash = column;
      else
        census.short_hex = column;
    } else if (column_holds_numbers(counts) && counts->numbers > 0) {
      census.numbers++;
      census.bits += counts->bits == counts->filled;
      census.fractions += counts->wholes + counts->truths < counts->numbers;
    }
  }
  for (guint column = sheet->width; column-- > 0;)
    if (!sheet_is_label(sheet, column) && column_holds_numbers(&sheet->columns[column]) &&
        could_be_hashes(sheet, column, census.numbers == 1))
      census.digits = column;
  return census;
}

/* Whether the numbers beside some hex could be the records, and the hex their ids. */
static gboolean could_be_vectors(const Sheet *sheet, const Census *census) {
  if (census->hash != NO_COLUMN && cell_rank_as_id_name(sheet_get_name(sheet, census->hash)) == ID_NAME_VAGUE &&
      sheet->reading->content != CONTENT_BITS)
    return census->numbers > 0;
  gboolean are_many = census->numbers > MOST_NUMBERS_BESIDE_HASH || census->bits > MOST_BITS_BESIDE_HASH;
  if (sheet->reading->content == CONTENT_BITS)
    return are_many && census->fractions == 0;
  return are_many || census->fractions > MOST_FRACTIONS_BESIDE_HASH;
}

static gboolean has_partner_digits(const Sheet *sheet, guint column) {
  const Part *partner = sheet->reading->partner;
  const Column *counts = &sheet->columns[column];
  return partner && partner->layout.hex_digits == counts->most_digits && counts->least_digits == counts->most_digits;
}

static gboolean ask_for_format(const Sheet *sheet, guint column, guint numbers, GError **error) {
  const char *prefix = reading_get_prefix(sheet->reading);
  return ask(sheet->reading->source, error,
             "has both hashes, in %s, and %u columns of numbers; choose with %sformat hashes or %sformat table",
             sheet_describe(sheet, column).text, numbers, prefix, prefix);
}

gboolean text_read(Reading *reading, Part *part, GError **error) {
  g_auto(Sheet) sheet = {0};
  guint named = NO_COLUMN;
  if (!sheet_open(&sheet, reading, error))
    return FALSE;
  if (sheet.width == 0)
    return (reading->content == CONTENT_VECTORS ? sheet_read_table : sheet_read_hashes)(&sheet, part, error);
  Census census = take_census(&sheet);
  const char *prefix = reading_get_prefix(reading);
  gboolean has_vectors = could_be_vectors(&sheet, &census);
  if (reading->content == CONTENT_VECTORS && census.numbers > 0)
    return sheet_read_table(&sheet, part, error);
  if (!sheet_find_column(&sheet, "column", reading->options->column, &named, error))
    return FALSE;
  if (named != NO_COLUMN && column_holds_hex(&sheet.columns[named]))
    return sheet_read_hashes(&sheet, part, error);
  guint hex = MIN(census.hash, census.short_hex);
  if (census.numbers + 1 == sheet.width && hex == 0 && sheet_names_form_series(&sheet, 1) &&
      !cell_is_hash_name(sheet_get_name(&sheet, 0)))
    return sheet_read_table(&sheet, part, error);
  if (census.hash != NO_COLUMN)
    return has_vectors ? ask_for_format(&sheet, census.hash, census.numbers, error)
                       : sheet_read_hashes(&sheet, part, error);
  if (census.digits != NO_COLUMN && has_partner_digits(&sheet, census.digits))
    return sheet_read_hashes(&sheet, part, error);
  if (named != NO_COLUMN || (census.digits != NO_COLUMN && !has_vectors && census.short_hex == NO_COLUMN))
    return ask(reading->source, error,
               "%s holds decimal numbers; give %sformat hashes if they are hex, %sformat hash64 if they are hashes in "
               "decimal, or %sformat table",
               sheet_describe(&sheet, named != NO_COLUMN ? named : census.digits).text, prefix, prefix, prefix);
  if (census.numbers == 0 && (census.short_hex != NO_COLUMN || row_has_hash(sheet.sample->pdata[0])))
    return sheet_read_hashes(&sheet, part, error);
  if (census.short_hex == NO_COLUMN)
    return sheet_read_table(&sheet, part, error);

  /* Short hex beside numbers is a hash and its number, or an id and its vector. */
  gboolean is_name = sheet.columns[census.short_hex].most_digits <= NAME_HEX_DIGITS;
  gboolean is_numbered_list = census.numbers == 1 && census.fractions == 0;
  if (is_numbered_list && (!is_name || census.short_hex > 0 || reading->content == CONTENT_BITS))
    return sheet_read_hashes(&sheet, part, error);
  if (is_name || (has_vectors && census.short_hex == 0))
    return sheet_read_table(&sheet, part, error);
  if (reading->content == CONTENT_BITS && !has_vectors && census.bits < census.numbers)
    return sheet_read_hashes(&sheet, part, error);
  return ask_for_format(&sheet, census.short_hex, census.numbers, error);
}
