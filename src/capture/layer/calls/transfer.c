#include "capture/layer/calls/transfer.h"

cl_int transfer_end_with_host(TracedCommand *it, Place place, HostBox host, cl_bool blocking) {
  memory_describe(place, &it->call);
  it->call.memory = memory_of_pointer(host.first);
  it->call.host_address = (guintptr)host.first;
  it->call.bytes = host_box_get_bytes(&host);
  it->host = host;
  it->call.traffic = it->call.activity == ACTIVITY_WRITE ? TRAFFIC_UPLOAD : TRAFFIC_DOWNLOAD;
  return command_end(it, blocking);
}

cl_int transfer_end_copy(TracedCommand *it, Place from, Place to, guint64 bytes, cl_bool blocking) {
  TraceRecord source = {0};
  TraceRecord target = {0};
  memory_describe(from, &source);
  memory_describe(to, &target);
  gboolean crosses = memory_is_pinned(source.memory) != memory_is_pinned(target.memory);
  gboolean downloads = crosses && memory_is_pinned(target.memory);
  if (crosses)
    it->call.traffic = downloads ? TRAFFIC_DOWNLOAD : TRAFFIC_UPLOAD;
  it->call.buffer = downloads ? source.buffer : target.buffer;
  it->call.offset = downloads ? source.offset : target.offset;
  it->call.row_bytes = downloads ? source.row_bytes : target.row_bytes;
  it->call.other_buffer = downloads ? target.buffer : source.buffer;
  it->call.memory = downloads ? target.memory : source.memory;
  it->call.bytes = bytes;
  return command_end(it, blocking);
}

cl_int transfer_end_pointer_copy(TracedCommand *it, void *to, const void *from, guint64 bytes, cl_bool blocking) {
  gboolean writes = memory_of_pointer(to) == MEMORY_SVM;
  gboolean reads = memory_of_pointer(from) == MEMORY_SVM;
  if (!writes && !reads)
    it->host = host_stretch(to, bytes);
  if (writes == reads)
    return transfer_end_copy(it, in_svm(from), in_svm(to), bytes, blocking);
  it->call.activity = writes ? ACTIVITY_WRITE : ACTIVITY_READ;
  return transfer_end_with_host(it, in_svm(writes ? to : from), host_stretch(writes ? from : to, bytes), blocking);
}

void transfer_log_pointer_allocation(TraceRecord *call, cl_context context, const void *address, guint64 bytes) {
  call->device = context_get_facts(context).number;
  call->buffer = call->id;
  call->memory = MEMORY_SVM;
  call->bytes = bytes;
  call->host_address = (guintptr)address;
  if (address)
    memory_add(in_svm(address), call);
  call_log(call);
}

cl_int transfer_end_fill(TracedCommand *it, Place place, guint64 bytes) {
  memory_describe(place, &it->call);
  it->call.bytes = bytes;
  return command_end(it, CL_FALSE);
}

/* Whether the device may hold its own copy of the command's buffer, which mapping and migrating then move. */
static gboolean may_cross_link(const TracedCommand *it) {
  return it->queue && !it->queue->device.shares_host_memory && it->call.memory != MEMORY_VENDOR_PINNED &&
         it->call.memory != MEMORY_PERSISTENT;
}

cl_int transfer_end_map(TracedCommand *it, Place place, const void *host, guint64 bytes, cl_map_flags flags,
                        cl_bool blocking) {
  memory_describe(place, &it->call);
  it->call.host_address = (guintptr)host;
  it->call.bytes = bytes;
  it->call.flags = flags;
  it->host = host_stretch(host, bytes);
  if (may_cross_link(it) && !(flags & CL_MAP_WRITE_INVALIDATE_REGION))
    it->call.traffic = TRAFFIC_DOWNLOAD;
  if (command_accepted(it))
    memory_add_mapping(place, &it->call);
  return command_end(it, blocking);
}

cl_int transfer_end_unmap(TracedCommand *it, Place place, const void *host) {
  memory_describe(place, &it->call);
  it->call.host_address = (guintptr)host;
  memory_end_mapping(place, &it->call);
  if (may_cross_link(it) && it->call.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
    it->call.traffic = TRAFFIC_UPLOAD;
  return command_end(it, CL_FALSE);
}

cl_int transfer_end_migration(TracedCommand *it, Place first, guint64 bytes, cl_mem_migration_flags flags) {
  memory_describe(first, &it->call);
  it->call.bytes = bytes;
  it->call.flags = flags;
  if (may_cross_link(it) && !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
    it->call.traffic = flags & CL_MIGRATE_MEM_OBJECT_HOST ? TRAFFIC_DOWNLOAD : TRAFFIC_UPLOAD;
  return command_end(it, CL_FALSE);
}
