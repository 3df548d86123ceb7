#include "support/parallel.h"

#include "harness.h"
#include "support/error.h"

#define MAX_TOTAL 40

static gboolean visit(guint64 first, guint64 count, gpointer data, GError **error) {
  int *visits = data;
  for (guint64 i = first; i < first + count; i++)
    visits[i]++;
  if (first % 7 == 0)
    g_thread_yield();
  return TRUE;
}

/* The loops are so short that helpers often wake after the caller has returned. */
static gpointer run_short_loops(gpointer unused) {
  for (guint64 round = 0; round < 2000; round++) {
    int visits[MAX_TOTAL] = {0};
    guint64 total = round % MAX_TOTAL;
    g_assert_true(parallel_for(total, 1 + round % 3, visit, visits, NULL));
    for (guint64 i = 0; i < MAX_TOTAL; i++)
      g_assert_cmpint(visits[i], ==, i < total);
  }
  return NULL;
}

static void test_each_once(void) {
  GThread *other = g_thread_new("other", run_short_loops, NULL);
  run_short_loops(NULL);
  g_thread_join(other);
}

static gboolean count_and_fail(guint64 first, guint64 count, gpointer calls, GError **error) {
  g_atomic_int_inc((int *)calls);
  return fail(error, RIFFLE_ERROR_INPUT, "the piece failed");
}

static void test_failure(void) {
  g_autoptr(GError) error = NULL;
  int calls = 0;
  g_assert_false(parallel_for(100000, 1, count_and_fail, &calls, &error));
  g_assert_cmpstr(error->message, ==, "the piece failed");
  g_assert_cmpint(calls, <=, parallel_threads());
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/parallel/each-once", test_each_once);
  g_test_add_func("/parallel/failure", test_failure);
  return harness_run();
}
