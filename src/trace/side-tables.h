/* What many records of a trace share, and name by an index: stacks, launches and the logs of failed builds.
 *
 * Equal entries are stored once. An entry never changes or moves, and lives as long as the tables. Index 0 means that
 * nothing is known. Any thread may add while others read. */
#pragma once

#include <glib.h>

/* A program may make new entries without end. Once a table has this many, further ones get index 0. */
#define SIDE_TABLE_CAPACITY (1U << 18)
#define STACK_NO_SITE G_MAXUINT32

/* The strings are interned, and NULL where they are unknown. */
typedef struct {
  const char *function, *file;
  const char *module; /* the executable or library, without its folder; NULL for a frame of Python */
  guint64 offset;     /* of the call within the module */
  guint64 line;       /* from 1, or 0 */
} StackFrame;

typedef struct {
  guint32 count;
  guint32 site;        /* the index of the innermost frame of the user's own code, or STACK_NO_SITE */
  StackFrame frames[]; /* innermost first */
} Stack;

/* What a kernel may do with an argument. The buffer's flags and the parameter's `const` can each rule one out. */
enum {
  ARGUMENT_MAY_READ = 1,
  ARGUMENT_MAY_WRITE = 2
};

typedef struct {
  guint64 buffer;        /* as in a record: a sub-buffer counts as its parent */
  guint64 offset, bytes; /* the part of it that the kernel can reach */
  guint64 access;
} BufferArgument;

/* How a kernel was launched. */
typedef struct {
  guint64 global_size[3], local_size[3]; /* 0 past the last dimension, and where the driver chose the local size */
  /* It may reach memory that is not listed, as through shared virtual memory or a pipe. */
  guint32 reaches_more;
  guint32 count;
  BufferArgument arguments[];
} KernelLaunch;

static inline gsize stack_size(guint32 count) {
  return sizeof(Stack) + count * sizeof(StackFrame);
}

static inline gsize kernel_launch_size(guint32 count) {
  return sizeof(KernelLaunch) + count * sizeof(BufferArgument);
}

/* NULL where there is no stack, or none of its frames is the user's. */
static inline const StackFrame *stack_get_site(const Stack *stack) {
  return stack && stack->site < stack->count ? &stack->frames[stack->site] : NULL;
}

/* The frame that called the site's function. NULL where that lies in another module, as the caller of `main` does. */
static inline const StackFrame *stack_get_caller(const Stack *stack) {
  const StackFrame *site = stack_get_site(stack);
  return site && stack->site + 1 < stack->count && site[1].module == site->module ? &site[1] : NULL;
}

typedef struct SideTables SideTables;

SideTables *side_tables_new(void);
SideTables *side_tables_ref(SideTables *tables);
void side_tables_unref(SideTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideTables, side_tables_unref)

/* These copy the entry, and return its index. */
guint32 side_tables_add_stack(SideTables *tables, const Stack *stack);
guint32 side_tables_add_launch(SideTables *tables, const KernelLaunch *launch);
guint32 side_tables_add_log(SideTables *tables, const char *log);

/* These return NULL for index 0, and for one that was never given out. */
const Stack *side_tables_get_stack(SideTables *tables, guint32 index);
const KernelLaunch *side_tables_get_launch(SideTables *tables, guint32 index);
const char *side_tables_get_log(SideTables *tables, guint32 index);
