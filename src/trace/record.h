/* What a trace is made of. Zero or NULL means that a field is unknown or does not apply. */
#pragma once

#include <glib.h>

#define TRACE_FORMAT 1
#define TRACE_MOST_WAITS 4

typedef enum {
  RECORD_CALL,       /* an OpenCL call, on the host's clock */
  RECORD_COMPLETION, /* the device's stamps for the command that call `id` enqueued */
  RECORD_WORK,       /* host work between calls */
  RECORD_PHASE,      /* a stage of a run, which encloses calls and work */
  RECORD_DEVICE,     /* names `device` */
  RECORD_QUEUE,      /* names `queue`, and ties it to `device` */
} RecordKind;

typedef enum {
  ACTIVITY_OTHER,
  ACTIVITY_WRITE,
  ACTIVITY_READ,
  ACTIVITY_COPY,
  ACTIVITY_MAP,
  ACTIVITY_UNMAP,
  ACTIVITY_KERNEL,
  ACTIVITY_ALLOCATE,
  ACTIVITY_RELEASE,
  ACTIVITY_BUILD,
  ACTIVITY_FLUSH,
  ACTIVITY_WAIT,
  ACTIVITY_STAGE,
  ACTIVITY_MERGE,
  ACTIVITY_PHASE,
  ACTIVITY_COUNT
} Activity;

typedef enum {
  MEMORY_UNKNOWN,
  MEMORY_HEAP,
  MEMORY_VENDOR_PINNED,
  MEMORY_ALLOC_HOST,
  MEMORY_USE_HOST,
  MEMORY_DEVICE,
  MEMORY_PERSISTENT,
  MEMORY_SVM,
  MEMORY_COUNT
} Memory;

/* What a command does with its bytes. */
typedef enum {
  TRAFFIC_NONE,
  TRAFFIC_UPLOAD,
  TRAFFIC_DOWNLOAD,
  TRAFFIC_SCAN,
  TRAFFIC_COUNT
} Traffic;

typedef enum {
  STAMP_QUEUED,
  STAMP_SUBMIT,
  STAMP_START,
  STAMP_END,
  STAMP_COUNT
} Stamp;

typedef struct {
  RecordKind kind : 8;
  Activity activity : 8;
  Memory memory : 8; /* of the host's side of a transfer, else of the buffer */
  Traffic traffic : 4;
  guint blocking : 1;
  guint enqueued : 1; /* a completion will follow */
  gint32 status;
  guint32 process, thread, device, queue;
  guint64 id;
  const char *name;  /* static or interned, as is `label` */
  const char *label; /* what the call was for: "chunk", "scan" */
  guint64 flags, buffer, bytes, host_address;
  gint64 begin, end; /* monotonic nanoseconds */
  union {
    guint64 waits[TRACE_MOST_WAITS]; /* ids of the commands waited for */
    guint64 stamps[STAMP_COUNT];     /* of a completion, on the device's clock */
  };
} TraceRecord;

const char *activity_name(Activity activity);
const char *memory_name(Memory memory);
const char *traffic_name(Traffic traffic);
