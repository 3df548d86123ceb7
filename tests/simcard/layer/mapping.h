/* Mapped regions, and the poison around them. */
#pragma once

#include "buffer.h"

typedef enum {
  MAPPING_OPEN = 1,   /* from the call that maps to the call that unmaps */
  MAPPING_ACTIVE = 2, /* from when the one command runs to when the other does */
} MappingState;

/* A GRcBox. */
typedef struct {
  SimBuffer *buffer;        /* never a sub-buffer */
  const SimBuffer *through; /* the buffer or sub-buffer that the program named */
  gsize offset, size;
  gboolean writes, invalidates;
  gboolean failed; /* its map command did, so the host never had the bytes */
  MappingState state;
  gboolean counted; /* among the live objects */
} Mapping;

/* Whether a mapping in this state rules out a command that reads the buffer, or that writes it. */
gboolean mappings_forbid(const SimBuffer *buffer, MappingState state, gboolean writes);
/* The open mapping that holds all these bytes, or NULL. */
Mapping *mapping_around(const SimBuffer *buffer, const void *address, gsize size);
/* The program has released the buffer. */
void mappings_abandon(SimBuffer *buffer);
/* The sub-buffer has ended, and its parent takes over the mappings that are left. */
void mappings_forget(const SimBuffer *sub_buffer);
guint mappings_count(const SimBuffer *buffer);

void poison_start(SimBuffer *buffer);
void poison_check(const SimBuffer *buffer, gsize offset, gsize size);
