/* Test data that either side can write and check. Each seed gives other bytes, so stale data never passes. */
#pragma once

#include "bench/meter.h"

typedef struct {
  const char *method; /* that carries it, for the error */
  guint64 seed, bytes;
} Pattern;

Pattern pattern_new(Meter *meter, const char *method, guint64 bytes);

/* On the host's cores. */
void pattern_write(Pattern pattern, void *into);
gboolean pattern_check(Meter *meter, Pattern pattern, const void *bytes, GError **error);

/* By a kernel on the compute queue, or the one that `order` names. */
CommandId pattern_enqueue_write(Meter *meter, Pattern pattern, Buffer *into, GError **error);
CommandId pattern_enqueue_check(Meter *meter, Pattern pattern, Buffer *buffer, Order order, GError **error);
/* Runs that check, and fails if it or any before it found a wrong byte. */
gboolean pattern_check_on_device(Meter *meter, Pattern pattern, Buffer *buffer, GError **error);
