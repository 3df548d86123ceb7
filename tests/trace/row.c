/* Holds the lane's searches and running sums to plain loops over its slices. */
#include "trace/lane.h"

#define ROUNDS 300
#define MOST_SLICES 200

typedef struct {
  gint64 from, to;
} Range;

/* Mostly short slices, some touching, with the odd long one. */
static Lane *random_lane(void) {
  Lane *lane = lane_new("random");
  gint64 time = 0;
  for (int count = g_test_rand_int_range(0, MOST_SLICES); count > 0; count--) {
    gint64 begin = time + (g_test_rand_bit() ? 0 : g_test_rand_int_range(0, 30));
    time = begin + g_test_rand_int_range(1, g_test_rand_int_range(0, 20) == 0 ? 400 : 8);
    lane_append(lane, (Slice){.begin = begin, .end = time, .bytes = g_test_rand_int_range(0, 5000)});
  }
  return lane;
}

static Range random_range(void) {
  gint64 from = g_test_rand_int_range(-100, 2500);
  return (Range){from, from + g_test_rand_int_range(1, 3000)};
}

static gint64 time_inside(const Slice *slice, Range range) {
  return MAX(MIN(slice->end, range.to) - MAX(slice->begin, range.from), 0);
}

static gboolean is_busy_at(const Lane *lane, gint64 time) {
  for (guint i = 0; i < lane->slices->len; i++) {
    if (time_inside(lane_get(lane, i), (Range){time, time + 1}))
      return TRUE;
  }
  return FALSE;
}

static void assert_sums(const Lane *lane, Range range) {
  gint64 busy = 0;
  double bytes = 0;
  for (guint i = 0; i < lane->slices->len; i++) {
    const Slice *slice = lane_get(lane, i);
    busy += time_inside(slice, range);
    bytes += (double)slice->bytes * (double)time_inside(slice, range) / (double)(slice->end - slice->begin);
  }
  g_assert_cmpint(lane_busy_between(lane, range.from, range.to), ==, busy);
  g_assert_cmpfloat_with_epsilon(lane_bytes_between(lane, range.from, range.to), bytes, 1e-6);
}

static void test_sums(void) {
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(Lane) lane = random_lane();
    assert_sums(lane, random_range());
    gint64 cut = random_range().from;
    gint64 later = lane_busy_between(lane, cut, G_MAXINT32);
    lane_drop_before(lane, cut);
    g_assert_true(lane->slices->len == 0 || lane_get(lane, 0)->end > cut);
    g_assert_cmpint(lane_busy_between(lane, cut, G_MAXINT32), ==, later);
    assert_sums(lane, random_range());
  }
}

static void test_overlap(void) {
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(Lane) lane = random_lane();
    g_autoptr(Lane) other = random_lane();
    Range range = random_range();
    gint64 both = 0;
    for (gint64 time = range.from; time < range.to; time++)
      both += is_busy_at(lane, time) && is_busy_at(other, time);
    g_assert_cmpint(lane_overlap_between(lane, other, range.from, range.to), ==, both);
  }
}

static void assert_fold(const Lane *lane, const Fold *fold, gint64 resolution) {
  gint64 busy = 0;
  for (guint i = fold->first; i < fold->first + fold->count; i++)
    busy += lane_get(lane, i)->end - lane_get(lane, i)->begin;
  g_assert_cmpint(fold->busy, ==, busy);
  g_assert_cmpint(fold->begin, ==, lane_get(lane, fold->first)->begin);
  g_assert_cmpint(fold->end, ==, lane_get(lane, fold->first + fold->count - 1)->end);
  /* So no outlier hides in a block. */
  g_assert_true(fold->count == 1 || fold->end - fold->begin < resolution);
}

static void test_folding(void) {
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(Lane) lane = random_lane();
    Range range = random_range();
    gint64 resolution = g_test_rand_int_range(1, 150);
    g_autoptr(GArray) folds = g_array_new(FALSE, FALSE, sizeof(Fold));
    lane_fold(lane, range.from, range.to, resolution, folds);
    g_assert_cmpint(folds->len, <=, 2 * ((range.to - range.from) / resolution + 2));

    guint times_drawn[MOST_SLICES] = {0};
    for (guint i = 0; i < folds->len; i++) {
      const Fold *fold = &g_array_index(folds, Fold, i);
      assert_fold(lane, fold, resolution);
      g_assert_cmpint(time_inside(lane_get(lane, fold->first), range), >, 0);
      for (guint member = 0; member < fold->count; member++)
        times_drawn[fold->first + member]++;
    }
    for (guint i = 0; i < lane->slices->len; i++)
      g_assert_true(times_drawn[i] == 1 || (times_drawn[i] == 0 && !time_inside(lane_get(lane, i), range)));
  }
}

static void test_slices_never_overlap_or_vanish(void) {
  g_autoptr(Lane) lane = lane_new("nested");
  lane_append(lane, (Slice){.begin = 10, .end = 50});
  lane_append(lane, (Slice){.begin = 40, .end = 70});
  lane_append(lane, (Slice){.begin = 20, .end = 30});
  g_assert_cmpint(lane_get(lane, 1)->begin, ==, 50);
  g_assert_cmpint(lane_get(lane, 2)->begin, ==, 70);
  g_assert_cmpint(lane_get(lane, 2)->end, ==, 71);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/lane/sums", test_sums);
  g_test_add_func("/lane/overlap", test_overlap);
  g_test_add_func("/lane/folding", test_folding);
  g_test_add_func("/lane/slices-never-overlap-or-vanish", test_slices_never_overlap_or_vanish);
  return g_test_run();
}
