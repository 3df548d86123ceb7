/* What a trace is made of. Zero or NULL means that a field is unknown or does not apply. */
#pragma once

#include <glib.h>

#define TRACE_FORMAT 1
#define TRACE_MAX_WAITS 4
#define TRACE_LONGEST_WAIT_LIST 4095
/* From this size on, a transfer's time depends on its bytes more than on the fixed cost of a command. */
#define BULK_BYTES ((guint64)256 << 10)
/* From this many nanoseconds on, a pause between a thread's calls has its processor time recorded. */
#define MEASURED_PAUSE ((gint64)250000)
/* Drivers that only pretend to time commands count their stamps up one by one, so none takes longer than this. */
#define PRETENDED_TIME 2
/* The name of a RECORD_CORE_WAIT, and of its counter in a file. */
#define CORE_WAIT_NAME "Waited for a core"
/* The name of a RECORD_WORK that the tracer adds to a program, and that is no part of the program's own time. */
#define HASHING_WORK_NAME "hash contents"
/* The name of a call that fetched an extension's command which the tracer does not record. Its label names that. */
#define UNRECORDED_FETCH_NAME "clGetExtensionFunctionAddress"

typedef enum {
  RECORD_CALL,       /* an OpenCL call */
  RECORD_COMPLETION, /* the device's stamps for the command that call `id` enqueued; reading makes it a command */
  RECORD_WORK,       /* host work between calls */
  RECORD_PHASE,      /* a stage of a run, which encloses calls and work */
  RECORD_DEVICE,     /* names `device` */
  RECORD_QUEUE,      /* names `queue`, and ties it to `device` */
  RECORD_PROCESS,    /* names `process`, of a captured program */
  RECORD_CORE_WAIT,  /* a sample of `core_wait`, at `begin` */
  RECORD_COMMAND,    /* what a device did for call `id`: the call's description, with the command's times and status */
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
  ACTIVITY_SETUP, /* finds devices, or makes a context, a queue or a kernel */
  /* Asks whether the command `waits[0]` has ended. One record stands for a thread's unbroken run of such calls, from
   * the start of the first to the end of the last. */
  ACTIVITY_POLL,
  ACTIVITY_USER_EVENT, /* makes one. Wait lists name the event by this call's id */
  /* Sets the user event `waits[0]`. Where a command's callback made the call, `waits[1]` is that command. */
  ACTIVITY_SET_EVENT,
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

/* In the `flags` of a map or an unmap. The values are OpenCL's. */
enum {
  TRACE_MAP_READ = 1,
  TRACE_MAP_WRITE = 2,
  TRACE_MAP_INVALIDATE = 4
};

/* In the `flags` of a poll: its last call found that the command had ended. */
#define TRACE_POLL_SAW_END 1

/* What a quick measurement has found of a device's memory. A kind of buffer is direct if mapping it copies nothing. */
typedef enum {
  FACTS_MEASURED = 1 << 0, /* without it, the others say nothing */
  /* Of a device that shares the host's memory. */
  FACT_DEVICE_MAPS_COPY = 1 << 1,
  FACT_ALLOC_HOST_MAPS_COPY = 1 << 2,
  FACT_USE_HOST_MAPS_COPY = 1 << 3,
  /* Of a card: a write from a mapped pinned buffer is no faster than one from heap. */
  FACT_PINNING_GAINS_NOTHING = 1 << 4,
} MemoryFacts;

/* The size at which they are measured. A copy of it takes several times as long as starting a command. */
#define FACTS_BYTES ((guint64)8 << 20)

/* Stored as words with commas between, such as "measured,device-maps-copy". Unknown words are passed over. */
MemoryFacts memory_facts_parse(const char *text);
char *memory_facts_dup_text(MemoryFacts facts);
/* Whether mapping a buffer of this kind has been found to copy it. */
gboolean memory_facts_say_maps_copy(MemoryFacts facts, Memory memory);

/* How a device is connected to the host. Zero is unknown. */
typedef struct {
  double upload, download; /* as `riffle bench link` measured them, in bytes a second */
  /* PCIe as it ran under load, and the best that the card can do. */
  guint8 generation, lanes, card_generation, card_lanes;
  /* NUMA nodes, plus 1: the card's, and the one that holds most of the program's memory. */
  guint16 card_node, memory_node;
  char address[16]; /* on the PCI bus, as "0000:3b:00.0" */
  MemoryFacts facts;
} DeviceLink;

/* The chunk of a gallery that an event of Riffle's engine is a step of. All zeros is none. */
typedef struct {
  guint64 first_record;
  guint64 records : 48;
  guint64 buffer : 16; /* which of its device's buffers holds it, from 1; 0 where the kernel reads it in place */
  guint32 number;      /* from 0, by its place in the gallery */
  guint32 load;        /* from 1, and rising: it tells one pass's steps for this chunk from the next pass's */
} ChunkTag;

#define CHUNK_TAG_MAX_RECORDS (((guint64)1 << 48) - 1)

typedef struct {
  RecordKind kind : 4;
  Activity activity : 5; /* fills, migrations, markers and barriers are "other"; releasing a queue is a flush */
  Memory memory : 4;     /* of the host's side of a transfer, else of the buffer */
  Traffic traffic : 3;   /* every kernel of a captured program is a scan */
  guint blocking : 1;
  guint enqueued : 1;    /* of a call: it made a command */
  guint unreturned : 1;  /* of a call: its process ended inside it, and `end` is when that was noticed */
  guint wait_count : 12; /* the wait list's length, up to TRACE_LONGEST_WAIT_LIST, where `waits` is not all of it */
  gint32 status;         /* of the call or, in a completion or a command, of the command */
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
  guint64 bytes;
  /* A hash, or 0. Of a build: its source or binary, options and devices. With `riffle trace --contents`, of a write, a
   * read, or an allocation that copies: the bytes that it moves. A completion may bring one that its call lacked. */
  guint64 content;
  /* Nanoseconds. Recorders give the host's monotonic clock, and a trace counts them from its origin. */
  gint64 begin, end;
  ChunkTag chunk;
  union {
    /* Of a call. */
    struct {
      /* Ids of the commands waited for. A longer list keeps only the newest command of each queue. */
      guint64 waits[TRACE_MAX_WAITS];
      guint64 other_buffer; /* the far end of a copy */
      guint64 host_address; /* read, written, mapped, unmapped, or given to an allocation */
      /* The nanoseconds that its thread spent on a core. Only polls, allocations and calls that may hide a copy are
       * measured. */
      gint64 processor_time;
      /* The same for the pause since its thread's last call, if that lasted MEASURED_PAUSE or longer. */
      gint64 pause_processor_time;
      /* Where the bytes begin in `buffer`. For a rectangle or an image it is the first byte, as if an image's rows were
       * packed. */
      guint64 offset;
      guint32 stack; /* an index of the side tables, as are `launch` and `log` */
      /* The activity says which of these it is. */
      union {
        guint32 launch;    /* of a kernel */
        guint32 log;       /* of a build that failed */
        guint32 row_bytes; /* of a transfer or a map whose bytes are not one stretch of `buffer`; else 0 */
      };
    };
    /* Of a command. A completion has only the stamps, and in `end` when the host saw that it had ended. */
    struct {
      guint64 stamps[STAMP_COUNT]; /* on the device's clock; zeros where the command failed, or a file gives none */
      gint64 called;               /* when its call began */
      gint64 queued, submitted;
      /* How many events before this one its call came, or 0 where the reader has not seen the call. */
      guint64 call_distance;
    };
    DeviceLink link;  /* of a device. A later record of the same device replaces an earlier one */
    gint64 core_wait; /* nanoseconds so far in which the threads that call or serve OpenCL were ready but not running */
  };
} TraceRecord;

/* Whether the record names a device, a queue or a process. */
static inline gboolean record_is_object(const TraceRecord *record) {
  return record->kind == RECORD_DEVICE || record->kind == RECORD_QUEUE || record->kind == RECORD_PROCESS;
}

/* Whether the record is something that took time, which a timeline shows. */
static inline gboolean record_is_event(const TraceRecord *record) {
  return record->kind == RECORD_CALL || record->kind == RECORD_COMMAND || record->kind == RECORD_WORK ||
         record->kind == RECORD_PHASE;
}

/* FALSE for a command that failed, or that the driver stamped only in part. It stands as an instant at its call's end.
 * For an unmap that moves nothing, NVIDIA leaves QUEUED and SUBMIT at 0 and repeats the rest from the command before.
 */
static inline gboolean command_is_timed(const TraceRecord *command) {
  gboolean is_stamped_in_part = command->stamps[STAMP_END] && !command->stamps[STAMP_QUEUED];
  return command->status >= 0 && !is_stamped_in_part;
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

/* The traffic that an activity always makes: that of a write, a read or a kernel. */
Traffic activity_get_traffic(Activity activity);

const char *activity_name(Activity activity);
const char *memory_name(Memory memory);
const char *traffic_name(Traffic traffic);
/* Whether the call of this name enqueues a barrier or a marker, which orders other commands and does no work. */
gboolean call_is_barrier(const char *name);
const char *pointer_class_name(PointerClass class);
