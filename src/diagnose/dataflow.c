#include "diagnose/dataflow.h"

#include <string.h>

const char *dataflow_why_unknown(const OperationTable *table) {
  if (!table->facts.has_details)
    return "the trace does not say which buffers each kernel uses";
  return table->facts.lost_records > 0 ? "a buffer's use may be among the records that were lost" : NULL;
}

static gboolean is_fill(const Operation *operation) {
  return operation->activity == ACTIVITY_OTHER && strstr(operation->name, "Fill");
}

/* A migration changes no byte, unless its flags give the contents up. */
static gboolean is_migration(const Operation *operation) {
  return operation->activity == ACTIVITY_OTHER && strstr(operation->name, "Migrate");
}

Accesses dataflow_get_accesses(const OperationTable *table, const Operation *operation) {
  Accesses accesses = {.operation = operation};
  if (operation->activity == ACTIVITY_KERNEL) {
    accesses.launch = side_tables_get_launch(table->side_tables, operation->launch);
    accesses.count = accesses.launch ? accesses.launch->count : 0;
    accesses.reaches_more = !accesses.launch || accesses.launch->reaches_more;
  } else if (operation->activity == ACTIVITY_COPY) {
    accesses.count = 2;
    accesses.reaches_more = !operation->buffer || !operation->operands->other_buffer;
  } else if (is_host_transfer(operation) || is_mapping(operation) || is_fill(operation)) {
    accesses.count = 1;
    accesses.reaches_more = !operation->buffer;
  } else if (operation->activity == ACTIVITY_ALLOCATE) {
    accesses.count = allocation_copies(operation) ? 1 : 0;
  } else if (is_migration(operation)) {
    /* Only the first of its buffers is recorded. */
    accesses.reaches_more = TRUE;
  } else if (operation->activity == ACTIVITY_OTHER) {
    /* Command buffers, and commands that hand buffers to another API, do not say what they touch. */
    accesses.reaches_more = operation->form != FORM_BARRIER && g_str_has_prefix(operation->name, "clEnqueue");
  }
  return accesses;
}

static ByteRange range_of(guint64 offset, guint64 bytes) {
  gboolean is_known = bytes > 0 && bytes < RANGE_OPEN_END - offset;
  return (ByteRange){offset, is_known ? offset + bytes : RANGE_OPEN_END};
}

static Access access_of_argument(const BufferArgument *argument) {
  return (Access){.buffer = argument->buffer,
                  .range = range_of(argument->offset, argument->bytes),
                  .may_read = (argument->access & ARGUMENT_MAY_READ) != 0,
                  .may_write = (argument->access & ARGUMENT_MAY_WRITE) != 0};
}

/* The trace has no offset for the far end of a copy. */
static Access access_of_far_end(const Operation *copy) {
  gboolean is_target = copy->traffic == TRAFFIC_DOWNLOAD;
  return (Access){.buffer = copy->operands->other_buffer,
                  .range = {0, RANGE_OPEN_END},
                  .may_read = !is_target,
                  .may_write = is_target || copy->failed};
}

static Access access_of_mapping(const Operation *mapping) {
  gboolean is_map = mapping->activity == ACTIVITY_MAP;
  return (Access){.buffer = mapping->buffer,
                  .range = is_map && !mapping->row_bytes ? range_of(mapping->operands->offset, mapping->bytes)
                                                         : (ByteRange){0, RANGE_OPEN_END},
                  .may_read = is_map && mapping->map_flags != TRACE_MAP_INVALIDATE,
                  .may_write = mapping->map_flags != TRACE_MAP_READ};
}

Access accesses_get(const Accesses *accesses, guint index) {
  const Operation *operation = accesses->operation;
  if (accesses->launch)
    return access_of_argument(&accesses->launch->arguments[index]);
  if (index == 1)
    return access_of_far_end(operation);
  if (is_mapping(operation))
    return access_of_mapping(operation);
  gboolean is_source = operation->activity == ACTIVITY_READ ||
                       (operation->activity == ACTIVITY_COPY && operation->traffic == TRAFFIC_DOWNLOAD);
  /* The rows of a rectangle lie at a pitch that is not recorded. */
  gboolean is_one_stretch =
      !operation->row_bytes && (operation->form == FORM_PLAIN || operation->activity != ACTIVITY_OTHER);
  ByteRange range = range_of(operation->operands->offset, is_one_stretch ? operation->bytes : 0);
  gboolean has_ended = !operation->failed && !operation->unreturned;
  return (Access){.buffer = operation->buffer,
                  .range = range,
                  .may_read = is_source || !has_ended,
                  .may_write = !is_source,
                  .overwrites = !is_source && has_ended && range.end != RANGE_OPEN_END};
}

static gboolean accesses_conflict(Access first, Access second) {
  return first.buffer == second.buffer && (first.may_write || second.may_write) &&
         ranges_overlap(first.range, second.range);
}

gboolean dataflow_may_conflict(const OperationTable *table, const Operation *first, const Operation *second) {
  Accesses of_first = dataflow_get_accesses(table, first), of_second = dataflow_get_accesses(table, second);
  if (!table->facts.has_details || of_first.reaches_more || of_second.reaches_more)
    return TRUE;
  for (guint i = 0; i < of_first.count; i++) {
    for (guint j = 0; j < of_second.count; j++) {
      if (accesses_conflict(accesses_get(&of_first, i), accesses_get(&of_second, j)))
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean shows_contents(const Operation *operation) {
  return operation->activity == ACTIVITY_READ ||
         (operation->activity == ACTIVITY_MAP && (operation->map_flags & TRACE_MAP_READ)) ||
         (operation->activity == ACTIVITY_COPY && operation->traffic == TRAFFIC_DOWNLOAD);
}

gboolean dataflow_may_reach_host(const OperationTable *table, const Operation *operation) {
  if (shows_contents(operation))
    return TRUE;
  if (operation->activity == ACTIVITY_MAP)
    return operation->map_flags != TRACE_MAP_INVALIDATE;
  Accesses accesses = dataflow_get_accesses(table, operation);
  if (!table->facts.has_details || operation->activity == ACTIVITY_UNMAP)
    return FALSE;
  for (guint i = 0; i < accesses.count; i++) {
    Access access = accesses_get(&accesses, i);
    if (access.may_write && g_hash_table_contains(table->host_addressable, GSIZE_TO_POINTER(access.buffer)))
      return TRUE;
  }
  return accesses.reaches_more;
}

gboolean dataflow_feeds_back(const Operation *download, const Operation *upload) {
  if (!shows_contents(download))
    return FALSE;
  if (download->operands->content && download->operands->content == upload->operands->content)
    return TRUE;
  if (download->activity == ACTIVITY_COPY)
    return upload->activity == ACTIVITY_COPY && download->operands->other_buffer == upload->operands->other_buffer;
  return download->operands->host_address && upload->operands->host_address &&
         ranges_overlap(range_of(download->operands->host_address, download->bytes),
                        range_of(upload->operands->host_address, upload->bytes));
}
