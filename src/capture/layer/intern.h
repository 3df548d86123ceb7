/* Sends the launcher what many records share, once, and gives it a number by which they can name it. Hold the lock.
 *
 * Equal entries get the same number. It counts only in this process, and a forked child must ask again. 0 means that
 * the entry could not be sent, and a record with 0 simply lacks it. */
#pragma once

#include "capture/wire.h"
#include "trace/side-tables.h"

/* Payloads are compared as bytes, so any padding must be zeros. */
guint32 intern(WireKind kind, const void *payload, gsize bytes);
/* 0 for NULL. A text is cut at WIRE_LONGEST_TEXT bytes. */
guint32 intern_text(const char *text);

/* For a call's `launch`. Its buffers are named as in this process's records. */
static inline guint32 intern_launch(const KernelLaunch *launch) {
  return intern(WIRE_LAUNCH, launch, kernel_launch_size(launch->count));
}

/* For a call's `log`. It is cut at WIRE_LONGEST_PAYLOAD bytes. */
guint32 intern_build_log(const char *log);

/* In a forked child. */
void intern_forget(void);
