/* This process's file of records. When it cannot grow, records are counted as lost and the program carries on. */
#pragma once

#include "capture/wire.h"

/* Makes the file at once, which tells the launcher that the layer was loaded. */
void log_start(const char *folder_path);
/* Without the lock. Readies the pages that come next, whose page faults are slow in a virtual machine. */
void log_prepare(void);
/* Without the lock. Logs how long threads have waited for a core, unless nothing was logged since it last did. */
void log_sample_core_wait(void);
/* With or without the lock. The call has returned, though it may not have been appended yet. */
void log_close_call(const TraceRecord *call);
/* Without the lock. A thread may keep one draft of a record that is still growing. If the process ends before the
 * draft is dropped, the trace gets it as it stands. */
void log_keep_draft(const TraceRecord *call);
void log_drop_draft(void);

/* Call these with the lock held. The record's process and thread are filled in. */
void log_append(const TraceRecord *record);
/* Notes that the thread is inside a call, in case it never returns. */
void log_open_call(const TraceRecord *call);
/* Adds its queue and what it waits for to that note. */
void log_amend_call(const TraceRecord *call);
/* For intern.c, which gives out the numbers. Returns whether there was room. */
gboolean log_define(WireKind kind, guint32 number, const void *payload, gsize bytes);
void log_count_lost(int cause);
/* In a forked child, which gets a file of its own with its first record. */
void log_forget(void);
