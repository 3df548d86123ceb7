/* What the parts of the layer share. It lives in other people's processes, so it links only libc and libunwind. */
#pragma once

#include "layer/entry.h"
#include "layer/lock.h"
#include "trace/record.h"

/* Stamps the start of a call, and gives it an id and a stack. Every call that is begun must be stamped as returned,
 * even one that is not logged, or the trace will say that it never did. */
TraceRecord call_begin(const char *name, Activity activity);
void call_returned(TraceRecord *call, cl_int status);
/* Takes the lock. */
void call_log(const TraceRecord *call);
/* Notes a call that has been described, so that those after it are measured where they may hide its copy. */
void call_note_mapping(const TraceRecord *call);
/* These two stamp and log a call that has just returned, and pass its outcome on. */
cl_int call_end(TraceRecord *call, cl_int status);
void *call_end_creating(TraceRecord *call, void *object, const cl_int *status, cl_int *status_out);

/* The layer's stand-in for an extension's function, if it has one; `real` is where that keeps the driver's. */
typedef struct {
  const char *name;
  void *wrapper;
  void *_Atomic real;
} Extension;

extern Extension create_buffer_nv_extension, create_queue_khr_extension;
/* NULL where the name is not that of a function of Intel's unified shared memory that the layer records. */
Extension *usm_find_extension(const char *name);

void allocate_install(cl_icd_dispatch *table);
void buffer_install(cl_icd_dispatch *table);
void build_install(cl_icd_dispatch *table);
void extensions_install(cl_icd_dispatch *table);
void failure_install(cl_icd_dispatch *table);
void launch_install(cl_icd_dispatch *table);
void order_install(cl_icd_dispatch *table);
void setup_install(cl_icd_dispatch *table);
void event_install(cl_icd_dispatch *table);
void image_install(cl_icd_dispatch *table);
void queue_install(cl_icd_dispatch *table);
void svm_install(cl_icd_dispatch *table);
