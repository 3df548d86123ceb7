/* Turns the stacks that the layer sends into a trace's: it names their frames, and chooses their sites. It reads each
 * file and looks up each address once, for all the processes of a run. */
#pragma once

#include "capture/wire.h"
#include "trace/side-tables.h"

typedef struct Symbolizer Symbolizer;
typedef struct SymbolModule SymbolModule;

Symbolizer *symbolizer_new(void);
void symbolizer_free(Symbolizer *symbolizer);

/* The symbolizer owns the result. */
SymbolModule *symbolizer_get_module(Symbolizer *symbolizer, const char *path, const WireFileVersion *version);

/* A WireFrame whose numbers have been looked up. */
typedef struct {
  SymbolModule *module; /* NULL for a frame of Python */
  guint64 offset;
  const char *function, *file; /* interned */
  guint64 line;
} RawFrame;

/* Leaves out the frames of the layer, of OpenCL's loader, and of the C library's start-up. Returns NULL if that is all
 * of them. Free the result with g_free. */
Stack *symbolizer_make_stack(Symbolizer *symbolizer, const RawFrame *frames, guint count);
