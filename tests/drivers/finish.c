/* Waiting for a device, on a driver whose clFinish may return early, as Rusticl 22's does after a flush. */
#include "harness.h"
#include "support/units.h"
#include "transfer/memory.h"

#include <string.h>

#define BYTES (32 * MIB)

static void test_a_flushed_read_has_arrived(void) {
  g_autoptr(GArray) devices = devices_list(NULL);
  g_autoptr(Device) device = device_open(devices_select(devices, NULL, NULL), NULL, NULL);
  g_autoptr(Buffer) host = memory_allocate_mapped(device, MEMORY_HEAP, BYTES, NULL);
  g_autoptr(Buffer) remote = memory_allocate(device, MEMORY_DEVICE, BYTES, NULL);
  EnqueueInfo enqueue = {.queue = QUEUE_READBACK};
  Region region = {.buffer = remote};
  memset(host->mapped, 1, BYTES);
  g_assert_true(enqueue_zero(enqueue, region, BYTES, NULL));
  g_assert_true(enqueue_read(enqueue, buffer_host_side(host, 0), region, BYTES, NULL));
  g_assert_true(device_flush(device, QUEUE_READBACK, NULL));
  g_assert_true(device_finish(device, NULL));
  g_assert_cmpuint(host->mapped[0] + host->mapped[BYTES - 1], ==, 0);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/finish/a-flushed-read-has-arrived", test_a_flushed_read_has_arrived);
  return harness_run();
}
