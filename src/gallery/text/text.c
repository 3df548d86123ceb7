/* Tells a hash list from a number table, where neither the name nor the options do. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"

/* More than these beside a hash are more than its quality, size or time. */
#define MAX_FRACTIONS_BESIDE_HASH 1
#define MAX_BITS_BESIDE_HASH 2
/* A lone column of whole numbers could be hashes if all have one width of at least this, or any is as long as the next.
 */
#define MIN_EVEN_DIGITS 8
#define MIN_UNEVEN_DIGITS 10

/* The columns that are not labels. */
typedef struct {
  guint numbers, fractions, bits;
  guint hash, short_hex, digits; /* the first column of each kind, or NO_COLUMN */
} Census;

/* Whether whole numbers could be hex that happens to have no letters, or hashes in decimal. */
static gboolean could_be_hashes(const DelimitedText *delimited, guint column, gboolean is_alone) {
  const Column *counts = &delimited->columns[column];
  gboolean has_one_width = counts->hex == counts->filled && counts->least_digits == counts->most_digits;
  if (counts->integers < counts->filled)
    return FALSE;
  if (counts->most_digits >= HASH_DIGITS ||
      (counts->most_digits > 1 && cell_is_hash_name(delimited_get_name(delimited, column))))
    return TRUE;
  if (delimited->reading->content == CONTENT_BITS)
    return is_alone && (counts->most_digits > 3 || counts->hex == 0);
  return is_alone && counts->most_digits >= (has_one_width ? MIN_EVEN_DIGITS : MIN_UNEVEN_DIGITS);
}

static gboolean holds_bit_strings(const DelimitedText *delimited, const Column *counts) {
  return counts->bit_strings == counts->filled && counts->least_digits == counts->most_digits &&
         counts->most_digits >= (delimited->reading->content == CONTENT_BITS ? 3 : MIN_EVEN_DIGITS);
}

static Census take_census(const DelimitedText *delimited) {
  Census census = {.hash = NO_COLUMN, .short_hex = NO_COLUMN, .digits = NO_COLUMN};
  for (guint column = delimited->width; column-- > 0;) {
    const Column *counts = &delimited->columns[column];
    if (delimited_is_label(delimited, column))
      continue;
    if (column_holds_hex(counts) || holds_bit_strings(delimited, counts)) {
      gboolean is_sure = counts->hashes > 0 || counts->most_digits >= HASH_DIGITS ||
                         cell_is_hash_name(delimited_get_name(delimited, column));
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
  for (guint column = delimited->width; column-- > 0;)
    if (!delimited_is_label(delimited, column) && column_holds_numbers(&delimited->columns[column]) &&
        could_be_hashes(delimited, column, census.numbers == 1))
      census.digits = column;
  return census;
}

/* Whether the numbers beside some hex could be the records, and the hex their ids. */
static gboolean could_be_vectors(const DelimitedText *delimited, const Census *census) {
  if (census->hash != NO_COLUMN && cell_rank_as_id_name(delimited_get_name(delimited, census->hash)) == ID_NAME_VAGUE &&
      delimited->reading->content != CONTENT_BITS)
    return census->numbers > 0;
  gboolean are_many = census->numbers > MAX_NUMBERS_BESIDE_HASH || census->bits > MAX_BITS_BESIDE_HASH;
  if (delimited->reading->content == CONTENT_BITS)
    return are_many && census->fractions == 0;
  return are_many || census->fractions > MAX_FRACTIONS_BESIDE_HASH;
}

static gboolean has_partner_digits(const DelimitedText *delimited, guint column) {
  const GalleryFile *partner = delimited->reading->partner;
  const Column *counts = &delimited->columns[column];
  return partner && partner->layout.hex_digits == counts->most_digits && counts->least_digits == counts->most_digits;
}

static gboolean ask_for_format(const DelimitedText *delimited, guint column, guint numbers, GError **error) {
  const char *prefix = reading_get_prefix(delimited->reading);
  return ask(delimited->reading->source, error,
             "has both hashes, in %s, and %u columns of numbers; choose with %sformat hashes or %sformat table",
             delimited_describe(delimited, column).text, numbers, prefix, prefix);
}

gboolean text_read(Reading *reading, GalleryFile *file, GError **error) {
  g_auto(DelimitedText) delimited = {0};
  guint named = NO_COLUMN;
  gboolean has_lists = FALSE;
  if (!delimited_open_or_read_lists(&delimited, reading, file, &has_lists, error))
    return FALSE;
  if (has_lists)
    return TRUE;
  if (delimited.width == 0)
    return (reading->content == CONTENT_VECTORS ? delimited_read_table : delimited_read_hashes)(&delimited, file,
                                                                                                error);
  Census census = take_census(&delimited);
  const char *prefix = reading_get_prefix(reading);
  gboolean has_vectors = could_be_vectors(&delimited, &census);
  if (reading->content == CONTENT_VECTORS && census.numbers > 0)
    return delimited_read_table(&delimited, file, error);
  if (!delimited_find_column(&delimited, "column", reading->options->column, &named, error))
    return FALSE;
  if (named != NO_COLUMN && column_holds_hex(&delimited.columns[named]))
    return delimited_read_hashes(&delimited, file, error);
  guint hex = MIN(census.hash, census.short_hex);
  if (census.numbers + 1 == delimited.width && hex == 0 && delimited_names_form_series(&delimited, 1) &&
      !cell_is_hash_name(delimited_get_name(&delimited, 0)))
    return delimited_read_table(&delimited, file, error);
  if (census.hash != NO_COLUMN)
    return has_vectors ? ask_for_format(&delimited, census.hash, census.numbers, error)
                       : delimited_read_hashes(&delimited, file, error);
  if (census.digits != NO_COLUMN && has_partner_digits(&delimited, census.digits))
    return delimited_read_hashes(&delimited, file, error);
  if (named != NO_COLUMN || (census.digits != NO_COLUMN && !has_vectors && census.short_hex == NO_COLUMN))
    return ask(reading->source, error,
               "%s holds decimal numbers; give %sformat hashes if they are hex, %sformat hash64 if they are hashes in "
               "decimal, or %sformat table",
               delimited_describe(&delimited, named != NO_COLUMN ? named : census.digits).text, prefix, prefix, prefix);
  if (census.numbers == 0 && (census.short_hex != NO_COLUMN || row_has_hash(delimited.sample->pdata[0])))
    return delimited_read_hashes(&delimited, file, error);
  if (census.short_hex == NO_COLUMN)
    return delimited_read_table(&delimited, file, error);

  /* Short hex beside numbers is a hash and its number, or an id and its vector. */
  gboolean is_name = delimited.columns[census.short_hex].most_digits <= NAME_HEX_DIGITS;
  gboolean is_numbered_list = census.numbers == 1 && census.fractions == 0;
  if (is_numbered_list && (!is_name || census.short_hex > 0 || reading->content == CONTENT_BITS))
    return delimited_read_hashes(&delimited, file, error);
  if (is_name || (has_vectors && census.short_hex == 0))
    return delimited_read_table(&delimited, file, error);
  if (reading->content == CONTENT_BITS && !has_vectors && census.bits < census.numbers)
    return delimited_read_hashes(&delimited, file, error);
  return ask_for_format(&delimited, census.short_hex, census.numbers, error);
}
