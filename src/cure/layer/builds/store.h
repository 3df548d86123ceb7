/* The programs that the cure `builds` follows, and the driver's objects behind them. Any thread may call these. */
#pragma once

#include "cure/layer/builds/builds.h"
#include "layer/table.h"
#include "support/units.h"

#include <sys/queue.h>

/* The budget: a longer source is not followed, and only so many objects are kept that no program uses. */
#define MAX_SOURCE_BYTES MIB
#define MAX_IDLE_OBJECTS 64

/* The arguments of clBuildProgram that decide what is built. */
typedef struct {
  cl_uint device_count;
  const cl_device_id *devices;
  const char *options;
} BuildRequest;

/* A program object of the driver's, to which the layer holds exactly one reference. */
typedef struct ProgramObject {
  TAILQ_ENTRY(ProgramObject) link;
  cl_program handle;
  cl_context context;
  char *source;
  size_t length;
  BuildRequest request; /* a copy, which is set when the object is offered */
  guint users;          /* programs, kernels and calls under way */
  gboolean is_offered;  /* other programs may borrow it */
  gboolean was_lent;    /* it may have another program's kernels, so it is never built again */
  gboolean is_extra;    /* its handle is not that of a living program */
} ProgramObject;

/* A program as its owner sees it. The store's lock guards all but `key` and `own`, which never change. */
typedef struct {
  HandleKey key;
  ProgramObject *own;     /* the one whose handle the owner has */
  ProgramObject *current; /* the one that answers for it: its own, a borrowed one, or a private copy of that */
  guint references;       /* the owner's, which the driver does not see */
  guint kernels;
  guint users;   /* references, kernels and calls under way */
  guint changes; /* calls that have built it, or may have changed it otherwise */
} Program;

/* Keeps a program and one of its objects alive. Both are NULL for a program that is not followed. */
typedef struct {
  Program *program;
  ProgramObject *object;
} ProgramUse;

void store_start(void);
void store_lock(void);
void store_unlock(void);
/* Releases the context's idle objects, and says whether there were any. */
gboolean store_shed(cl_context context);

/* Takes over the source and the caller's reference, unless memory is short. */
gboolean program_follow(cl_program handle, cl_context context, char *source, size_t length);
ProgramUse program_use(cl_program handle);
ProgramUse program_use_again(const ProgramUse *use);
void program_use_end(ProgramUse *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramUse, program_use_end)

/* Counts the request as built, if an object was built in the same way and can be shared. */
gboolean program_borrow(ProgramUse *use, const BuildRequest *request);
/* Call before anything that changes the object. It gives `use` an object that no other program has or can get, which
 * may take a build, and says whether this is the program's first change. */
cl_int program_begin_change(ProgramUse *use, gboolean *is_first);
/* Lets others borrow the object, after a first change that was this build. */
void program_offer(const ProgramUse *use, const BuildRequest *request);

/* The entries for kernels, from builds-kernels.c. */
void kernels_install(cl_icd_dispatch *table);
