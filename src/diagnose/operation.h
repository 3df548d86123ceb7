/* The inside of an operation table. Times are nanoseconds from the trace's origin. */
#pragma once

#include "diagnose/host-stage.h"
#include "diagnose/operation-table.h"
#include "diagnose/spans.h"
#include "support/units.h"

#define NS_PER_MICROSECOND ((gint64)1000)

/* What a call's name adds to its activity. */
typedef enum {
  FORM_PLAIN,
  FORM_RECTANGLE,
  FORM_IMAGE,
  FORM_BARRIER, /* or marker: it orders other commands, and does no work */
  FORM_COUNT
} Form;

/* The members of a TraceRecord that launches and waits lack. A trace may have millions of those, so these lie apart. */
typedef struct {
  guint64 other_buffer, offset, host_address, content;
} Operands;

/* A call, with the command that it enqueued. */
typedef struct {
  /* These are as in its TraceRecord. */
  const char *name, *label;
  guint64 id, buffer, bytes;
  const Operands *operands; /* never NULL */
  guint32 thread, stack;
  union {
    guint32 launch, log, row_bytes;
  };
  gint32 status; /* of the call or, if that succeeded, of its command */
  gint64 call_begin, call_end;
  gint64 processor_time, pause_processor_time; /* of the call and the pause before it, where they were measured */
  gint64 begin, end;                           /* of the command */
  /* The ledger gives each instant of the run to one operation at most, and rules take their losses out of these. */
  gint64 exposed;  /* the command ran, and nothing of another kind did */
  gint64 overhead; /* the devices stood idle on its account */
  gint64 cured;    /* what rules have taken from `exposed` */
  guint32 queue;
  guint flags : 10;  /* the lowest of the record's, which hold all that OpenCL 1.2 defines */
  guint device : 19; /* an index of the table's devices */
  Form form : 3;
  Activity activity : 6;
  Memory memory : 5;
  Traffic traffic : 3; /* a map or unmap has a direction only once it is seen to copy */
  guint map_flags : 3;
  guint blocking : 1, enqueued : 1, has_command : 1;
  guint has_stamps : 1; /* the device timed its command, which otherwise stands as an instant */
  guint unreturned : 1;
  guint failed : 1;         /* the call, or its command */
  guint waits_for_more : 1; /* than the trace lists */
  guint misaligned : 1;     /* its host pointer, or that of the buffer which it maps */
  guint moves_chunk : 1;    /* of the gallery, in Riffle's own run */
  guint first_launch : 1;   /* of its kernel */
  guint is_setup : 1;       /* a map that pins or first touches a buffer, or its unmap */
  guint is_rebuild : 1;     /* of a source that is built again and again */
  guint in_run : 1;         /* a rule that finds it needless takes it out */
  guint ran_alone : 1;      /* for half of its time or more */
  guint ends_process : 1;   /* it is its process's last call, and others go on without that one's buffers */
  guint32 map;              /* of an unmap: the index of its map, plus 1 */
} Operation;

typedef struct {
  guint64 waiter, awaited; /* ids */
} Dependency;

typedef struct {
  guint32 process;
  gint64 time, total;
} CoreWaitSample;

typedef struct {
  guint32 process, number;
  const char *name;
  gboolean shares_host_memory;
  DeviceLink link;
} TracedDevice;

struct OperationTable {
  TraceFacts facts;
  SideTables *side_tables;
  gboolean is_own;                  /* a run of Riffle's engine */
  gboolean has_unfinished_search;   /* of its own */
  GArray *operations;               /* in the order of their calls */
  GArray *dependencies;             /* in the order of their waiters' ids */
  GArray *devices;                  /* of TracedDevice */
  GArray *core_waits;               /* of CoreWaitSample, by process and then time */
  GArray *searches, *work;          /* spans */
  GArray *stages[HOST_STAGE_COUNT]; /* spans, which are parts of the work */
  GArray *hashing;                  /* spans in which the recorder hashed contents, which are no part of the work */
  GPtrArray *operand_blocks;        /* arrays of Operands, which never move */
  GHashTable *host_addressable;     /* the ids of SVM and of USE_HOST_PTR buffers */
  guint8 *wastes;                   /* once `table_get_wastes` has worked them out */
  GHashTable *unordered_queues;     /* the numbers of those that are out of order */
  guint8 *cures;                    /* a bit for each that acts on an operation, once `cure_acts_on` has been asked */
};

/* What a call waited for, as far as the trace lists it. */
const Dependency *table_get_dependencies(const OperationTable *table, const Operation *waiter, guint *count);

static inline Operation *table_get_operation(const OperationTable *table, guint index) {
  return &g_array_index(table->operations, Operation, index);
}

static inline const TracedDevice *device_of(const OperationTable *table, const Operation *operation) {
  return &g_array_index(table->devices, TracedDevice, operation->device);
}

static inline guint32 process_of(const OperationTable *table, const Operation *operation) {
  return device_of(table, operation)->process;
}

#define FOR_EACH_OPERATION(name, table)                                                                                \
  for (Operation *name = (Operation *)(table)->operations->data; /* NOLINT(bugprone-macro-parentheses) */              \
       (name) && (name) < table_get_operation(table, (table)->operations->len); (name)++)

static inline gboolean is_mapping(const Operation *operation) {
  return operation->activity == ACTIVITY_MAP || operation->activity == ACTIVITY_UNMAP;
}

static inline gboolean is_host_transfer(const Operation *operation) {
  return operation->activity == ACTIVITY_WRITE || operation->activity == ACTIVITY_READ;
}

static inline gboolean crosses_link(const Operation *operation) {
  return operation->traffic == TRAFFIC_UPLOAD || operation->traffic == TRAFFIC_DOWNLOAD;
}

/* Whether it made a buffer with CL_MEM_COPY_HOST_PTR. */
gboolean allocation_copies(const Operation *operation);

/* Such an allocation, where it is large enough to count as an upload. Its call stands as its command. */
static inline gboolean is_filling_allocation(const Operation *operation) {
  return operation->activity == ACTIVITY_ALLOCATE && operation->traffic == TRAFFIC_UPLOAD;
}

static inline gboolean is_bulk_transfer(const Operation *operation) {
  return operation->in_run && crosses_link(operation) && operation->bytes >= BULK_BYTES;
}

/* Riffle's probes and limits, which go up in the same way whatever its options. */
static inline gboolean is_own_input(const OperationTable *table, const Operation *operation) {
  return table->is_own && g_strcmp0(operation->label, "bounds") == 0;
}

/* A blocking map in cliloader's traces is a command of which only the call is seen. */
static inline gboolean is_command(const Operation *operation) {
  return operation->enqueued || operation->activity == ACTIVITY_MAP;
}

static inline gint64 command_time(const Operation *operation) {
  return operation->end - operation->begin;
}

/* What it took by both clocks, less what rules have taken. */
static inline gint64 operation_time(const Operation *operation) {
  return command_time(operation) - operation->cured + operation->overhead;
}

static inline double to_seconds(double nanoseconds) {
  return nanoseconds / NS_PER_SECOND;
}
