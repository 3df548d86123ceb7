/* The planner, on the facts of devices that are not here. */
#include "engine/plan/planner.h"
#include "engine/scan/workspace.h"
#include "harness.h"
#include "support/units.h"

static const DeviceInfo card = {.name = "card",
                                .type = DEVICE_GPU,
                                .memory_bytes = 16 * GIB,
                                .largest_buffer = 4 * GIB,
                                .has_svm = TRUE,
                                .quirks.host_only_buffers = HOST_ONLY_NVIDIA};
static const DeviceInfo processor = {.name = "cpu",
                                     .type = DEVICE_CPU,
                                     .memory_bytes = 64 * GIB,
                                     .largest_buffer = 16 * GIB,
                                     .shares_host_memory = TRUE};

static PlanRequest request_for(const DeviceInfo *device, guint64 records, guint64 passes) {
  return (PlanRequest){device, shape_of(ELEMENT_BITS, 256), records, 128 * GIB, .passes = passes};
}

static void assert_modes(PlanRequest request, const char *expected) {
  Plan plan;
  g_assert_true(plan_make(&request, &plan, NULL));
  const Segment *segments = plan.arrangement.segments;
  g_autofree char *modes =
      g_strjoin("+", segments[0].mode->choice.name, segments[1].mode ? segments[1].mode->choice.name : NULL, NULL);
  g_assert_cmpstr(modes, ==, expected);
  g_assert_nonnull(plan.reason);
}

static void test_auto(void) {
  assert_modes(request_for(&card, 1000000000, 1), "staged");
  assert_modes(request_for(&card, 1000000, 2), "resident");
  assert_modes(request_for(&card, 1000000000, 2), "resident+staged");
  assert_modes(request_for(&card, 1000000000, PASSES_WORTH_PINNING), "resident+pinned");
  assert_modes(request_for(&card, 10000000000, PASSES_WORTH_PINNING), "resident+staged");
  assert_modes(request_for(&processor, 1000000000, 1), "map");
  assert_modes(request_for(&processor, 1000000000, 2), "zero-copy");
  assert_modes(request_for(&processor, 10000000000, 2), "map");
}

static void test_callers_memory(void) {
  PlanRequest large = request_for(&processor, 4 * GIB / 32, 2), small = request_for(&processor, 256 * MIB / 32, 2);
  large.is_in_callers_memory = small.is_in_callers_memory = TRUE;
  assert_modes(large, "map");
  assert_modes(small, "zero-copy");
  large.device = &card;
  assert_modes(large, "resident");
}

static PlanRequest short_of(guint64 passes, Shortage shortage) {
  PlanRequest request = request_for(&card, 9000000000 / 32, passes);
  request.shortage = shortage;
  return request;
}

static void test_shortages(void) {
  const guint64 free_bytes = 3 * GIB;
  assert_modes(short_of(1, (Shortage){.device_bytes = free_bytes}), "staged");
  assert_modes(short_of(1, (Shortage){.device_bytes = 16 * MIB}), "staged");
  assert_modes(short_of(1, (Shortage){.pinned_bytes = 32 * MIB}), "staged");
  assert_modes(short_of(1, (Shortage){.pins_nothing = TRUE}), "map");
  assert_modes(short_of(3, (Shortage){.device_bytes = free_bytes}), "resident+staged");
  assert_modes(short_of(3, (Shortage){.pins_nothing = TRUE}), "resident");
  assert_modes(short_of(3, (Shortage){.device_bytes = free_bytes, .pins_nothing = TRUE}), "resident+map");
  assert_modes(short_of(100, (Shortage){.device_bytes = free_bytes}), "resident+pinned");
  assert_modes(short_of(100, (Shortage){.device_bytes = free_bytes, .pinned_bytes = GIB}), "resident+staged");
  assert_modes(short_of(100, (Shortage){.device_bytes = free_bytes, .host_refuses_gallery = TRUE}), "resident+staged");

  PlanRequest request = short_of(3, (Shortage){.device_bytes = free_bytes});
  Plan plan;
  g_assert_true(plan_make(&request, &plan, NULL));
  g_assert_cmpuint(plan.arrangement.segments[0].records * 32, >, free_bytes / 10 * 9);
  g_assert_cmpuint(plan.arrangement.segments[1].chunk_records * 32, ==, 64 * MIB);
}

static guint64 random_size(GRand *random, int least_power, int most_power) {
  return (guint64)(g_rand_double_range(random, 1, 2) *
                   (double)(1LL << g_rand_int_range(random, least_power, most_power)));
}

static void check_plan(const PlanRequest *request, const Plan *plan) {
  Charge total = {WORKSPACE_UNITS * plan->unit, WORKSPACE_UNITS * plan->unit};
  guint64 next = 0;
  for (guint i = 0; i < plan->arrangement.segment_count; i++) {
    const Segment *segment = &plan->arrangement.segments[i];
    Charge charge = segment_charge(segment, request->device, request->shape.record_bytes);
    total = (Charge){total.host + charge.host, total.device + charge.device};
    g_assert_cmpuint(segment->first, ==, next);
    g_assert_cmpuint(segment->chunk_records * request->shape.record_bytes, <=, request->device->largest_buffer);
    next += segment->records;
  }
  g_assert_cmpuint(next, ==, request->records);
  g_assert_cmpuint(total.host, <=, request->host_memory);
  g_assert_cmpuint(total.device, <=, MIN(request->device_memory, request->device->memory_bytes));
  PlanNeeds needs = plan_get_needs(plan, request->device, request->shape.record_bytes);
  g_assert_cmpuint(needs.device, ==, total.device);
  if (request->shortage.device_bytes) {
    g_assert_cmpuint(needs.device, <=, request->shortage.device_bytes);
    g_assert_cmpuint(needs.pinned, <=, request->shortage.pins_nothing ? 0 : request->shortage.pinned_bytes);
  }
  g_assert_true(request->mode == plan->mode || request->mode == transfer_mode_get(TRANSFER_AUTO));
}

static void test_budgets_hold(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint made = 0;
  for (int i = 0; i < 20000; i++) {
    PlanRequest request = request_for(i % 3 ? &card : &processor, random_size(random, 0, 34) - 1, 1 + i % 30);
    request.shape = shape_of(ELEMENT_BITS, (guint32)random_size(random, 0, 14));
    request.mode = transfer_mode_get(g_rand_int_range(random, 0, TRANSFER_COUNT));
    request.chunk_bytes = i % 2 ? random_size(random, 4, 32) : 0;
    request.device_memory = random_size(random, 12, 36);
    request.host_memory = random_size(random, 12, 38);
    if (i % 5 == 0)
      request.shortage = (Shortage){.device_bytes = random_size(random, 12, 36),
                                    .pinned_bytes = random_size(random, 20, 30),
                                    .pins_nothing = i % 7 == 0,
                                    .host_refuses_gallery = i % 4 == 0};
    Plan plan;
    g_autoptr(GError) error = NULL;
    if (plan_make(&request, &plan, &error)) {
      check_plan(&request, &plan);
      made++;
    } else {
      assert_contains(error->message, "--");
    }
  }
  g_assert_cmpuint(made, >, 5000);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/planner/auto", test_auto);
  g_test_add_func("/planner/callers-memory", test_callers_memory);
  g_test_add_func("/planner/shortages", test_shortages);
  g_test_add_func("/planner/budgets-hold", test_budgets_hold);
  return harness_run();
}
