/* How a card is connected, from a made-up sysfs and the simulated card. */
#include "trace/pcie.h"

#include "bench/stored.h"
#include "harness.h"
#include "transfer/memory.h"

#include <string.h>

#define ADDRESS "0000:3b:00.0"
#define ON_CARD "OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=bus=59,link=4G "
#define NARROW_TEXT "PCIe 3 x4, where the card can do PCIe 4 x16; address " ADDRESS "; NUMA node 1"

/* A card of PCIe 4 x16 in an older slot of four lanes, below two bridges and a root port. */
static void make_tree(const char *card_vendor, const char *bridge_vendor) {
  g_autoptr(Outcome) made = harness_shell(
      "rm -rf devices root; mkdir -p devices root/upper/lower/card; ln -s ../root/upper/lower/card devices/" ADDRESS
      "; cd root; echo 0x1022 >vendor; cd upper; echo %s | tee vendor >lower/vendor; "
      "echo '32.0 GT/s PCIe' | tee max_link_speed >current_link_speed; echo 8 | tee max_link_width "
      ">current_link_width; "
      "cd lower/card; echo %s >vendor; echo 0x030200 >class; echo 1 >numa_node; "
      "echo '16.0 GT/s PCIe' >max_link_speed; echo 16 >max_link_width; "
      "echo '8.0 GT/s PCIe' >current_link_speed; echo 4 >current_link_width",
      bridge_vendor, card_vendor);
  assert_outcome(made, 0, "");
}

static void set_file(const char *name, const char *text) {
  g_autofree char *path = g_build_filename("devices", ADDRESS, name, NULL);
  harness_write(path, text, -1);
}

/* Answers the queries of Khronos, NVIDIA and AMD, but not NVIDIA's for the domain. */
static gboolean answer(void *device, guint32 name, gsize bytes, void *value) {
  guint32 words[6] = {0};
  guint8 *topology = (guint8 *)words;
  if (name == 0x410f) {
    words[1] = 0x3b;
  } else if (name == 0x4008) {
    words[0] = 0x3b;
  } else if (name == 0x4037) {
    words[0] = 1;
    topology[21] = 0x3b;
  } else if (name != 0x4009) {
    return FALSE;
  }
  memcpy(value, words, bytes);
  return TRUE;
}

static LinkReadings read_link(const char *extensions) {
  LinkReadings readings = {0};
  pcie_find_card(&readings.link, extensions, answer, NULL);
  pcie_take_reading(&readings, NULL);
  return readings;
}

static void test_each_query_finds_the_card(void) {
  make_tree("0x10de", "0x10b5");
  const char *const extensions[] = {"cl_khr_pci_bus_info", "cl_nv_device_attribute_query",
                                    "cl_amd_device_attribute_query"};
  for (gsize i = 0; i < G_N_ELEMENTS(extensions); i++) {
    DeviceLink link = read_link(extensions[i]).link;
    g_assert_cmpstr(link.address, ==, ADDRESS);
    g_assert_true(link.generation == 3 && link.lanes == 4 && link.card_generation == 4 && link.card_lanes == 16);
    g_assert_cmpuint(link.card_node, ==, 2);
  }
  g_assert_cmpuint(read_link("cl_khr_fp64").link.card_lanes, ==, 0);
}

static void test_the_best_reading_is_kept(void) {
  make_tree("0x10de", "0x10b5");
  LinkReadings readings = read_link("cl_khr_pci_bus_info");
  set_file("current_link_speed", "2.5 GT/s PCIe\n");
  g_assert_false(pcie_take_reading(&readings, NULL));
  set_file("current_link_speed", "16.0 GT/s PCIe\n");
  set_file("current_link_width", "16\n");
  g_assert_true(pcie_take_reading(&readings, NULL));
  g_assert_false(link_is_narrow(&readings.link));
}

static void test_a_switch_on_the_card_is_passed(void) {
  make_tree("0x1002", "0x1002");
  DeviceLink link = read_link("cl_khr_pci_bus_info").link;
  g_assert_true(link.generation == 5 && link.lanes == 8 && !link_is_narrow(&link));
}

static void test_what_is_unknown_stays_so(void) {
  make_tree("0x10de", "0x10b5");
  set_file("current_link_speed", "Unknown\n");
  set_file("numa_node", "-1\n");
  DeviceLink link = read_link("cl_khr_pci_bus_info").link;
  g_assert_true(link.generation == 0 && link.card_node == 0 && !link_is_narrow(&link));
  set_file("class", "0x020000\n");
  g_assert_cmpuint(read_link("cl_khr_pci_bus_info").link.card_lanes, ==, 0);
}

static void test_commands_give_it(void) {
  make_tree("0x10de", "0x10b5");
  g_autoptr(Outcome) devices = harness_shell(ON_CARD "riffle devices");
  assert_contains(devices->out, "Link       " NARROW_TEXT);

  g_autoptr(Outcome) bench =
      harness_shell(ON_CARD "riffle bench link --size 4K --repeat 1 --host-memory 32M --json >link.json");
  assert_outcome(bench, 0, "");
  g_autoptr(BenchReport) report = bench_report_load("link.json", NULL);
  g_assert_true(link_is_narrow(&report->pcie) && report->pcie.card_node == 2);
  assert_contains(report->suites[BENCH_LINK].answers->pdata[0], NARROW_TEXT);
}

static void test_traces_carry_it(void) {
  make_tree("0x10de", "0x10b5");
  set_file("current_link_speed", "2.5 GT/s PCIe\n");
  set_file("current_link_width", "1\n");
  link_rate_store("Simulated card (generic)", "any", (LinkRate){.upload = 210e6, .download = 205e6});
  g_autoptr(Outcome) traced =
      harness_shell(ON_CARD "riffle trace -o t.json -- \"$RIFFLE_FAULT_PROGRAM\" pageable-transfer cured 4M 2 0 && "
                            "grep riffle_device t.json | tail -n 1");
  assert_outcome(traced, 0, "");
  assert_contains(traced->out, "\"upload_rate\":210000000");
  assert_contains(traced->out, "\"generation\":1,\"lanes\":1,\"card_generation\":4,\"card_lanes\":16,\"card_node\":1");
}

static void test_the_engine_reads_it_after_a_transfer(void) {
  make_tree("0x10de", "0x10b5");
  g_autoptr(GArray) devices = devices_list(NULL);
  DeviceInfo info = g_array_index(devices, DeviceInfo, 0);
  pcie_find_card(&info.link, "cl_khr_pci_bus_info", answer, NULL);
  g_autoptr(Trace) trace = trace_new(TRACE_BATCH_RECORDS);
  g_autoptr(Device) device = device_open(&info, trace, NULL);
  g_autoptr(Buffer) pinned = memory_allocate_mapped(device, MEMORY_ALLOC_HOST, PCIE_LOAD_BYTES, NULL);
  g_autoptr(Buffer) remote = memory_allocate(device, MEMORY_DEVICE, PCIE_LOAD_BYTES, NULL);
  g_assert_true(enqueue_write((EnqueueInfo){QUEUE_UPLOAD, .traffic = TRAFFIC_UPLOAD}, (Region){remote, 0},
                              buffer_host_side(pinned, 0), PCIE_LOAD_BYTES, NULL));
  g_assert_true(device_finish(device, NULL));
  DeviceLink link = {0};
  TracePosition position = {0};
  for (TraceRecord record; trace_read(trace, &position, &record, 1);) {
    if (record.kind == RECORD_DEVICE)
      link = record.link;
  }
  g_assert_true(link_is_narrow(&link));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_setenv("RIFFLE_PCI_DEVICES", "devices", TRUE);
  g_test_add_func("/pcie/each-query-finds-the-card", test_each_query_finds_the_card);
  g_test_add_func("/pcie/the-best-reading-is-kept", test_the_best_reading_is_kept);
  g_test_add_func("/pcie/a-switch-on-the-card-is-passed", test_a_switch_on_the_card_is_passed);
  g_test_add_func("/pcie/what-is-unknown-stays-so", test_what_is_unknown_stays_so);
  g_test_add_func("/pcie/commands-give-it", test_commands_give_it);
  g_test_add_func("/pcie/traces-carry-it", test_traces_carry_it);
  g_test_add_func("/pcie/the-engine-reads-it-after-a-transfer", test_the_engine_reads_it_after_a_transfer);
  return harness_run();
}
