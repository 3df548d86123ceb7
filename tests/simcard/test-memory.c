/* What the card says of itself, and what each kind of buffer is charged to. */
#include "card-context.h"

#include <string.h>

static cl_ulong device_number(cl_device_info name) {
  cl_ulong number = 0;
  assert_cl(clGetDeviceInfo(card.device, name, sizeof number, &number, NULL));
  return number;
}

static void test_description(void) {
  g_assert_cmpuint(device_number(CL_DEVICE_TYPE), ==, CL_DEVICE_TYPE_GPU);
  g_assert_cmpuint(device_number(CL_DEVICE_HOST_UNIFIED_MEMORY), ==, CL_FALSE);
  g_assert_cmpuint(device_number(CL_DEVICE_GLOBAL_MEM_SIZE), ==, 4 * MIB);
  g_assert_cmpuint(device_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE), ==, MIB);
  g_assert_cmpuint(device_number(CL_DEVICE_SVM_CAPABILITIES), ==, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  cl_uint count = 0;
  g_assert_cmpint(clGetDeviceIDs(card.platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count), ==, CL_DEVICE_NOT_FOUND);
  cl_int status = CL_SUCCESS;
  g_assert_null(clCreateBuffer(card.context, 0, MIB + 1, NULL, &status));
  g_assert_cmpint(status, ==, CL_INVALID_BUFFER_SIZE);
}

static void check_pose(const char *settings, cl_uint vendor_id, gboolean is_nvidia) {
  simcard_configure(settings);
  char extensions[4096];
  assert_cl(clGetDeviceInfo(card.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
  g_assert_cmpuint(device_number(CL_DEVICE_VENDOR_ID), ==, vendor_id);
  g_assert_cmpint(strstr(extensions, "cl_nv_create_buffer") != NULL, ==, is_nvidia);
  g_assert_cmpint(clGetExtensionFunctionAddressForPlatform(card.platform, "clCreateBufferNV") != NULL, ==, is_nvidia);
  g_assert_null(strstr(extensions, "cl_nv_device_attribute_query"));
}

static void test_poses(void) {
  check_pose("pose=generic", 0x51ca, FALSE);
  check_pose("pose=nvidia", 0x10de, TRUE);
  check_pose("pose=amd", 0x1002, FALSE);
}

/* Maps that many buffers of 1 MiB, and returns the first refusal. */
static cl_int map_buffers(cl_mem_flags flags, guint count) {
  cl_int status = CL_SUCCESS;
  for (guint i = 0; i < count && status == CL_SUCCESS; i++) {
    cl_mem buffer = card_context_buffer(flags, MIB, NULL);
    void *host = clEnqueueMapBuffer(card.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, MIB, 0, NULL, NULL, &status);
    if (host)
      card_context_unmap(buffer, host);
  }
  return status;
}

static void test_allocation_is_lazy(void) {
  for (int i = 0; i < 5; i++)
    card_context_buffer(0, MIB, NULL);
  g_assert_cmpuint(simcard_state().device_bytes, ==, 0);
  for (int i = 0; i < 4; i++)
    assert_cl(card_context_write(card.buffers->pdata[i], "x", 1, NULL));
  cl_mem last = card.buffers->pdata[4];
  g_assert_cmpint(card_context_write(last, "x", 1, NULL), ==, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  assert_contains(card.explanation, "clEnqueueWriteBuffer found no device memory");

  g_ptr_array_remove_range(card.buffers, 0, 4);
  g_assert_cmpuint(simcard_state().device_bytes, ==, 4 * MIB);
  assert_cl(clFinish(card.queue));
  assert_cl(card_context_write(last, "x", 1, NULL));
  g_assert_cmpuint(simcard_state().device_bytes, ==, MIB);
  g_assert_cmpuint(simcard_state().device_bytes_peak, ==, 4 * MIB);
}

static void test_pinning_takes_device_memory(void) {
  assert_cl(map_buffers(CL_MEM_ALLOC_HOST_PTR, 4));
  g_assert_cmpint(map_buffers(CL_MEM_ALLOC_HOST_PTR, 1), ==, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

static void test_host_only_buffers_take_none(void) {
  for (int i = 0; i < 8; i++)
    assert_cl(card_context_write(card_context_host_only_buffer(MIB), "x", 1, NULL));
  g_assert_cmpuint(simcard_state().device_bytes_peak, ==, 0);
  g_assert_cmpint(card_context_write(card_context_host_only_buffer(MIB), "x", 1, NULL), ==,
                  CL_MEM_OBJECT_ALLOCATION_FAILURE);
  assert_contains(card.explanation, "no pinned memory");
}

static void test_amd_pins_on_the_host(void) {
  assert_cl(map_buffers(CL_MEM_ALLOC_HOST_PTR, 8));
  g_assert_cmpuint(simcard_state().device_bytes_peak, ==, 0);
  g_assert_cmpint(map_buffers(CL_MEM_ALLOC_HOST_PTR, 1), ==, CL_MAP_FAILURE);
}

static void test_full_rocm_gives_host_memory(void) {
  card_context_buffer(AMD_MEM_PERSISTENT, 3 * MIB, NULL);
  g_assert_cmpuint(simcard_state().device_bytes, ==, 3 * MIB);
  assert_cl(card_context_write(card_context_buffer(0, 2 * MIB, NULL), "x", 1, NULL));
  g_assert_cmpuint(simcard_state().spilled_bytes, ==, 2 * MIB);
}

static void test_persistent_memory(void) {
  assert_cl(map_buffers(AMD_MEM_PERSISTENT, 2));
  g_assert_cmpuint(simcard_state().device_bytes, ==, 2 * MIB);
  g_assert_cmpint(map_buffers(AMD_MEM_PERSISTENT, 1), ==, CL_MAP_FAILURE);
  g_assert_null(clCreateBuffer(card.context, AMD_MEM_PERSISTENT | CL_MEM_ALLOC_HOST_PTR, SMALL, NULL, NULL));
  assert_violation("exclude each other");
}

static void test_persistent_memory_elsewhere(void) {
  g_assert_null(clCreateBuffer(card.context, AMD_MEM_PERSISTENT, SMALL, NULL, NULL));
  assert_violation("only to AMD");
}

static void test_calls_not_simulated(void) {
  g_assert_cmpint(clEnqueueSVMFree(card.queue, 0, NULL, NULL, NULL, 0, NULL, NULL), ==, CL_INVALID_OPERATION);
  assert_violation("clEnqueueSVMFree: the card does not simulate");
}

int main(int argc, char **argv) {
  simcard_install();
  harness_init(&argc, &argv);
  card_context_add("/simcard/memory/description", "memory=4M", test_description);
  card_context_add("/simcard/memory/poses", "", test_poses);
  card_context_add("/simcard/memory/allocation-is-lazy", "memory=4M", test_allocation_is_lazy);
  card_context_add("/simcard/memory/generic-pinning", "memory=4M", test_pinning_takes_device_memory);
  card_context_add("/simcard/memory/nvidia-pinning", "pose=nvidia,memory=4M", test_pinning_takes_device_memory);
  card_context_add("/simcard/memory/nvidia-host-only", "pose=nvidia,memory=4M,pinned=8M",
                   test_host_only_buffers_take_none);
  card_context_add("/simcard/memory/amd-pinning", "pose=amd,memory=4M,pinned=8M", test_amd_pins_on_the_host);
  card_context_add("/simcard/memory/rocm-full", "pose=rocm,memory=4M,persistent=1M", test_full_rocm_gives_host_memory);
  card_context_add("/simcard/memory/amd-persistent", "pose=amd,persistent=2M", test_persistent_memory);
  card_context_add("/simcard/memory/persistent-elsewhere", "pose=nvidia", test_persistent_memory_elsewhere);
  card_context_add("/simcard/memory/calls-not-simulated", "", test_calls_not_simulated);
  return harness_run();
}
