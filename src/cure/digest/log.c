#include "cure/digest/log.h"

#include "cure/digest/layer.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define BLOCK_DIGESTS (DIGEST_BLOCK_BYTES / sizeof(Digest))

static struct {
  char path[PATH_MAX];
  DigestHeader *header;
  guint32 process;
  Digest *block;
  gsize room; /* in the block */
  gboolean is_full;
} file;

/* The file is opened each time, since a program may close descriptors that it does not know. */
static void *map_block(guint32 index) {
  DEFER_CANCELLATION();
  int descriptor = open(file.path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  off_t offset = (off_t)(index * DIGEST_BLOCK_BYTES);
  void *block = MAP_FAILED;
  /* A mapped file without its blocks would kill the program on a full disk. */
  if (posix_fallocate(descriptor, offset, DIGEST_BLOCK_BYTES) == 0)
    block = mmap(NULL, DIGEST_BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
  close(descriptor);
  return block == MAP_FAILED ? NULL : block;
}

gboolean log_start(const char *path) {
  snprintf(file.path, sizeof file.path, "%s", path);
  file.header = map_block(0);
  if (!file.header)
    return FALSE;
  file.process = ++file.header->processes;
  return TRUE;
}

void log_forget(void) {
  file.process = 0;
  file.room = 0;
}

static void claim_block(void) {
  if (!file.process)
    file.process = ++file.header->processes;
  guint32 index = ++file.header->blocks;
  file.block = index <= DIGEST_MAX_BLOCKS ? map_block(index) : NULL;
  file.is_full = !file.block;
  file.room = file.block ? BLOCK_DIGESTS : 0;
}

Digest *log_add(DigestCall call, guint64 origin, guint64 bytes) {
  static _Thread_local pid_t thread;
  if (!thread)
    thread = gettid();
  gboolean is_on_main_thread = thread == getpid();
  Digest *digest = NULL;
  layer_lock();
  if (file.room == 0 && !file.is_full)
    claim_block();
  if (file.room > 0) {
    digest = &file.block[BLOCK_DIGESTS - file.room--];
    *digest = (Digest){.bytes = bytes,
                       .origin = origin,
                       .process = file.process,
                       .call = call,
                       .is_on_main_thread = is_on_main_thread};
  } else {
    file.header->lost++;
  }
  layer_unlock();
  return digest;
}

static void count_time(gint64 begin, gint64 end) {
  gint64 until = file.header->hashing_until;
  while (until < end) {
    if (atomic_compare_exchange_weak(&file.header->hashing_until, &until, end)) {
      file.header->hashing_nanoseconds += end - MAX(begin, until);
      return;
    }
  }
}

void log_hash(Digest *digest, const HostBox *box) {
  gint64 begin = layer_now();
  digest->hash = hash_box(box);
  count_time(begin, layer_now());
}

void log_note_unseen(UnseenRoute route) {
  file.header->unseen |= route;
}
