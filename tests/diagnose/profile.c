/* The profile's arithmetic, on made-up runs. */
#include "diagnose/report/site.h"
#include "made-up-run.h"

#include <math.h>

#define assert_microseconds(seconds, expected) g_assert_cmpfloat_with_epsilon((seconds)*1e6, expected, 0.01)

static const ProfileEntry *find_entry(GArray *entries, const char *name) {
  for (guint i = 0; i < entries->len; i++) {
    if (g_str_equal(g_array_index(entries, ProfileEntry, i).name, name))
      return &g_array_index(entries, ProfileEntry, i);
  }
  return NULL;
}

/* The kernel is given `buffer` twice. */
static guint32 add_launch(const MadeUpRun *made_up, guint64 width, guint64 buffer) {
  g_autofree KernelLaunch *launch = g_malloc0(kernel_launch_size(2));
  *launch = (KernelLaunch){.global_size = {width, 8}, .local_size = {16, 4}, .count = 2};
  launch->arguments[0] = launch->arguments[1] = (BufferArgument){.buffer = buffer, .access = ARGUMENT_MAY_READ};
  return side_tables_add_launch(trace_get_side_tables(made_up->trace), launch);
}

static void run_kernel(MadeUpRun *made_up, const char *name, gint64 time, guint32 launch) {
  made_up_enqueue(made_up,
                  (Step){.activity = ACTIVITY_KERNEL, .label = name, .run = time, .blocking = TRUE, .launch = launch});
}

static guint64 allocate(MadeUpRun *made_up, guint64 bytes) {
  return made_up_call(made_up,
                      (Step){.activity = ACTIVITY_ALLOCATE, .memory = MEMORY_DEVICE, .bytes = bytes, .call = 10});
}

static void release(MadeUpRun *made_up, guint64 buffer) {
  made_up_call(made_up, (Step){.activity = ACTIVITY_RELEASE, .buffer = buffer, .call = 10});
}

static void test_kernels_and_calls(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_call(&made_up, (Step){.activity = ACTIVITY_SETUP, .name = "clCreateContext", .call = 700});
  made_up_call(&made_up, (Step){.activity = ACTIVITY_BUILD, .name = "clBuildProgram", .call = 9000});
  run_kernel(&made_up, "sharpen", 50, 0);
  run_kernel(&made_up, "blur", 100, add_launch(&made_up, 64, 0));
  run_kernel(&made_up, "blur", 900, add_launch(&made_up, 1024, 0));
  run_kernel(&made_up, "blur", 200, add_launch(&made_up, 64, 0));
  made_up_call(&made_up, (Step){.activity = ACTIVITY_KERNEL, .label = "refused", .status = -54});

  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  const Profile *profile = &diagnosis->profile;
  g_assert_cmpuint(profile->kernels->len, ==, 2);
  const ProfileEntry *blur = &g_array_index(profile->kernels, ProfileEntry, 0);
  g_assert_cmpstr(blur->name, ==, "blur");
  g_assert_cmpuint(blur->count, ==, 3);
  assert_microseconds(blur->seconds, 1200);
  assert_microseconds(blur->median_seconds, 200);
  assert_microseconds(blur->worst_seconds, 900);
  assert_microseconds(blur->spread_seconds, sqrt(190000));
  g_assert_cmpuint(blur->histogram[16], ==, 1);
  g_assert_cmpuint(blur->histogram[17], ==, 1);
  g_assert_cmpuint(blur->histogram[19], ==, 1);
  g_autofree char *sizes = launch_dup_sizes(side_tables_get_launch(diagnosis->side_tables, blur->launch));
  g_assert_cmpstr(sizes, ==, "1024 x 8 in groups of 16 x 4");
  g_assert_cmpstr(g_array_index(profile->calls, ProfileEntry, 0).name, ==, "clBuildProgram");
  assert_microseconds(find_entry(profile->calls, "clCreateContext")->seconds, 700);
  g_assert_cmpuint(find_entry(profile->calls, "kernel")->count, ==, 5);
}

/* 389 and 1,000 have no common factor, so each time from 5,000 to 5,999 comes once, in no order. */
static void test_median(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (gint64 i = 0; i < 1000; i++)
    run_kernel(&made_up, "blur", 5000 + i * 389 % 1000, 0);
  for (gint64 i = 0; i < 7; i++)
    run_kernel(&made_up, "clear", i < 3 ? 0 : 40, 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  assert_microseconds(find_entry(diagnosis->profile.kernels, "blur")->median_seconds, 5499.5);
  assert_microseconds(find_entry(diagnosis->profile.kernels, "clear")->median_seconds, 40);
}

static void test_buffers(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  guint64 kept = allocate(&made_up, 8 * MIB), used = allocate(&made_up, MIB);
  made_up_enqueue(&made_up, (Step){.activity = ACTIVITY_WRITE, .buffer = used, .bytes = MIB, .run = 100});
  run_kernel(&made_up, "blur", 500, add_launch(&made_up, 64, used));
  made_up_enqueue(&made_up,
                  (Step){.activity = ACTIVITY_READ, .buffer = used, .bytes = KIB, .run = 20, .blocking = TRUE});
  release(&made_up, used);
  release(&made_up, allocate(&made_up, 2 * MIB));

  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  const Profile *profile = &diagnosis->profile;
  g_assert_cmpuint(profile->buffer_count, ==, 3);
  g_assert_cmpuint(profile->peak_bytes, ==, 10 * MIB);
  g_assert_cmpuint(profile->unreleased_bytes, ==, 8 * MIB);
  const BufferProfile *first = &g_array_index(profile->buffers, BufferProfile, 0), *second = first + 1;
  g_assert_cmpstr(first->name, ==, "buffer 2");
  g_assert_cmpuint(first->count, ==, 3);
  g_assert_cmpuint(first->launches, ==, 1);
  g_assert_cmpuint(first->uploaded_bytes, ==, MIB);
  g_assert_cmpuint(first->downloaded_bytes, ==, KIB);
  assert_microseconds(first->seconds, 120);
  g_assert_true(first->is_released);
  g_assert_cmpint(span_length(first->lifetime), ==, 640000);
  g_assert_cmpuint(second->id, ==, kept);
  g_assert_false(second->is_released);
  g_assert_cmpint(span_length(second->lifetime), ==, made_up.now * 1000);
}

static void test_many_buffers(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  release(&made_up, allocate(&made_up, MIB));
  for (guint i = 0; i < 2 * PROFILE_MAX_BUFFERS; i++)
    release(&made_up, allocate(&made_up, KIB));
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  g_assert_cmpuint(diagnosis->profile.buffer_count, ==, 2 * PROFILE_MAX_BUFFERS + 1);
  g_assert_cmpuint(diagnosis->profile.buffers->len, ==, PROFILE_MAX_BUFFERS);
  g_assert_cmpuint(g_array_index(diagnosis->profile.buffers, BufferProfile, 0).bytes, ==, MIB);
}

static void test_range(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  guint64 early = allocate(&made_up, 8 * MIB);
  allocate(&made_up, MIB);
  run_kernel(&made_up, "before", 970, 0);
  release(&made_up, early);
  run_kernel(&made_up, "across", 1000, 0);
  run_kernel(&made_up, "within", 1000, 0);
  run_kernel(&made_up, "after", 1000, 0);

  g_autoptr(OperationTable) table = operation_table_new(made_up.trace);
  DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
  options.from = 1750000;
  options.to = 3000000;
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, &options);
  const Profile *profile = &diagnosis->profile;
  g_assert_cmpuint(profile->kernels->len, ==, 2);
  assert_microseconds(find_entry(profile->kernels, "across")->seconds, 250);
  assert_microseconds(find_entry(profile->kernels, "across")->worst_seconds, 1000);
  assert_microseconds(find_entry(profile->kernels, "within")->seconds, 1000);
  g_assert_cmpuint(profile->buffer_count, ==, 1);
  g_assert_cmpuint(profile->peak_bytes, ==, MIB);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/profile/kernels-and-calls", test_kernels_and_calls);
  g_test_add_func("/profile/median", test_median);
  g_test_add_func("/profile/buffers", test_buffers);
  g_test_add_func("/profile/many-buffers", test_many_buffers);
  g_test_add_func("/profile/range", test_range);
  return harness_run();
}
