/* Holds the row's searches and running sums to plain loops over its slices. */
#include "timeline/lane.h"

#define ROUNDS 300
#define MAX_SLICES 200

typedef struct {
  gint64 from, to;
} Range;

/* Mostly short slices, some touching, with the odd long one. */
static SliceRow *random_row(void) {
  SliceRow *row = slice_row_new();
  gint64 time = 0;
  for (int count = g_test_rand_int_range(0, MAX_SLICES); count > 0; count--) {
    gint64 begin = time + (g_test_rand_bit() ? 0 : g_test_rand_int_range(0, 30));
    time = begin + g_test_rand_int_range(1, g_test_rand_int_range(0, 20) == 0 ? 400 : 8);
    row_append(row,
               (Slice){.begin = begin, .end = time, .bytes = g_test_rand_int_range(0, 5000), .event = row->len + 1});
  }
  return row;
}

static Range random_range(void) {
  gint64 from = g_test_rand_int_range(-100, 2500);
  return (Range){from, from + g_test_rand_int_range(1, 3000)};
}

static gint64 time_inside(const Slice *slice, Range range) {
  return MAX(MIN(slice->end, range.to) - MAX(slice->begin, range.from), 0);
}

static void assert_sums(const SliceRow *row, Range range) {
  gint64 busy = 0;
  double bytes = 0;
  for (guint i = 0; i < row->len; i++) {
    const Slice *slice = row_get(row, i);
    busy += time_inside(slice, range);
    bytes += (double)slice->bytes * (double)time_inside(slice, range) / (double)(slice->end - slice->begin);
  }
  g_assert_cmpint(row_busy_between(row, range.from, range.to), ==, busy);
  g_assert_cmpfloat_with_epsilon(row_bytes_between(row, range.from, range.to), bytes, 1e-6);
}

static void test_sums(void) {
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(SliceRow) row = random_row();
    assert_sums(row, random_range());
    guint kept = g_test_rand_int_range(0, (int)row->len + 1);
    row_drop_before(row, row->len - kept + 1);
    g_assert_cmpuint(row->len, ==, kept);
    assert_sums(row, random_range());
  }
}

static void test_growing_and_dropping_in_turn(void) {
  g_autoptr(SliceRow) row = slice_row_new();
  EventNumber first = 1, next = 1;
  for (int round = 0; round < ROUNDS; round++) {
    for (int count = g_test_rand_int_range(0, MAX_SLICES); count > 0; count--, next++)
      row_append(row, (Slice){.event = next});
    first += g_test_rand_bit() ? row->len : (guint)g_test_rand_int_range(0, (int)row->len + 1);
    row_drop_before(row, first);
    g_assert_cmpuint(row->len, ==, next - first);
    g_assert_cmpuint(row->pages->len, <=, row->len / ROW_PAGE_SLICES + 2);
    for (guint i = 0; i < row->len; i++)
      g_assert_cmpuint(row_get(row, i)->event, ==, first + i);
  }
}

static void test_count(void) {
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(SliceRow) row = random_row();
    const Lane lane = {.row_count = 1, .rows = {row}};
    Range range = random_range();
    guint64 inside = 0;
    for (guint i = 0; i < row->len; i++)
      inside += time_inside(row_get(row, i), range) > 0;
    g_assert_cmpuint(lane_count_between(&lane, range.from, range.to), ==, inside);
  }
}

static void assert_fold(const SliceRow *row, const Fold *fold, gint64 resolution) {
  gint64 busy = 0;
  for (guint i = fold->first; i < fold->first + fold->count; i++) {
    busy += slice_length(row_get(row, i));
    g_assert_cmpint(slice_length(row_get(row, i)), <=, slice_length(row_get(row, fold->longest)));
  }
  g_assert_cmpuint(fold->longest - fold->first, <, fold->count);
  g_assert_cmpint(fold->busy, ==, busy);
  g_assert_cmpint(fold->begin, ==, row_get(row, fold->first)->begin);
  g_assert_cmpint(fold->end, ==, row_get(row, fold->first + fold->count - 1)->end);
  /* So no outlier hides in a block. */
  g_assert_true(fold->count == 1 || fold->end - fold->begin < resolution);
}

static void test_folding(void) {
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(SliceRow) row = random_row();
    Range range = random_range();
    row_drop_before(row, g_test_rand_int_range(0, 20));
    gint64 resolution = g_test_rand_int_range(1, 150);
    g_autoptr(GArray) folds = g_array_new(FALSE, FALSE, sizeof(Fold));
    row_fold(row, range.from, range.to, resolution, folds);
    g_assert_cmpint(folds->len, <=, 2 * ((range.to - range.from) / resolution + 2));

    guint times_drawn[MAX_SLICES] = {0};
    for (guint i = 0; i < folds->len; i++) {
      const Fold *fold = &g_array_index(folds, Fold, i);
      assert_fold(row, fold, resolution);
      g_assert_cmpint(time_inside(row_get(row, fold->first), range), >, 0);
      for (guint member = 0; member < fold->count; member++)
        times_drawn[fold->first + member]++;
    }
    for (guint i = 0; i < row->len; i++)
      g_assert_true(times_drawn[i] == 1 || (times_drawn[i] == 0 && !time_inside(row_get(row, i), range)));
  }
}

static void test_slices_never_overlap_or_vanish(void) {
  g_autoptr(SliceRow) row = slice_row_new();
  row_append(row, (Slice){.begin = 10, .end = 50});
  row_append(row, (Slice){.begin = 40, .end = 70});
  row_append(row, (Slice){.begin = 20, .end = 30});
  g_assert_cmpint(row_get(row, 1)->begin, ==, 50);
  g_assert_cmpint(row_get(row, 2)->begin, ==, 70);
  g_assert_cmpint(row_get(row, 2)->end, ==, 71);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/row/sums", test_sums);
  g_test_add_func("/row/growing-and-dropping-in-turn", test_growing_and_dropping_in_turn);
  g_test_add_func("/row/count", test_count);
  g_test_add_func("/row/folding", test_folding);
  g_test_add_func("/row/slices-never-overlap-or-vanish", test_slices_never_overlap_or_vanish);
  return g_test_run();
}
