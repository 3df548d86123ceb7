#pragma once

#include <glib.h>

/* The `index`th value of the SplitMix64 sequence that starts at `seed`: any thread can make any part of it. */
static inline guint64 random_at(guint64 seed, guint64 index) {
  guint64 bits = seed + (index + 1) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

/* Bytes `offset` to `offset + length` of that sequence. */
void random_fill(guint64 seed, guint64 offset, guint8 *into, gsize length);
