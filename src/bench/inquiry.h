/* The questions that `bench memory` puts to one kind of memory. Each is answered from timings alone. */
#pragma once

#include "bench/way.h"

typedef struct {
  Meter *meter;
  guint64 bytes; /* of the buffers that are tried */
  /* What a kind is compared with, in bytes a second. */
  double heap_upload, heap_reads, heap_writes, kernel_on_device;
  Need need;
  Memory memory;
} Inquiry;

typedef gboolean (*QuestionFunc)(Inquiry *inquiry, GError **error);

/* Heap must be asked first, and device memory next: they are the yardsticks. */
gboolean ask_pinned(Inquiry *inquiry, GError **error);
gboolean ask_cached(Inquiry *inquiry, GError **error);
gboolean ask_shadowed(Inquiry *inquiry, GError **error);
/* Each of these needs the answers to those above it. */
gboolean ask_zero_copy(Inquiry *inquiry, GError **error);
gboolean ask_alignment(Inquiry *inquiry, GError **error);
gboolean ask_allocation_rate(Inquiry *inquiry, GError **error);
gboolean ask_capacity(Inquiry *inquiry, GError **error);

/* Reports a timing under the method "KIND/EXPERIMENT", and returns the bytes a second of its best run: a busy machine
 * only ever adds time. */
double inquiry_add(Inquiry *inquiry, const char *experiment, BenchResult result);
/* A fact with no answer of its own says yes, no or that it cannot tell. Yields TRUE. */
gboolean inquiry_conclude(Inquiry *inquiry, BenchFact fact, const char *evidence, ...) G_GNUC_PRINTF(3, 4);
/* Unknown where the question has no answer yet. */
BenchFact inquiry_recall(const Inquiry *inquiry, BenchQuestion question);
