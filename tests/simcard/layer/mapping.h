/* Mapped regions, and the poison around them. */
#pragma once

#include "buffer.h"

typedef enum {
  MAPPING_OPEN = 1,   /* from the call that maps to the call that unmaps */
  MAPPING_ACTIVE = 2, /* from when the one command runs to when the other does */
} MappingState;

/* A GRcBox. */
typedef struct {
  SimBuffer *buffer;
  gsize offset, size;
  gboolean writes, invalidates;
  MappingState state;
  gboolean counted; /* among the live objects */
} Mapping;

/* Whether a mapping in this state rules out a command that reads the buffer, or that writes it. */
gboolean mappings_forbid(const SimBuffer *buffer, MappingState state, gboolean writes);
/* The open mapping that holds all these bytes, or NULL. */
Mapping *mapping_around(const SimBuffer *buffer, const void *address, gsize size);
/* The program has released the buffer. */
void mappings_abandon(SimBuffer *buffer);

void poison_start(SimBuffer *buffer);
void poison_check(const SimBuffer *buffer, gsize offset, gsize size);
