/* What the card's own tests share: a context with two queues and a kernel, and short forms of the calls. */
#pragma once

#include "opencl-3.h"

#include "harness.h"
#include "simcard.h"
#include "support/units.h"

#define SMALL 4096
#define assert_cl(call) g_assert_cmpint(call, ==, CL_SUCCESS)

typedef struct {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue, other_queue;
  cl_program program;
  cl_kernel add;
  GPtrArray *buffers;
  char explanation[200]; /* the last that the context's callback was given */
} CardContext;

extern CardContext card;

/* Registers a test that runs between `card_context_open` and `card_context_close`. */
void card_context_add(const char *path, const char *settings, void (*test)(void));
void card_context_open(const char *settings);
/* Checks that no rule was broken but those expected, and that nothing is left. */
void card_context_close(void);
/* Checks that exactly one rule was broken since the last check, and its report. */
void assert_violation(const char *part);

/* These two are released by `card_context_close`. */
cl_mem card_context_buffer(cl_mem_flags flags, gsize size, void *host);
cl_mem card_context_host_only_buffer(gsize size);
/* SMALL bytes of one value. */
cl_mem card_context_buffer_of(guint8 value);

/* add(from, to, amount), on SMALL bytes; built at first need. */
cl_kernel card_context_kernel(void);
guint8 *card_context_map(cl_mem buffer, cl_map_flags flags, gsize size);
void card_context_unmap(cl_mem buffer, void *pointer);
cl_int card_context_write(cl_mem buffer, const void *host, gsize size, cl_event *event);
cl_int card_context_launch(cl_mem from, cl_mem to, guint8 amount, cl_event *event);
/* With the first argument already set. */
cl_int card_context_launch_into(cl_mem to, guint8 amount, cl_event *event);

void assert_bytes(const guint8 *bytes, guint8 value);
void assert_buffer(cl_mem buffer, guint8 value);
