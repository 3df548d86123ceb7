/* The records of a trace, numbered from 0. Old ones are packed, to about a third of their size. The caller locks. */
#pragma once

#include "trace/record.h"

typedef struct RecordLog RecordLog;

/* It keeps at least the newest `capacity` records. */
RecordLog *record_log_new(guint64 capacity);
void record_log_free(RecordLog *log);

void record_log_append(RecordLog *log, const TraceRecord *record);
/* The log must still keep these records. */
void record_log_read(const RecordLog *log, guint64 first, gsize count, TraceRecord *into);
/* Gives records their final form, in the order of their numbers. None that comes before them can change afterwards.
 * Those that the log no longer keeps are left out. */
void record_log_settle(RecordLog *log, guint64 first, gsize count, const TraceRecord *records);
