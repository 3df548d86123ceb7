#pragma once

#include <glib.h>

/* Orders 64-bit numbers that are not negative, such as ids and lengths of time. */
static inline int compare_numbers(const void *one, const void *other) {
  return (*(const guint64 *)one > *(const guint64 *)other) - (*(const guint64 *)one < *(const guint64 *)other);
}
