/* The simulated card fails for good at its Nth call, under the real command line. */
#include "shell-case.h"

#define LOST_AT(call) "OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=pose=nvidia,fail_for_good=" call " "
#define TRACED MATCH FOR_EVER "--trace trace.json "
#define FAILED "failed with CL_OUT_OF_RESOURCES (-5)"
#define KEPT_THE_SCANS "has_traced '\"scan\"'; riffle diagnose trace.json | grep Verdict"

static const ShellCase shell_cases[] = {
    {"while-listing", LOST_AT("3") TRACED, 1, FAILED},
    {"while-setting-up", LOST_AT("30") TRACED, 1, FAILED, "has_traced place"},
    {"while-resident", LOST_AT("2000") TRACED "--transfer resident", 1, FAILED, KEPT_THE_SCANS},
    {"while-streaming", LOST_AT("2001") TRACED "--transfer staged --chunk 4K", 1, FAILED, KEPT_THE_SCANS},
    {"while-mapping", LOST_AT("2002") TRACED "--transfer map --chunk 4K", 1, FAILED, KEPT_THE_SCANS},
    {"with-two-devices",
     "POCL_DEVICES='pthread pthread' " LOST_AT("2003") TRACED "--device all --transfer staged --chunk 4K", 1, FAILED,
     KEPT_THE_SCANS},
    {"as-not-available", LOST_AT("2000,fail_status=-2") TRACED, 1,
     "CL_DEVICE_NOT_AVAILABLE (-2); check the device's driver", KEPT_THE_SCANS},
    {"under-bench", LOST_AT("200,fail_status=-2") "riffle bench link --quick --json >figures", 1,
     "CL_DEVICE_NOT_AVAILABLE", "test ! -s figures"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("lost-device", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
