/* What the program's OpenCL programs are made of, so that two builds of one thing can be told. Call without the lock.
 */
#pragma once

#include "capture/layer/layer.h"

typedef struct {
  guint64 origin;      /* a hash of its source, binary or parts; 0 is unknown */
  guint64 object;      /* the same, with what it was last compiled with */
  cl_device_id device; /* the first that it was built for */
} ProgramFacts;

/* `facts` is of a program that has just been made. */
void program_add(cl_program handle, ProgramFacts facts);
/* Zeros for one that is not known. */
ProgramFacts program_get_facts(cl_program handle);
void program_set_facts(cl_program handle, ProgramFacts facts);
void program_count_reference(cl_program handle, int change);
/* In a forked child. */
void programs_forget(void);
