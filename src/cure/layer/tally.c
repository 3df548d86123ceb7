#include "cure/layer/tally.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static CureTally unshared;
static CureTally *tally = &unshared;

void tally_start(void) {
  const char *folder = getenv(CURE_FOLDER_VARIABLE);
  char path[PATH_MAX];
  if (!folder || snprintf(path, sizeof path, "%s/" CURE_TALLY_PREFIX "XXXXXX", folder) >= (int)sizeof path)
    return;
  int file = mkostemp(path, O_CLOEXEC);
  if (file < 0)
    return;
  /* A mapped file without its blocks would kill the program on a full disk. */
  if (posix_fallocate(file, 0, sizeof *tally) == 0) {
    void *mapped = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED)
      tally = mapped;
  }
  close(file);
}

void tally_count(CureId cure, guint64 bytes) {
  tally->cures[cure].count++;
  tally->cures[cure].bytes += bytes;
}

void tally_aside(CureId cure, AsideReason reason) {
  tally->cures[cure].asides[reason]++;
}
