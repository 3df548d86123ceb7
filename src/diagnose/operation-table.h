/* A trace, cut down to what diagnosis needs: about 150 bytes a call. Use from one thread at a time. */
#pragma once

#include "trace/import/import.h"

typedef struct OperationTable OperationTable;

/* Of the records that `trace` holds now. */
OperationTable *operation_table_new(Trace *trace);
/* Reads a stored trace without holding its records. `progress` may be NULL. */
OperationTable *operation_table_read(const char *path, Progress *progress, GCancellable *cancellable, GError **error);
void operation_table_free(OperationTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OperationTable, operation_table_free)

guint table_get_device_count(const OperationTable *table);
/* NULL where the trace does not name it. */
const char *table_get_device_name(const OperationTable *table, guint device);
/* Whether the trace brought the device's measured rates with it, or they have been set since. */
gboolean table_has_link(const OperationTable *table, guint device);
/* Its measured rates from and to pinned memory, in bytes a second. */
void table_set_link(OperationTable *table, guint device, double upload, double download);
