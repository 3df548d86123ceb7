/* What a trace is made of. Zero or NULL means that a field is unknown or does not apply. */
#pragma once

#include <glib.h>

#define TRACE_FORMAT 1
#define TRACE_MAX_WAITS 4
#define TRACE_LONGEST_WAIT_LIST 4095
/* From this size on, a transfer's time depends on its bytes more than on the fixed cost of a command. */
#define BULK_BYTES ((guint64)256 << 10)
/* Of a RECORD_CORE_WAIT, and of its counter in a file. */
#define CORE_WAIT_NAME "Waited for a core"

typedef enum {
  RECORD_CALL,       /* an OpenCL call, on the host's clock */
  RECORD_COMPLETION, /* the device's stamps for the command that call `id` enqueued */
  RECORD_WORK,       /* host work between calls */
  RECORD_PHASE,      /* a stage of a run, which encloses calls and work */
  RECORD_DEVICE,     /* names `device` */
  RECORD_QUEUE,      /* names `queue`, and ties it to `device` */
  RECORD_PROCESS,    /* names `process`, of a captured program */
  RECORD_CORE_WAIT,  /* a sample of `core_wait`, at `begin` */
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

/* The class of a call's host pointer. */
typedef enum {
  POINTER_NONE,
  POINTER_HEAP,
  POINTER_PINNED,     /* inside a mapping, a wrapped buffer or SVM; `memory` says which */
  POINTER_MISALIGNED, /* heap that is off a cache line or, to be wrapped in a buffer, not whole lines from a page's
                         start */
  POINTER_COUNT
} PointerClass;

/* In the `flags` of a queue. The value is OpenCL's. */
#define TRACE_QUEUE_OUT_OF_ORDER 1

typedef struct {
  RecordKind kind : 4;
  Activity activity : 6; /* fills, migrations, markers and barriers are "other"; releasing a queue is a flush */
  Memory memory : 5;     /* of the host's side of a transfer, else of the buffer */
  Traffic traffic : 3;   /* every kernel of a captured program is a scan */
  guint blocking : 1;
  guint enqueued : 1;    /* a completion will follow */
  guint wait_count : 12; /* the wait list's length, up to TRACE_LONGEST_WAIT_LIST, where `waits` is not all of it */
  gint32 status;         /* of the call or, in a completion, of the command */
  guint32 process, thread;
  guint32 device;    /* from 0. Each captured process has devices of its own; a buffer has its context's first */
  guint32 queue;     /* from 1, and unique among the processes of a captured program */
  guint64 id;        /* unique in the trace, and rising within a process */
  const char *name;  /* static or interned, as is `label` */
  const char *label; /* what the call was for: "chunk", "scan"; in a captured program, the kernel's name */
  /* An allocation's cl_mem_flags; the cl_map_flags of a map, and of its unmap; a migration's flags; a queue's
   * properties; for a device, whether it shares the host's memory. */
  guint64 flags;
  /* The id of the call that allocated it; a sub-buffer counts as its parent. Of a copy: the source of a download, else
   * the destination. Only the last release of a buffer is recorded. */
  guint64 buffer;
  guint64 other_buffer; /* the far end of a copy */
  guint64 bytes;
  guint64 host_address; /* read, written, mapped, unmapped, or given to an allocation */
  gint64 begin, end;    /* monotonic nanoseconds */
  /* Nanoseconds of a call that its thread spent on a core. Only calls that may hide a copy are measured. */
  gint64 processor_time;
  union {
    /* Ids of the commands waited for. A longer list keeps only the newest command of each queue. */
    guint64 waits[TRACE_MAX_WAITS];
    guint64 stamps[STAMP_COUNT]; /* of a completion, on the device's clock; zeros where the command failed */
    gint64 core_wait; /* nanoseconds so far in which the threads that call or serve OpenCL were ready but not running */
  };
} TraceRecord;

/* Whether the record names something, rather than tells of an event. */
static inline gboolean record_is_object(const TraceRecord *record) {
  return record->kind == RECORD_DEVICE || record->kind == RECORD_QUEUE || record->kind == RECORD_PROCESS;
}

static inline gboolean record_is_bulk_mapping(const TraceRecord *call) {
  return (call->activity == ACTIVITY_MAP || call->activity == ACTIVITY_UNMAP) && call->bytes >= BULK_BYTES;
}

/* Whether a buffer of this kind lives in the host's memory, which it pins. */
static inline gboolean memory_is_pinned(Memory memory) {
  return memory == MEMORY_VENDOR_PINNED || memory == MEMORY_ALLOC_HOST || memory == MEMORY_USE_HOST;
}

/* For reads, writes, and allocations that are given a pointer. */
PointerClass record_get_pointer_class(const TraceRecord *record);

const char *activity_name(Activity activity);
const char *memory_name(Memory memory);
const char *traffic_name(Traffic traffic);
const char *pointer_class_name(PointerClass class);
