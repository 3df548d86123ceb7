#include "results/key-sort.h"

#include <math.h>

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
#define SIGN_BIT ((guint64)1 << 63)

/* The bits of a double, changed so that they order as the number does. */
static guint64 ordered_bits(double key) {
  if (isnan(key))
    return G_MAXUINT64;
  /* Adding zero turns a negative zero positive. */
  union {
    double value;
    guint64 bits;
  } number = {.value = key + 0.0};
  return number.bits & SIGN_BIT ? ~number.bits : number.bits | SIGN_BIT;
}

static guint digit_of(const KeyedRow *row, guint shift) {
  return ordered_bits(row->key) >> shift & (DIGIT_VALUES - 1);
}

/* A radix sort, from the lowest digit up. */
void keyed_rows_sort(GArray *rows, GCancellable *cancellable) {
  guint count = rows->len;
  if (count < 2)
    return;
  g_autofree KeyedRow *spare = g_new(KeyedRow, count);
  KeyedRow *own = (KeyedRow *)rows->data, *from = own, *into = spare;
  for (guint shift = 0; shift < 64 && !g_cancellable_is_cancelled(cancellable); shift += DIGIT_BITS) {
    guint starts[DIGIT_VALUES + 1] = {0};
    for (guint i = 0; i < count; i++)
      starts[digit_of(&from[i], shift) + 1]++;
    /* Whole scores share most of their digits. */
    if (starts[digit_of(from, shift) + 1] == count)
      continue;
    for (guint digit = 1; digit < DIGIT_VALUES; digit++)
      starts[digit] += starts[digit - 1];
    for (guint i = 0; i < count; i++)
      into[starts[digit_of(&from[i], shift)]++] = from[i];
    KeyedRow *sorted = into;
    into = from;
    from = sorted;
  }
  if (from != own)
    memcpy(own, from, count * sizeof *own);
}
