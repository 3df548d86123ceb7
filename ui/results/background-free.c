#include "results/background-free.h"

static void free_memory(gpointer memory, gpointer unused) {
  g_free(memory);
}

static gpointer start_pool(gpointer unused) {
  return g_thread_pool_new(free_memory, NULL, 1, FALSE, NULL);
}

void free_in_background(gpointer memory) {
  static GOnce pool = G_ONCE_INIT;
  if (memory)
    g_thread_pool_push(g_once(&pool, start_pool, NULL), memory, NULL);
}
