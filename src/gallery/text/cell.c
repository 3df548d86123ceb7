#include "gallery/text/cell.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_EXPONENT_FORM_DIGITS 5
#define MAX_NUMBER_BYTES 128
/* Spreadsheets and "%g" round a long number to this many. R writes fewer, and only where that is exact. */
#define ROUNDED_DECIMALS 5

typedef guint8 Digits __attribute__((vector_size(16)));
typedef guint16 DigitPairs __attribute__((vector_size(16)));
typedef guint8 Bytes __attribute__((vector_size(8)));

gsize hex_count_digits(const char *text, gsize length) {
  gsize count = 0;
  while (count < length && g_ascii_isxdigit(text[count]))
    count++;
  return count;
}

/* Sixteen digits at a time, since this is most of the work of loading fingerprints. Clears `valid` for any other byte.
 */
static Bytes decode_digits(Digits text, Digits *valid) {
  Digits is_letter = (Digits)((text | 0x20) - 'a' < 6);
  *valid &= is_letter | (Digits)(text - '0' < 10);
  DigitPairs pairs = (DigitPairs)((text & 0x0f) + (is_letter & 9));
  return __builtin_convertvector(pairs << 4 | pairs >> 8, Bytes);
}

gboolean hex_decode(const char *digits, gsize length, guint8 *into) {
  Digits text = {0}, valid = ~text;
  gsize head = length % sizeof text;
  if (head > 0) {
    text += '0';
    memcpy((char *)&text + sizeof text - head, digits, head);
    Bytes bytes = decode_digits(text, &valid);
    into = mempcpy(into, (char *)&bytes + (sizeof text - head) / 2, (head + 1) / 2);
  }
  for (gsize at = head; at < length; at += sizeof text) {
    memcpy(&text, digits + at, sizeof text);
    Bytes bytes = decode_digits(text, &valid);
    into = mempcpy(into, &bytes, sizeof bytes);
  }
  return !memchr(&valid, 0, sizeof valid);
}

static const char *skip_prefix(const char *text, const char *prefix) {
  return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

const char *cell_skip_hash_prefix(const char *cell) {
  return skip_prefix(skip_prefix(skip_prefix(cell, "hash="), "0x"), "\\x");
}

gsize cell_count_hex(const char *cell) {
  const char *digits = cell_skip_hash_prefix(cell);
  gsize length = strlen(digits);
  return hex_count_digits(digits, length) == length ? length : 0;
}

gboolean cell_is_only_hex(const char *cell) {
  gsize digits = cell_count_hex(cell);
  if (digits < 2)
    return FALSE;
  if (cell_count_integer(cell) > 0)
    return digits > MAX_DECIMAL_DIGITS || (digits >= HASH_DIGITS && *cell == '0');
  /* No program mixes cases in hex, but names and SMILES do. */
  if (cell_skip_hash_prefix(cell) == cell && digits < HASH_DIGITS && strpbrk(cell, "abcdef") && strpbrk(cell, "ABCDEF"))
    return FALSE;
  /* "1e5" is a number, but no program writes one as "123e45". */
  return digits > MAX_EXPONENT_FORM_DIGITS || !cell_parse_number(cell, NULL);
}

gboolean cell_is_hash(const char *cell) {
  return cell_is_only_hex(cell) && (cell_skip_hash_prefix(cell) != cell || strlen(cell) >= HASH_DIGITS);
}

gboolean cell_resembles_hash(const char *cell, gsize length, gsize digits) {
  gsize found = 0;
  for (gsize i = 0; i < length; i++)
    found += g_ascii_isxdigit(cell[i]);
  return found * 4 >= MIN(digits, HASH_DIGITS) * 3 && found * 5 >= length * 4;
}

gboolean cell_is_truth(const char *cell) {
  return g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "false") == 0;
}

gboolean cell_parse_number(const char *cell, double *value) {
  char copy[MAX_NUMBER_BYTES], *end = NULL;
  const char *mark = strpbrk(cell, ",xX");
  if (mark) {
    if (*mark != ',' || !g_ascii_isdigit(mark[1]) || strpbrk(mark, "xX") ||
        g_strlcpy(copy, cell, sizeof copy) >= sizeof copy)
      return FALSE;
    copy[mark - cell] = '.';
    cell = copy;
  }
  double number = g_ascii_strtod(cell, &end);
  gboolean is_truth = end == cell && cell_is_truth(cell);
  if (value)
    *value = is_truth ? g_ascii_tolower(*cell) == 't' : number;
  return is_truth || (end != cell && *end == '\0');
}

gboolean cell_fits_single(const char *cell, double value) {
  double error = fabs((float)value - value);
  if (error == 0 || !isfinite(value))
    return TRUE;
  const char *mark = strpbrk(cell, ".,"), *exponent = strpbrk(cell, "eE");
  double place = exponent ? g_ascii_strtod(exponent + 1, NULL) : 0;
  if (mark)
    place -= (double)strspn(mark + 1, G_CSET_DIGITS);
  /* The slack is for the rounding of `value` itself, where the float lies halfway between two such decimals. */
  double half_unit = pow(10, place) / 2;
  return error <= half_unit + MIN(fabs(value) * DBL_EPSILON, half_unit);
}

gsize cell_count_integer(const char *cell) {
  const char *digits = cell + (*cell == '-' || *cell == '+');
  gsize count = strspn(digits, G_CSET_DIGITS);
  return digits[count] == '\0' ? count : 0;
}

gboolean cell_parse_whole_number(const char *cell, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(cell, &end);
  return cell[strspn(cell, G_CSET_DIGITS ".eE+-")] == '\0' && end > cell && *end == '\0' && *number == floor(*number);
}

gboolean cell_is_rounded(const char *cell, double number) {
  if (cell_count_integer(cell) > 0)
    return FALSE;
  const char *point = strchr(cell, '.'), *exponent = strpbrk(cell, "eE");
  gsize decimals = point ? strspn(point + 1, G_CSET_DIGITS) : 0;
  return fabs(number) >= ldexp(1, DBL_MANT_DIG) ||
         (exponent && decimals >= ROUNDED_DECIMALS && (double)decimals < g_ascii_strtod(exponent + 1, NULL));
}

static gboolean is_one_of(const char *cell, const char *const *words) {
  for (; *words; words++)
    if (g_ascii_strcasecmp(cell, *words) == 0)
      return TRUE;
  return FALSE;
}

gboolean cell_is_missing_mark(const char *cell) {
  static const char *const marks[] = {"\\N",  "n/a",  "na",    "#n/a", "#name?", "nan",
                                      "null", "none", "error", "-",    "?",      NULL};
  return is_one_of(cell, marks) || (*cell == '#' && g_str_has_suffix(cell, "!") && !strchr(cell, ' '));
}

gboolean cell_resembles_number(const char *cell) {
  /* The start of a vector that another separator holds together. */
  const char *opening = strpbrk(cell, "\t;["), *space = strrchr(cell, ' ');
  if ((opening && cell_parse_number(opening + 1, NULL)) ||
      (space && strchr(space, '.') && cell_parse_number(space, NULL)))
    return TRUE;
  /* Dates and catalogue numbers are text. */
  const char *dash = *cell ? strchr(cell + 1, '-') : NULL;
  if (dash && g_ascii_isdigit(dash[-1]) && g_ascii_isdigit(dash[1]))
    return FALSE;
  /* Punctuation, and the bytes of no-break spaces, the minus sign and currency signs. */
  static const char trimmings[] = G_CSET_DIGITS " \t\n+-.,'%$()[]{}eE\xc2\xa0\xa3\xe2\x80\xaf\x88\x92\x82\xac";
  return cell_is_missing_mark(cell) ||
         (strpbrk(cell, G_CSET_DIGITS) && !g_ascii_isalpha(*cell) && cell[strspn(cell, trimmings)] == '\0');
}

/* Words end at a space, at punctuation, and where a capital follows a small letter, as in "imageID". */
static const char *find_last_word(const char *name) {
  const char *word = name + strlen(name);
  while (word > name && !strchr(" _-.", word[-1]) && !(g_ascii_isupper(*word) && g_ascii_islower(word[-1])))
    word--;
  return word;
}

IdName cell_rank_as_id_name(const char *cell) {
  static const char *const names[] = {"name", "file", "filename", "filepath", "url", NULL};
  static const char *const counters[] = {"#", "index", "idx", "label", NULL};
  static const char *const vague[] = {"key", "path", "image", "row", "sample", "word", NULL};
  const char *last_word = find_last_word(cell);
  if (g_ascii_strcasecmp(last_word, "id") == 0)
    return last_word == cell ? ID_NAME_ID : ID_NAME_SUFFIX;
  if (is_one_of(last_word, names))
    return ID_NAME_NAME;
  /* pandas reads an index without a name as "Unnamed: 0", and writes that out again. */
  if (is_one_of(cell, counters) || skip_prefix(cell, "unnamed: ") != cell)
    return ID_NAME_COUNTER;
  return is_one_of(last_word, vague) ? ID_NAME_VAGUE : ID_NAME_NONE;
}

gboolean cell_is_hash_name(const char *cell) {
  static const char *const names[] = {"hex", "fp", "fingerprint", NULL};
  g_autofree char *lower = g_ascii_strdown(cell, -1);
  const char *hash = g_strrstr(lower, "hash");
  return (hash && !strpbrk(hash + strlen("hash"), G_CSET_a_2_z)) || g_str_has_suffix(lower, "hashes") ||
         is_one_of(find_last_word(cell), names);
}
