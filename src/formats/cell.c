#include "formats/cell.h"

#include <string.h>

#define LEAST_HASH_DIGITS 16
#define MOST_DECIMAL_DIGITS 20
#define MOST_NUMBER_BYTES 128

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
  return skip_prefix(skip_prefix(cell, "hash="), "0x");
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
  if (*cell == '0' || digits > MOST_DECIMAL_DIGITS)
    return TRUE;
  return digits >= LEAST_HASH_DIGITS ? cell_count_integer(cell) == 0 : !cell_parse_number(cell, NULL);
}

gboolean cell_is_hash(const char *cell) {
  return cell_is_only_hex(cell) && (cell_skip_hash_prefix(cell) != cell || strlen(cell) >= LEAST_HASH_DIGITS);
}

gboolean cell_resembles_hash(const char *cell, gsize length) {
  gsize digits = 0;
  for (gsize i = 0; i < length; i++)
    digits += g_ascii_isxdigit(cell[i]);
  return digits * 4 >= LEAST_HASH_DIGITS * (gsize)3 && digits * 5 >= length * 4;
}

gboolean cell_parse_number(const char *cell, double *value) {
  char copy[MOST_NUMBER_BYTES], *end = NULL;
  const char *mark = strpbrk(cell, ",xX");
  if (mark) {
    if (*mark != ',' || !g_ascii_isdigit(mark[1]) || strpbrk(mark, "xX") ||
        g_strlcpy(copy, cell, sizeof copy) >= sizeof copy)
      return FALSE;
    copy[mark - cell] = '.';
    cell = copy;
  }
  double number = g_ascii_strtod(cell, &end);
  if (value)
    *value = number;
  return end != cell && *end == '\0';
}

gsize cell_count_integer(const char *cell) {
  const char *digits = cell + (*cell == '-' || *cell == '+');
  gsize count = strspn(digits, G_CSET_DIGITS);
  return digits[count] == '\0' ? count : 0;
}

static gboolean is_one_of(const char *cell, const char *const *words) {
  for (; *words; words++)
    if (g_ascii_strcasecmp(cell, *words) == 0)
      return TRUE;
  return FALSE;
}

gboolean cell_is_missing_mark(const char *cell) {
  static const char *const marks[] = {"n/a", "na", "#n/a", "#name?", "nan", "null", "none", "error", "-", "?", NULL};
  return is_one_of(cell, marks) || (*cell == '#' && g_str_has_suffix(cell, "!") && !strchr(cell, ' '));
}

gboolean cell_resembles_number(const char *cell) {
  /* The start of a vector that another separator holds together. */
  const char *opening = strpbrk(cell, "\t;[");
  if (opening && cell_parse_number(opening + 1, NULL))
    return TRUE;
  /* Punctuation, and the bytes of no-break spaces, the minus sign and currency signs. */
  static const char trimmings[] = G_CSET_DIGITS " +-.,'%$()[]eE\xc2\xa0\xa3\xe2\x80\xaf\x88\x92\x82\xac";
  return cell_is_missing_mark(cell) ||
         (strpbrk(cell, G_CSET_DIGITS) && !g_ascii_isalpha(*cell) && cell[strspn(cell, trimmings)] == '\0');
}

int cell_rank_as_id_name(const char *cell) {
  static const char *const names[] = {"name", "file", "filename", "filepath", "path", "image", "url", "key", NULL};
  static const char *const counters[] = {"", "#", "index", "idx", "row", "label", "sample", "unnamed: 0", NULL};
  const char *last_word = cell + strlen(cell);
  while (last_word > cell && !strchr(" _-.", last_word[-1]))
    last_word--;
  if (g_ascii_strcasecmp(cell, "id") == 0)
    return 4;
  if (g_ascii_strcasecmp(last_word, "id") == 0 || g_str_has_suffix(cell, "Id") || g_str_has_suffix(cell, "ID"))
    return 3;
  return is_one_of(last_word, names) ? 2 : is_one_of(cell, counters);
}
