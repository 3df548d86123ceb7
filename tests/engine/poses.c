/* What the engine picks, and where its memory goes, under the poses of AMD's, Intel's and Mesa's drivers. The facts are
 * given here, and bench-poses shows that the measurement finds the same. */
#include "device/facts.h"
#include "engine/card-setup.h"
#include "support/units.h"

#define GALLERY_BYTES (4 * MIB)

typedef struct {
  const char *name, *pose, *facts;
  const char *once, *repeated, *rest, *readback; /* `rest` is of a gallery that outgrows the device's budget */
} Case;

static const Case cases[] = {
    {"rocm", "rocm", "", "staged", "resident", "pinned", "read-pinned"},
    {"arc", "arc", "", "staged", "resident", "pinned", "read-pinned"},
    {"rusticl-card", "rusticl-card", "pinning-gains-nothing", "staged", "resident", "staged", "read-pinned"},
    {"apu", "apu", "device-maps-copy", "map-host-ptr", "zero-copy", NULL, "use-host-ptr"},
    {"rusticl", "rusticl", "device-maps-copy,alloc-host-maps-copy", "map-host-ptr", "zero-copy", NULL, "use-host-ptr"},
    {"nothing-direct", "rusticl", "device-maps-copy,alloc-host-maps-copy,use-host-maps-copy", "staged", "resident",
     "pinned", "read"},
};

/* Holds a search to the plain scan, and returns what was picked. */
static RifflePlacementStats check(const char *settings, const char *words) {
  simcard_configure(settings);
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), GALLERY_BYTES / 32, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  RiffleMatcher *matcher = riffle_matcher_new();
  search_setup_check(matcher, gallery, probes, "%s", words);
  const RifflePlacementStats *stats = riffle_matcher_get_placement_stats(matcher);
  RifflePlacementStats picked = {.transfer = g_intern_string(stats->transfer),
                                 .rest_transfer = g_intern_string(stats->rest_transfer),
                                 .readback = g_intern_string(stats->readback),
                                 .reason = g_intern_string(stats->reason),
                                 .resident_records = stats->resident_records};
  riffle_matcher_free(matcher);
  assert_card_is_clean();
  return picked;
}

static void test_auto(gconstpointer data) {
  const Case *it = data;
  g_setenv(FACTS_VARIABLE, it->facts, TRUE);
  g_autofree char *settings = g_strdup_printf("pose=%s,hold=2000,memory=64M", it->pose);
  RifflePlacementStats once = check(settings, "repeat=1"), repeated = check(settings, "repeat=100 device-memory=2M");
  g_assert_cmpstr(once.transfer, ==, it->once);
  g_assert_cmpstr(once.readback, ==, it->readback);
  g_assert_cmpstr(repeated.transfer, ==, it->repeated);
  g_assert_cmpstr(repeated.rest_transfer, ==, it->rest);
  g_setenv(FACTS_VARIABLE, "", TRUE);
}

static void test_rocm_spills_nothing(void) {
  RifflePlacementStats picked = check("pose=rocm,memory=64M,taken=62M", "repeat=3");
  g_assert_cmpuint(simcard_state().spilled_bytes, ==, 0);
  g_assert_cmpuint(picked.resident_records * 32, >, 900 * KIB);
  assert_contains(picked.reason, "other programs");
}

/* Selection on the device takes its space during a search, by which time the card may have filled. */
static void test_room_follows_free_memory(void) {
  simcard_configure("pose=rocm,memory=64M");
  g_autoptr(GArray) devices = devices_list(NULL);
  g_autoptr(Device) device = device_open(&g_array_index(devices, DeviceInfo, 0), NULL, NULL);
  device_get_budget(device)->limit.device = 32 * MIB;
  g_assert_cmpuint(device_get_room(device), ==, 32 * MIB);
  simcard_configure("pose=rocm,memory=64M,taken=54M");
  g_assert_cmpuint(device_get_room(device), ==, 9 * MIB);
}

static void test_persistent_only_where_real(void) {
  const char *const poses[] = {"pose=amd", "pose=rocm", "pose=apu", "pose=rusticl-card"};
  for (gsize i = 0; i < G_N_ELEMENTS(poses); i++) {
    simcard_configure(poses[i]);
    g_auto(GStrv) transfers = search_setup_dup_supported("transfer");
    g_assert_cmpint(g_strv_contains((const char *const *)transfers, "persistent"), ==, i == 0);
  }
}

/* The gallery fits the two cards together, but not if each also held the other's part. */
static void test_two_cards_hold_their_own(gconstpointer settings) {
  RifflePlacementStats picked = check(settings, "device=all repeat=3");
  g_assert_cmpuint(picked.resident_records * 32, ==, GALLERY_BYTES);
  check(settings, "device=all transfer=pageable chunk=256K");
}

int main(int argc, char **argv) {
  g_setenv("POCL_DEVICES", "pthread pthread", TRUE);
  g_setenv(FACTS_VARIABLE, "", TRUE);
  harness_init(&argc, &argv);
  simcard_install();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/poses/auto/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_auto);
  }
  g_test_add_func("/poses/rocm-spills-nothing", test_rocm_spills_nothing);
  g_test_add_func("/poses/room-follows-free-memory", test_room_follows_free_memory);
  g_test_add_func("/poses/persistent-only-where-real", test_persistent_only_where_real);
  g_test_add_data_func("/poses/two-cards/arc", "pose=arc,memory=4M", test_two_cards_hold_their_own);
  g_test_add_data_func("/poses/two-cards/rusticl", "pose=rusticl-card,memory=4M", test_two_cards_hold_their_own);
  return harness_run();
}
