/* The questions that `bench memory` puts to one kind of memory. Each is answered from timings alone. */
#pragma once

#include "bench/method.h"

typedef struct {
  BenchRunner *runner;
  guint64 bytes; /* of the buffers that are tried */
  /* What a kind is compared with, in bytes a second. */
  double heap_upload, heap_reads, heap_writes, kernel_on_device;
  MemoryRole role;
  Memory memory;
} MemoryProbe;

typedef gboolean (*QuestionFunc)(MemoryProbe *probe, GError **error);

/* Heap must be asked first, and device memory next: they are the yardsticks. */
gboolean ask_pinned(MemoryProbe *probe, GError **error);
gboolean ask_cached(MemoryProbe *probe, GError **error);
gboolean ask_shadowed(MemoryProbe *probe, GError **error);
/* Each of these needs the answers to those above it. */
gboolean ask_zero_copy(MemoryProbe *probe, GError **error);
gboolean ask_alignment(MemoryProbe *probe, GError **error);
gboolean ask_allocation_rate(MemoryProbe *probe, GError **error);
gboolean ask_capacity(MemoryProbe *probe, GError **error);

/* Reports a timing under the method "KIND/EXPERIMENT", and returns the bytes a second of its best run: a busy machine
 * only ever adds time. */
double memory_probe_add(MemoryProbe *probe, const char *experiment, BenchResult result);
/* A fact with no answer of its own says yes, no or that it cannot tell. Yields TRUE. */
gboolean memory_probe_conclude(MemoryProbe *probe, BenchFact fact, const char *evidence, ...) G_GNUC_PRINTF(3, 4);
/* Unknown where the question has no answer yet. */
BenchFact memory_probe_recall(const MemoryProbe *probe, BenchQuestion question);
