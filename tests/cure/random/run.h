/* Makes the calls of a script, and logs what the specification lets a program rely on. */
#pragma once

#include "script.h"

#include <stdatomic.h>

/* What programs share, since making it is slow. The queue is idle; it lets the cures keep their objects. */
typedef struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
} SharedContext;

typedef struct {
  cl_kernel kernel;
  int from, to; /* its arguments, which are not set again while they stay the same */
} ThreadKernel;

typedef struct Run Run;

/* What a step has made, and what became of it. */
typedef struct {
  Run *run;
  int id;
  void *object; /* an OpenCL object, heap memory or a mapped pointer */
  cl_event event;
  cl_event called_event; /* the one that a callback must be given */
  void *storage;         /* of a CL_MEM_USE_HOST_PTR buffer */
  size_t storage_size;
  int builds_due;
  atomic_bool has_started, has_returned;
  GString *log;
} Slot;

struct Run {
  const Script *script;
  cl_device_id device;
  cl_context context;
  cl_program program;
  ThreadKernel kernels[MAX_THREADS];
  int callbacks_due, destructors_due;
  /* After an unexpected error, only the steps that let others end are still taken. */
  atomic_bool is_abandoned;
  Slot slots[MAX_STEPS];
};

/* A line of the log starts with one of these. */
#define NOTE_MARK "= "
#define FAULT_MARK "! "
#define ERROR_FAULT FAULT_MARK "a call failed"
#define HANG_FAULT FAULT_MARK "it hung"

/* run.c */

/* Without `shared->context`, the program makes a context of its own. Returns the log. */
char *run_script(const Script *script, const SharedContext *shared, int patience_seconds);
/* Prints the steps that have started and not returned. Any thread may call it. */
void run_print_stuck_steps(void);
void run_note(Run *run, int id, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Notes a fault unless `is_right`. */
void run_expect(Run *run, int id, gboolean is_right, const char *fault);
/* Abandons the run unless the status is CL_SUCCESS. */
gboolean run_succeeds(Run *run, int id, cl_int status);
/* These guard the counts of what is due. */
void run_count(int *due, int change);
void run_wait_for_none(const int *due);

/* run-commands.c */

void run_command(Run *run, int id);
void run_inspect_event(Run *run, int id);
void run_wait(Run *run, int id);
void run_bad_call(Run *run, int id);

/* run-objects.c */

void run_make_memory(Run *run, int id);
void run_allocate(Run *run, int id);
void run_set_destructor(Run *run, int id, int buffer);
void run_retain(Run *run, int id);
void run_release(Run *run, int id, int object);

/* run-builds.c */

cl_program build_usual_program(cl_context context, cl_int *status);
void run_build(Run *run, int id);
