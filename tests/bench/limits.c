/* Devices at the edges of what OpenCL allows. */
#include "device/opencl.h"
#include "harness.h"

#define ON_CARD "OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS="

static void test_an_unfit_device_is_named(void) {
  const struct {
    cl_device_info query;
    const char *message;
  } cases[] = {
      {CL_DEVICE_AVAILABLE, "is not available"},
      {CL_DEVICE_COMPILER_AVAILABLE, "has no compiler"},
      {CL_DEVICE_ENDIAN_LITTLE, "is big-endian"},
      {CL_DEVICE_PROFILE, "has no 64-bit integers"},
      {CL_DEVICE_SINGLE_FP_CONFIG, "do not follow IEEE 754"},
      {CL_DEVICE_LOCAL_MEM_SIZE, "too little local memory"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Outcome) outcome = harness_shell(ON_CARD "zero_query=%u riffle devices", cases[i].query);
    assert_outcome(outcome, 1, cases[i].message);
  }
}

static void assert_listed(const char *setting, cl_device_info query, const char *count) {
  g_autoptr(Outcome) outcome =
      harness_shell("POCL_DEVICES='pthread pthread' " ON_CARD "%s=%u riffle devices --json | grep -o Simulated | wc -l",
                    setting, query);
  g_assert_cmpstr(outcome->out, ==, count);
}

static void test_one_device_hides_no_other(void) {
  assert_listed("zero_query", CL_DEVICE_AVAILABLE, "1\n");
  assert_listed("refused_query", CL_DEVICE_MAX_COMPUTE_UNITS, "1\n");
}

static void test_a_deprecated_query_may_be_refused(void) {
  assert_listed("refused_query", CL_DEVICE_HOST_UNIFIED_MEMORY, "2\n");
}

/* The first runs the scatter kernel, and the second the pattern's. */
static void test_kernels_keep_to_their_own_group_limit(void) {
  g_autoptr(Outcome) outcome =
      harness_shell(ON_CARD "kernel_group=16 riffle bench updates readback --size 4K --count 2 --quick");
  assert_outcome(outcome, 0, "");
  g_assert_null(strstr(outcome->err, "simcard:"));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/limits/an-unfit-device-is-named", test_an_unfit_device_is_named);
  g_test_add_func("/limits/one-device-hides-no-other", test_one_device_hides_no_other);
  g_test_add_func("/limits/a-deprecated-query-may-be-refused", test_a_deprecated_query_may_be_refused);
  g_test_add_func("/limits/kernels-keep-to-their-own-group-limit", test_kernels_keep_to_their_own_group_limit);
  return harness_run();
}
