#include "results/score-text.h"

#include <math.h>
#include <string.h>

/* Of a score that is not float64. */
#define DIGITS 9

/* Of a score that is printed without an exponent. */
#define MAX_PLACES 12

static const guint64 powers_of_ten[] = {1,           10,           100,          1000,      10000,
                                        100000,      1000000,      10000000,     100000000, 1000000000,
                                        10000000000, 100000000000, 1000000000000};

/* The eight digits of a number below 1e8, a byte each, with the first in the lowest byte. The number is split into
 * halves, quarters and eighths, and each multiplication divides all the parts at once. */
static guint64 spread_digits(guint64 number) {
  guint64 halves = number / 10000 | number % 10000 << 32;
  guint64 hundreds = halves * 10486 >> 20 & 0x0000007f0000007f;
  guint64 quarters = hundreds | (halves - hundreds * 100) << 16;
  guint64 tens = quarters * 103 >> 10 & 0x000f000f000f000f;
  return tens | (quarters - tens * 10) << 8;
}

/* Writes the last `length` of those digits, which is at least one, and overwrites eight bytes in all. */
static char *put_last_digits(char *text, guint64 digits, guint length) {
  guint64 characters = GUINT64_TO_LE((digits | 0x3030303030303030) >> 8 * (8 - length));
  memcpy(text, &characters, sizeof characters);
  return text + length;
}

/* Writes a number that has at most `length` digits, which is at most 16, with zeros before it if need be. */
static char *put_digits(char *text, guint64 number, guint length) {
  if (length <= 8)
    return put_last_digits(text, spread_digits(number), length);
  text = put_last_digits(text, spread_digits(number / powers_of_ten[8]), length - 8);
  return put_last_digits(text, spread_digits(number % powers_of_ten[8]), 8);
}

static char *put_short_count(char *text, guint64 count) {
  guint64 digits = spread_digits(count);
  /* The added bit keeps the last digit, even if it is a zero. */
  guint leading_zeros = (guint)__builtin_ctzll(digits | (guint64)1 << 56) / 8;
  return put_last_digits(text, digits, 8 - leading_zeros);
}

char *count_print(char *text, guint64 count) {
  const guint64 eight_digits = powers_of_ten[8], sixteen_digits = eight_digits * eight_digits;
  if (count < eight_digits)
    return put_short_count(text, count);
  if (count < sixteen_digits)
    return put_digits(put_short_count(text, count / eight_digits), count % eight_digits, 8);
  return put_digits(put_short_count(text, count / sixteen_digits), count % sixteen_digits, 16);
}

#ifdef __SIZEOF_INT128__
/* The size times ten to the power of `places`, rounded exactly, with a tie going to the even number as in printf. */
static guint64 scale_and_round(double size, guint places) {
  int exponent = 0;
  guint64 mantissa = (guint64)(frexp(size, &exponent) * 0x1p53);
  int shift = 53 - exponent;
  unsigned __int128 product = (unsigned __int128)mantissa * powers_of_ten[places];
  guint64 is_odd = (guint64)(product >> shift) & 1;
  return (guint64)((product + ((unsigned __int128)1 << (shift - 1)) - 1 + is_odd) >> shift);
}

/* As "%.9g", where that has no exponent. Otherwise it returns NULL. */
static char *put_nine_digits(char *text, double score) {
  double size = fabs(score);
  if (!(size >= 1e-4 && size < 1e8))
    return NULL;
  guint places = MAX_PLACES;
  while (size * (double)powers_of_ten[places] >= (double)powers_of_ten[DIGITS])
    places--;
  guint64 scaled = scale_and_round(size, places);
  if (score < 0)
    *text++ = '-';
  text = count_print(text, scaled / powers_of_ten[places]);
  guint64 fraction = scaled % powers_of_ten[places];
  if (fraction > 0) {
    *text++ = '.';
    text = put_digits(text, fraction, places);
    while (text[-1] == '0')
      text--;
  }
  *text = '\0';
  return text;
}
#else
static char *put_nine_digits(char *text, double score) {
  return NULL;
}
#endif

char *score_print(char *text, double score, ScoreType type) {
  static const double plain_below[] = {[SCORES_FLOAT32] = 1e9, [SCORES_WHOLE] = 0x1p63, [SCORES_FLOAT64] = 1e17};
  if (fabs(score) < plain_below[type] && score == (double)(gint64)score) {
    if (score < 0)
      *text++ = '-';
    text = count_print(text, (guint64)fabs(score));
    *text = '\0';
    return text;
  }
  if (type != SCORES_FLOAT64) {
    char *end = put_nine_digits(text, score);
    return end ? end : text + strlen(g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.9g", score));
  }
  /* Seventeen digits always suffice, but would print 0.1 as 0.10000000000000001. */
  static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    if (g_ascii_strtod(g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, formats[i], score), NULL) == score)
      break;
  }
  return text + strlen(text);
}
