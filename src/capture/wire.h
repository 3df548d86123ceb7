/* The file in which one process hands its records to the launcher. It lasts for one run, and is no stored format. */
#pragma once

#include "trace/record.h"

#include <errno.h>
#include <stdatomic.h>

/* Names the folder for the files. Without it, the layer records nothing. */
#define WIRE_FOLDER_VARIABLE "RIFFLE_CAPTURE_FOLDER"
/* A copy of OPENCL_LAYERS, which some loaders cut short once they have read it. */
#define WIRE_LAYERS_VARIABLE "RIFFLE_CAPTURE_LAYERS"
/* The most bytes of disk that a process's file may hold. Past that, records are lost with WIRE_BEHIND. */
#define WIRE_ROOM_VARIABLE "RIFFLE_CAPTURE_ROOM"
#define WIRE_BEHIND ENOBUFS

#define WIRE_MAGIC (0x52494601U + ((guint32)sizeof(TraceRecord) << 16))
/* The header, then segments of entries. Both sizes are whole pages on any processor. */
#define WIRE_HEADER_BYTES ((guint64)64 << 10)
#define WIRE_SEGMENT_BYTES ((guint64)1 << 20)
#define WIRE_LONGEST_TEXT 1024

/* The process holds a lock on its file for as long as it can write. */
typedef struct {
  _Atomic guint32 magic;   /* set last */
  _Atomic gint32 failure;  /* the errno that lost records */
  _Atomic guint64 written; /* bytes of segments that hold whole entries */
  _Atomic guint64 lost;
} WireHeader;

/* The name and the label follow, in place of the record's pointers. No entry crosses into the next segment. */
typedef struct {
  guint32 bytes;                   /* with the text and padding; 0 where the segment has no more */
  guint16 name_bytes, label_bytes; /* with their terminators; 0 for NULL */
  TraceRecord record;
  char text[];
} WireEntry;
