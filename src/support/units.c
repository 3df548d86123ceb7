#include "support/units.h"

#include "support/error.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define LARGEST_AMOUNT 0x1p62

static const char prefixes[] = "KMGTPE";

gint64 clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

double seconds_since(gint64 start) {
  return (double)(clock_now() - start) / NS_PER_SECOND;
}

/* Returns 0 for an unknown suffix. */
static double suffix_scale(const char *suffix) {
  if (*suffix == '\0' || g_ascii_strcasecmp(suffix, "B") == 0)
    return 1;
  const char *prefix = strchr(prefixes, g_ascii_toupper(*suffix));
  if (!prefix)
    return 0;
  double power = (double)(prefix - prefixes + 1);
  if (suffix[1] == '\0' || g_ascii_strcasecmp(suffix + 1, "iB") == 0)
    return pow(1024, power);
  return g_ascii_strcasecmp(suffix + 1, "B") == 0 ? pow(1000, power) : 0;
}

static gboolean parse_amount(const char *text, double *amount) {
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  if (!g_ascii_isdigit(*trimmed) || g_ascii_tolower(trimmed[1]) == 'x')
    return FALSE;
  char *suffix = NULL;
  double number = g_ascii_strtod(trimmed, &suffix);
  double scale = suffix_scale(g_strchug(suffix));
  *amount = number * scale;
  return scale > 0;
}

gboolean parse_size(const char *text, guint64 *bytes, GError **error) {
  double amount = 0;
  if (!parse_amount(text, &amount) || amount < 1 || amount > LARGEST_AMOUNT)
    return fail(error, RIFFLE_ERROR_USAGE, "'%s' is not a size above zero; write it like 4096, 64K, 64M, 2G or 64MB",
                text);
  *bytes = (guint64)round(amount);
  return TRUE;
}

gboolean parse_count(const char *text, guint64 least, guint64 most, guint64 *count, GError **error) {
  double amount = 0;
  if (!parse_amount(text, &amount) || amount != floor(amount) || amount < (double)least)
    return fail(error, RIFFLE_ERROR_USAGE, "'%s' is not a whole number of %s or more", text, count_text(least).text);
  most = MIN(most, (guint64)LARGEST_AMOUNT);
  if (amount > (double)most)
    return fail(error, RIFFLE_ERROR_USAGE, "%s is above the limit of %s", text, count_text(most).text);
  *count = (guint64)amount;
  return TRUE;
}

/* Returns the unit that follows the number, or NULL where there is no number of 0 or more. */
static const char *parse_decimal(const char *text, double *number) {
  if (!g_ascii_isdigit(text[*text == '.']) || g_ascii_tolower(text[1]) == 'x')
    return NULL;
  char *unit = NULL;
  *number = g_ascii_strtod(text, &unit);
  return isfinite(*number) ? unit + strspn(unit, " ") : NULL;
}

gboolean parse_duration(const char *text, gint64 *nanoseconds, GError **error) {
  static const struct {
    const char *name;
    double nanoseconds;
  } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}};
  double number = 0;
  const char *unit = parse_decimal(text, &number);
  for (gsize i = 0; unit && i < G_N_ELEMENTS(units); i++) {
    gboolean matches = g_str_equal(unit, units[i].name) || (number == 0 && !*unit);
    if (matches && number * units[i].nanoseconds <= LARGEST_AMOUNT) {
      *nanoseconds = llround(number * units[i].nanoseconds);
      return TRUE;
    }
  }
  return fail(error, RIFFLE_ERROR_USAGE, "'%s' is not a time; write it like 40us, 250ms, 1.5s or 2min", text);
}

gboolean parse_percent(const char *text, double *share, GError **error) {
  double number = 0;
  const char *unit = parse_decimal(text, &number);
  if (!unit || (*unit && !g_str_equal(unit, "%")))
    return fail(error, RIFFLE_ERROR_USAGE, "'%s' is not a percentage of 0 or more; write it like 5 or 2.5", text);
  *share = number / 100;
  return TRUE;
}

static ShortText scaled_text(double value, const char *prefix, const char *unit) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(number, sizeof number, value >= 99.95 ? "%.0f" : "%.3g", value);
  ShortText result;
  g_snprintf(result.text, sizeof result.text, "%s %s%s", number, prefix, unit);
  return result;
}

ShortText size_text(guint64 bytes) {
  static const char *const names[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  double value = (double)bytes;
  gsize power = 0;
  for (; value >= 1024 && power + 1 < G_N_ELEMENTS(names); power++)
    value /= 1024;
  return scaled_text(value, names[power], "B");
}

ShortText count_text(guint64 count) {
  char digits[24];
  int length = g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count);
  ShortText result = {{0}};
  char *next = result.text;
  for (int i = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0)
      *next++ = ',';
    *next++ = digits[i];
  }
  return result;
}

ShortText duration_text(double seconds) {
  static const char *const names[] = {"", "m", "µ", "n"};
  gsize power = 0;
  for (; seconds > 0 && seconds < 0.9995 && power + 1 < G_N_ELEMENTS(names); power++)
    seconds *= 1000;
  return scaled_text(seconds, names[power], "s");
}

ShortText rate_text(double per_second, const char *unit) {
  static const char *const names[] = {"", "k", "M", "G", "T", "P"};
  gsize power = 0;
  for (; per_second >= 999.5 && power + 1 < G_N_ELEMENTS(names); power++)
    per_second /= 1000;
  return scaled_text(per_second, names[power], unit);
}

ShortText size_argument(guint64 bytes) {
  char suffix[2] = "";
  for (const char *prefix = prefixes; *prefix && bytes > 0 && bytes % 1024 == 0; prefix++) {
    bytes /= 1024;
    suffix[0] = *prefix;
  }
  ShortText result;
  g_snprintf(result.text, sizeof result.text, "%" G_GUINT64_FORMAT "%s", bytes, suffix);
  return result;
}
