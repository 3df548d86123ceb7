/* Each describes a command of one shape, whatever it moves between, and ends it. */
#pragma once

#include "capture/layer/calls/command.h"
#include "capture/layer/contents.h"
#include "capture/layer/objects/memory.h"

/* A write or a read, by the command's activity. */
cl_int transfer_end_with_host(TracedCommand *it, Place place, HostBox host, cl_bool blocking);
cl_int transfer_end_copy(TracedCommand *it, Place from, Place to, guint64 bytes, cl_bool blocking);
/* A copy of SVM or USM, which is a write or a read where only one of its ends is on the host's side. */
cl_int transfer_end_pointer_copy(TracedCommand *it, void *to, const void *from, guint64 bytes, cl_bool blocking);
/* Describes and logs a call that allocated SVM or USM, and has returned. */
void transfer_log_pointer_allocation(TraceRecord *call, cl_context context, const void *address, guint64 bytes);
cl_int transfer_end_fill(TracedCommand *it, Place place, guint64 bytes);
cl_int transfer_end_map(TracedCommand *it, Place place, const void *host, guint64 bytes, cl_map_flags flags,
                        cl_bool blocking);
cl_int transfer_end_unmap(TracedCommand *it, Place place, const void *host);
/* `first` stands for all that migrates. */
cl_int transfer_end_migration(TracedCommand *it, Place first, guint64 bytes, cl_mem_migration_flags flags);
