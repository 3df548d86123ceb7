/* Sizes, counts and times, as users type and read them, the same in any locale. */
#pragma once

#include <glib.h>

#define KIB ((guint64)1 << 10)
#define MIB ((guint64)1 << 20)
#define GIB ((guint64)1 << 30)
#define NS_PER_SECOND ((gint64)1000000000)

static inline guint64 divide_up(guint64 value, guint64 step) {
  return value / step + (value % step != 0);
}

static inline guint64 round_up(guint64 value, guint64 step) {
  return divide_up(value, step) * step;
}

/* Monotonic nanoseconds. */
gint64 clock_now(void);
double seconds_since(gint64 start);

/* 4096, 64K, 64MiB and 1.5G are binary; 64MB is decimal. */
gboolean parse_size(const char *text, guint64 *bytes, GError **error);
/* 1000, 1e9, or with a binary suffix, 16M. */
gboolean parse_count(const char *text, guint64 least, guint64 most, guint64 *count, GError **error);
/* 250ms, 1.5s, 40us or 2min. Only 0 needs no unit. */
gboolean parse_duration(const char *text, gint64 *nanoseconds, GError **error);
/* 5, 2.5 or 5%, as a share: 0.05. */
gboolean parse_percent(const char *text, double *share, GError **error);

/* Returned by value, so that `size_text(n).text` can stand among printf's arguments. */
typedef struct {
  char text[32];
} ShortText;

ShortText size_text(guint64 bytes);
ShortText count_text(guint64 count);
ShortText duration_text(double seconds);
/* Three significant digits and a decimal prefix: "54.1 GB/s" from 54.1e9 and "B/s". */
ShortText rate_text(double per_second, const char *unit);
/* A size as `parse_size` reads it back exactly: "64M". */
ShortText size_argument(guint64 bytes);
