/* Shared virtual memory, and the commands on it. */
#include "capture/layer/calls/transfer.h"

typedef void (*FreeFunc)(cl_command_queue queue, cl_uint count, void **addresses, void *data);

static void *allocate(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  TraceRecord call = call_begin("clSVMAlloc", ACTIVITY_ALLOCATE);
  void *address = next.clSVMAlloc(context, flags, bytes, alignment);
  call_returned(&call, address ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
  call.flags = flags;
  transfer_log_pointer_allocation(&call, context, address, bytes);
  return address;
}

static void release(cl_context context, void *address) {
  TraceRecord call = call_begin("clSVMFree", ACTIVITY_RELEASE);
  gboolean known = memory_release(in_svm(address), &call);
  next.clSVMFree(context, address);
  call_returned(&call, CL_SUCCESS);
  if (known)
    call_log(&call);
}

/* A program that gives its own function frees the memory there. Otherwise each address gets a record of its release. */
static cl_int release_later(cl_command_queue queue, cl_uint count, void **addresses, FreeFunc function, void *data,
                            ORDER_PARAMETERS) {
  TracedCommand it;
  if (function)
    contents_give_up_all();
  ENQUEUE(&it, clEnqueueSVMFree, ACTIVITY_OTHER, count, addresses, function, data);
  cl_int status = command_end(&it, CL_FALSE);
  for (cl_uint i = 0; status == CL_SUCCESS && !function && i < count; i++) {
    TraceRecord call = call_begin("clEnqueueSVMFree", ACTIVITY_RELEASE);
    call_returned(&call, CL_SUCCESS);
    if (memory_release(in_svm(addresses[i]), &call))
      call_log(&call);
  }
  return status;
}

static cl_int copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                   ORDER_PARAMETERS) {
  TracedCommand it;
  contents_before_read(to, bytes);
  ENQUEUE(&it, clEnqueueSVMMemcpy, ACTIVITY_COPY, blocking, to, from, bytes);
  return transfer_end_pointer_copy(&it, to, from, bytes, blocking);
}

static cl_int fill(cl_command_queue queue, void *address, const void *pattern, size_t pattern_bytes, size_t bytes,
                   ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueSVMMemFill, ACTIVITY_OTHER, address, pattern, pattern_bytes, bytes);
  it.host = host_stretch(address, bytes);
  return transfer_end_fill(&it, in_svm(address), bytes);
}

static cl_int map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *address, size_t bytes,
                  ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueSVMMap, ACTIVITY_MAP, blocking, flags, address, bytes);
  return transfer_end_map(&it, in_svm(address), address, bytes, flags, blocking);
}

static cl_int unmap(cl_command_queue queue, void *address, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueSVMUnmap, ACTIVITY_UNMAP, address);
  return transfer_end_unmap(&it, in_svm(address), address);
}

/* A size of 0, or no sizes, means a whole allocation. */
static cl_int migrate(cl_command_queue queue, cl_uint count, const void **addresses, const size_t *sizes,
                      cl_mem_migration_flags flags, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueSVMMigrateMem, ACTIVITY_OTHER, count, addresses, sizes, flags);
  guint64 bytes = 0;
  for (cl_uint i = 0; command_accepted(&it) && i < count; i++)
    bytes += sizes && sizes[i] ? sizes[i] : memory_get_svm_bytes(addresses[i]);
  return transfer_end_migration(&it, in_svm(bytes ? addresses[0] : NULL), bytes, flags);
}

void svm_install(cl_icd_dispatch *table) {
  table->clSVMAlloc = allocate;
  table->clSVMFree = release;
  table->clEnqueueSVMFree = release_later;
  table->clEnqueueSVMMemcpy = copy;
  table->clEnqueueSVMMemFill = fill;
  table->clEnqueueSVMMap = map;
  table->clEnqueueSVMUnmap = unmap;
  table->clEnqueueSVMMigrateMem = migrate;
}
