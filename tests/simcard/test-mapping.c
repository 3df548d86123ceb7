/* Host bytes and device bytes, and the rules of maps. */
#include "card-context.h"

#include <string.h>

static void test_bytes_cross_at_map_and_unmap(void) {
  const cl_mem_flags kinds[] = {0, CL_MEM_ALLOC_HOST_PTR, AMD_MEM_PERSISTENT};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    cl_mem buffer = card_context_buffer(kinds[i], SMALL, NULL);
    assert_buffer(buffer, SIMCARD_POISON);
    card_context_unmap(buffer, memset(card_context_map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, SMALL), 7, SMALL));
    assert_cl(card_context_launch(buffer, buffer, 1, NULL));

    guint8 *host = clEnqueueMapBuffer(card.queue, buffer, CL_FALSE, CL_MAP_READ, 0, SMALL, 0, NULL, NULL, NULL);
    assert_bytes(host, SIMCARD_POISON);
    assert_cl(clFinish(card.queue));
    assert_bytes(host, 8);
    card_context_unmap(buffer, host);
    assert_bytes(host, SIMCARD_POISON);

    assert_bytes(card_context_map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, SMALL), SIMCARD_POISON);
    card_context_unmap(buffer, host);
  }
}

static void test_borrowed_memory_has_a_shadow(void) {
  static guint8 host[SMALL];
  cl_mem buffer = card_context_buffer(CL_MEM_USE_HOST_PTR, SMALL, memset(host, 1, SMALL));
  assert_cl(clEnqueueMigrateMemObjects(card.queue, 1, &buffer, 0, 0, NULL, NULL));
  assert_cl(clFinish(card.queue));
  memset(host, 9, SMALL);
  assert_cl(card_context_launch(buffer, buffer, 1, NULL));
  assert_buffer(buffer, 2);
  assert_bytes(host, 9);

  g_assert_true(card_context_map(buffer, CL_MAP_WRITE, SMALL) == host);
  assert_bytes(host, 2);
  card_context_unmap(buffer, memset(host, 3, SMALL));
  assert_buffer(buffer, 3);
  assert_bytes(host, 3);
}

static void test_partial_map(void) {
  guint8 host[SMALL];
  cl_mem buffer = card_context_buffer_of(1);
  guint8 *part = clEnqueueMapBuffer(card.queue, buffer, CL_TRUE, CL_MAP_WRITE, 100, 2, 0, NULL, NULL, NULL);
  part[1] = 5;
  card_context_unmap(buffer, part);
  assert_cl(clEnqueueReadBuffer(card.queue, buffer, CL_TRUE, 99, 4, host, 0, NULL, NULL));
  g_assert_cmpmem(host, 4, "\1\1\5\1", 4);
}

static void test_write_after_unmap(void) {
  cl_mem buffer = card_context_buffer_of(1);
  guint8 *host = card_context_map(buffer, CL_MAP_WRITE, SMALL);
  card_context_unmap(buffer, host);
  host[SMALL - 1] = 2;
  assert_buffer(buffer, 1);
  g_ptr_array_remove(card.buffers, buffer);
  assert_violation("wrote through a pointer");
}

static void assert_refused(cl_int status, const char *report) {
  g_assert_cmpint(status, <, 0);
  assert_violation(report);
}

static void test_mapped_buffer_is_refused(void) {
  cl_mem buffer = card_context_buffer_of(1), other = card_context_buffer_of(0);
  guint8 *host = card_context_map(buffer, CL_MAP_WRITE, 1);
  assert_refused(card_context_launch(buffer, other, 0, NULL), "clEnqueueNDRangeKernel: the buffer is mapped");
  assert_refused(clEnqueueCopyBuffer(card.queue, buffer, other, 8, 8, 8, 0, NULL, NULL), "is mapped");
  card_context_unmap(buffer, host);

  host = card_context_map(buffer, CL_MAP_READ, 1);
  assert_refused(card_context_write(buffer, "x", 1, NULL), "is mapped");
  assert_cl(clEnqueueCopyBuffer(card.queue, buffer, other, 0, 0, SMALL, 0, NULL, NULL));
  card_context_unmap(buffer, host);
  assert_buffer(other, 1);
}

static void test_use_that_overtakes_an_unmap(void) {
  cl_mem buffer = card_context_buffer_of(1);
  guint8 *host = memset(card_context_map(buffer, CL_MAP_WRITE, SMALL), 2, SMALL);
  assert_cl(clEnqueueUnmapMemObject(card.other_queue, buffer, host, 0, NULL, NULL));
  assert_buffer(buffer, 1);
  assert_violation("ran while the buffer was mapped");
  assert_cl(clFinish(card.other_queue));
  assert_buffer(buffer, 2);
}

static void test_write_from_a_mapped_pointer(void) {
  cl_mem pinned = card_context_host_only_buffer(SMALL), buffer = card_context_buffer_of(0);
  guint8 *host = memset(card_context_map(pinned, CL_MAP_WRITE, SMALL), 4, SMALL);
  assert_cl(card_context_write(buffer, host, SMALL, NULL));
  card_context_unmap(pinned, host);
  assert_buffer(buffer, 4);
  assert_refused(card_context_write(buffer, host, SMALL, NULL), "host pointer is not mapped");

  host = card_context_map(pinned, CL_MAP_READ, SMALL);
  assert_refused(clEnqueueReadBuffer(card.queue, buffer, CL_TRUE, 0, 1, host, 0, NULL, NULL), "for writing");
  assert_cl(clEnqueueWriteBuffer(card.other_queue, buffer, CL_FALSE, 0, SMALL, host, 0, NULL, NULL));
  card_context_unmap(pinned, host);
  assert_cl(clFinish(card.other_queue));
  assert_violation("ran while its host pointer was not mapped");
  assert_buffer(buffer, SIMCARD_POISON);
}

static cl_int try_map(cl_mem buffer, cl_map_flags flags, gsize offset) {
  cl_int status = CL_SUCCESS;
  clEnqueueMapBuffer(card.queue, buffer, CL_TRUE, flags, offset, 8, 0, NULL, NULL, &status);
  return status;
}

static void test_bad_maps(void) {
  cl_mem buffer = card_context_buffer_of(1), sealed = card_context_buffer(CL_MEM_HOST_NO_ACCESS, SMALL, NULL);
  assert_refused(try_map(sealed, CL_MAP_READ, 0), "flags forbid");
  assert_refused(card_context_write(sealed, "x", 1, NULL), "flags forbid");
  assert_refused(try_map(buffer, CL_MAP_READ, SMALL - 7), "no part of a buffer");
  guint8 *host = card_context_map(buffer, CL_MAP_READ, SMALL);
  assert_refused(try_map(buffer, CL_MAP_WRITE, 8), "already mapped");
  assert_cl(try_map(buffer, CL_MAP_READ, 8));
  card_context_unmap(buffer, host + 8);
  assert_bytes(host, 1);
  card_context_unmap(buffer, host);
  assert_refused(clEnqueueUnmapMemObject(card.queue, buffer, host, 0, NULL, NULL), "not mapped");
}

static void test_svm(void) {
  cl_mem result = card_context_buffer_of(0);
  guint8 *svm = clSVMAlloc(card.context, CL_MEM_READ_ONLY, SMALL + SMALL, 0);
  assert_cl(clEnqueueSVMMap(card.queue, CL_TRUE, CL_MAP_WRITE, svm + SMALL, SMALL, 0, NULL, NULL));
  memset(svm + SMALL, 6, SMALL);
  assert_cl(clSetKernelArgSVMPointer(card_context_kernel(), 0, svm + SMALL));
  assert_refused(card_context_launch_into(result, 1, NULL), "is mapped");
  assert_cl(clEnqueueSVMUnmap(card.queue, svm + SMALL, 0, NULL, NULL));
  assert_cl(card_context_launch_into(result, 1, NULL));
  assert_buffer(result, 7);
  assert_bytes(svm + SMALL, SIMCARD_POISON);

  assert_cl(card_context_launch_into(result, 1, NULL));
  clSVMFree(card.context, svm);
  assert_violation("clSVMFree: commands that use the allocation have not finished");
}

static void test_host_only_map_overtakes_a_copy(void) {
  cl_mem from = card_context_buffer_of(7), to = card_context_host_only_buffer(SMALL);
  cl_event mapped = NULL;
  assert_cl(clEnqueueCopyBuffer(card.queue, from, to, 0, 0, SMALL, 0, NULL, NULL));
  guint8 *host = clEnqueueMapBuffer(card.queue, to, CL_FALSE, CL_MAP_READ, 0, SMALL, 0, NULL, &mapped, NULL);
  assert_cl(clWaitForEvents(1, &mapped));
  assert_bytes(host, SIMCARD_POISON);
  assert_cl(clFinish(card.queue));
  assert_bytes(host, 7);
  assert_cl(clReleaseEvent(mapped));
  card_context_unmap(to, host);
}

int main(int argc, char **argv) {
  simcard_install();
  harness_init(&argc, &argv);
  card_context_add("/simcard/mapping/bytes-cross-at-map-and-unmap", "pose=amd", test_bytes_cross_at_map_and_unmap);
  card_context_add("/simcard/mapping/borrowed-memory-has-a-shadow", "", test_borrowed_memory_has_a_shadow);
  card_context_add("/simcard/mapping/partial-map", "", test_partial_map);
  card_context_add("/simcard/mapping/write-after-unmap", "", test_write_after_unmap);
  card_context_add("/simcard/mapping/mapped-buffer-is-refused", "", test_mapped_buffer_is_refused);
  card_context_add("/simcard/mapping/use-that-overtakes-an-unmap", "", test_use_that_overtakes_an_unmap);
  card_context_add("/simcard/mapping/write-from-a-mapped-pointer", "pose=nvidia", test_write_from_a_mapped_pointer);
  card_context_add("/simcard/mapping/host-only-map-overtakes-a-copy", "pose=nvidia,hold=600000",
                   test_host_only_map_overtakes_a_copy);
  card_context_add("/simcard/mapping/bad-maps", "", test_bad_maps);
  card_context_add("/simcard/mapping/svm", "", test_svm);
  return harness_run();
}
