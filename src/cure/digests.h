/* The file in which the processes of a checked run note what came back from their devices. The launcher makes it, and
 * every process maps it. It lasts for one run, and is no stored format. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

/* Names the file. Without it, the layer passes every call through. */
#define DIGEST_FILE_VARIABLE "RIFFLE_DIGEST_FILE"
/* If it is set, the layer fills each new buffer with a mark, which shows where the program reads unwritten memory. */
#define DIGEST_MARK_VARIABLE "RIFFLE_DIGEST_MARK"
/* The first block holds the header. Each of the others holds digests of one process, in the order of its calls. */
#define DIGEST_BLOCK_BYTES ((gsize)64 << 10)
#define DIGEST_MAX_BLOCKS 4096

typedef enum {
  DIGEST_READ_BUFFER,
  DIGEST_READ_RECTANGLE,
  DIGEST_READ_IMAGE,
  DIGEST_MAP_BUFFER,
  DIGEST_MAP_IMAGE,
  DIGEST_MAP_SVM,
  DIGEST_COPY_SVM,
  DIGEST_CALL_COUNT
} DigestCall;

/* The hash of bytes that the program never had a chance to look at, or that were not safe to read. */
#define HASH_UNKNOWN 0
/* The hash of a command that failed after the driver had accepted it. */
#define HASH_FAILED G_MAXUINT64

/* One transfer to the host. */
typedef struct {
  guint64 bytes;  /* 0 where the place is unused */
  guint64 origin; /* an offset, or a hash of the origin of a rectangle */
  guint64 hash;
  guint32 process; /* from 1 */
  guint16 call;    /* a DigestCall */
  guint16 is_on_main_thread;
} Digest;

/* Ways for bytes to come back that the layer cannot follow. */
typedef enum {
  UNSEEN_FINE_GRAINED_SVM = 1 << 0,
  UNSEEN_EXTENSION = 1 << 1,
} UnseenRoute;

typedef struct {
  _Atomic guint32 processes; /* that loaded the layer */
  _Atomic guint32 blocks;    /* of digests, that have been claimed */
  _Atomic guint32 unseen;    /* the UnseenRoutes that the program opened */
  _Atomic guint64 lost;      /* transfers for which there was no room */
  /* For how long some thread was hashing, and when the last one stopped. Time that threads share counts once. */
  _Atomic gint64 hashing_nanoseconds, hashing_until;
} DigestHeader;
