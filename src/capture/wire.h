/* The file in which one process hands its records to the launcher. It lasts for one run, and is no stored format. */
#pragma once

#include "trace/record.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>

/* Names the folder for the files. Without it, the layer records nothing. */
#define WIRE_FOLDER_VARIABLE "RIFFLE_CAPTURE_FOLDER"
/* The most bytes of disk that a process's file may hold. Past that, records are lost with WIRE_BEHIND. */
#define WIRE_ROOM_VARIABLE "RIFFLE_CAPTURE_ROOM"
#define WIRE_BEHIND ENOBUFS
/* Where it is set, the layer hashes what transfers move. */
#define WIRE_CONTENTS_VARIABLE "RIFFLE_CAPTURE_CONTENTS"

#define WIRE_MAGIC (0x52494602U + ((guint32)sizeof(TraceRecord) << 16))
/* The header, then segments of entries. Both sizes are whole pages on any processor. */
#define WIRE_HEADER_BYTES ((guint64)64 << 10)
#define WIRE_SEGMENT_BYTES ((guint64)1 << 20)
#define WIRE_OPEN_CALLS 256
#define WIRE_LONGEST_TEXT 1024
#define WIRE_LONGEST_PAYLOAD ((gsize)32 << 10)

/* What an entry's payload is. All but records have a number, by which later entries name them. */
typedef enum {
  WIRE_RECORD,    /* a WireRecord */
  WIRE_TEXT,      /* a name, without a terminator */
  WIRE_LAUNCH,    /* a KernelLaunch */
  WIRE_BUILD_LOG, /* its text, without a terminator */
  WIRE_MODULE,    /* a WireModule, up to the terminator of its path */
  WIRE_STACK,     /* WireFrames, innermost first */
  WIRE_KIND_COUNT
} WireKind;

/* No entry crosses into the next segment. */
typedef struct {
  guint32 bytes; /* with the payload and padding; 0 where the segment has no more */
  guint32 kind;
  guint32 number; /* from 1, whatever the kind */
  guint32 payload_bytes;
  guint8 payload[];
} WireEntry;

/* The record's `stack`, `launch` and `log` are numbers of entries, where a trace has indices of its side tables. */
typedef struct {
  guint32 name, label; /* numbers of texts, in place of the record's pointers */
  TraceRecord record;
} WireRecord;

/* A call that a thread is inside. One that is left when the process ends never returned. A record with an `end` is
 * instead a run of polls, as far as it had come. */
typedef struct {
  _Atomic guint64 id; /* set last; 0 while the slot is free */
  WireRecord call;
} WireOpenCall;

/* The process holds a lock on its file for as long as it can write. */
typedef struct {
  _Atomic guint32 magic;   /* set last */
  _Atomic gint32 failure;  /* the errno that lost records */
  _Atomic guint64 written; /* bytes of segments that hold whole entries */
  _Atomic guint64 lost;
  WireOpenCall open_calls[WIRE_OPEN_CALLS];
} WireHeader;
G_STATIC_ASSERT(sizeof(WireHeader) <= WIRE_HEADER_BYTES);

/* Tells a file from one that has taken its place. */
typedef struct {
  guint64 inode, bytes, modified;
} WireFileVersion;

static inline WireFileVersion wire_file_version(const struct stat *status) {
  return (WireFileVersion){.inode = status->st_ino,
                           .bytes = status->st_size,
                           .modified = (guint64)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec};
}

/* An executable or a library. */
typedef struct {
  WireFileVersion version; /* zeros if the file that the process mapped is gone */
  char path[PATH_MAX];
} WireModule;

/* A native frame has the first two members, and a frame of Python the others. */
typedef struct {
  guint64 offset;         /* of the call, as an address in the module's file */
  guint32 module;         /* the number of its entry */
  guint32 function, file; /* numbers of texts */
  guint32 line;
} WireFrame;
