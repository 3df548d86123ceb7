/* The writes of a batch, and the runs of bytes that they come to. */
#pragma once

#include "cure/layer/transfer.h"

#define PACKET_MAX_WRITES 16384

/* A write, or a run of them that touch or overlap. */
typedef struct {
  cl_mem buffer;
  size_t offset;
  guint32 bytes;
  guint32 place; /* of its bytes in the packet */
  guint32 order; /* of a write among the program's */
  gboolean is_read_only;
} PacketSpan;

typedef struct {
  PacketSpan *writes;
  guint write_count;
  char *written;
  size_t written_bytes;

  /* Merging gives these. The runs are disjoint, and sorted by buffer and offset. */
  PacketSpan *runs;
  guint run_count;
  char *merged;
  size_t merged_bytes;
} Packet;

/* Gives the packet its memory, if it has none yet. */
gboolean packet_reserve(Packet *packet);
void packet_free(Packet *packet);

gboolean packet_has_room(const Packet *packet, size_t bytes);
void packet_add(Packet *packet, const Transfer *write, gboolean is_read_only);
/* Where writes overlap, the later one wins. */
void packet_merge(Packet *packet);
void packet_empty(Packet *packet);
