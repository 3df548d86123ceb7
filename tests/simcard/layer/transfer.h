/* What plain and rectangular transfers share. */
#pragma once

#include "command.h"
#include "mapping.h"

#define LARGEST_PATTERN 128

/* How far apart the rows and the slices of one side lie. */
typedef struct {
  gsize row, slice;
} Pitches;

typedef struct {
  guint8 *to;
  const guint8 *from;
  gsize size; /* of one row */
  gsize rows, slices;
  Pitches to_pitches, from_pitches;
  Mapping *mapping; /* that holds the host's side, if one does */
  guint8 pattern[LARGEST_PATTERN];
  gsize pattern_size;
} Transfer;

/* Makes the command move one row of this size. The caller says from where to where. */
Transfer *transfer_new(SimCommand *command, gsize size);
/* Finds the buffer, checks the range, and has the command use the buffer. */
cl_int transfer_use_range(SimCommand *command, cl_mem handle, gboolean writes, gsize offset, gsize size,
                          SimBuffer **buffer);
/* Sets both ends of a write or a read, whose host side spans `host_size` bytes. */
cl_int transfer_with_host(SimCommand *command, Direction direction, const SimBuffer *buffer, gsize offset, void *host,
                          gsize host_size);
/* Sets both ends of a copy. */
void transfer_between(SimCommand *command, const SimBuffer *from, gsize from_offset, const SimBuffer *to,
                      gsize to_offset);
