#include "results/score-text.h"

#include <math.h>
#include <string.h>

/* Of a score that is not float64. */
#define DIGITS 9

static const guint64 powers_of_ten[] = {1,           10,           100,          1000,      10000,
                                        100000,      1000000,      10000000,     100000000, 1000000000,
                                        10000000000, 100000000000, 1000000000000};

/* Writes the last `length` digits of the number, with zeros before it if need be. */
static char *put_digits(char *text, guint64 number, guint length) {
  char *end = text + length, *digit = end;
  for (; digit - text >= 2; number /= 100) {
    guint pair = number % 100;
    *--digit = (char)('0' + pair % 10);
    *--digit = (char)('0' + pair / 10);
  }
  if (digit > text)
    *text = (char)('0' + number % 10);
  return end;
}

char *count_print(char *text, guint64 count) {
  guint length = 1;
  for (guint64 limit = 10; length < 20 && count >= limit; limit *= 10)
    length++;
  return put_digits(text, count, length);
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
  guint places = G_N_ELEMENTS(powers_of_ten) - 1;
  while (size * (double)powers_of_ten[places] >= (double)powers_of_ten[DIGITS])
    places--;
  guint64 scaled = scale_and_round(size, places);
  for (; places > 0 && scaled % 10 == 0; places--)
    scaled /= 10;
  if (score < 0)
    *text++ = '-';
  text = count_print(text, scaled / powers_of_ten[places]);
  if (places > 0) {
    *text++ = '.';
    text = put_digits(text, scaled, places);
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
