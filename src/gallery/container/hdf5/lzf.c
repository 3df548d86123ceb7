/* h5py's `compression="lzf"`, a filter that libhdf5 itself lacks. */
#include "gallery/container/hdf5/library.h"

#include <errno.h>
#include <lzf.h>

#define LZF_FILTER 32000
/* Of the filter's parameters, this one is the size of a chunk. */
#define CHUNK_BYTES_AT 2

static gboolean is_registered;

/* Replaces `*buffer`, and returns the new length, or 0 for a failure. */
static size_t decompress(unsigned flags, size_t parameter_count, const unsigned parameters[], size_t length,
                         size_t *room, void **buffer) {
  if (!(flags & H5Z_FLAG_REVERSE) || length == 0 || length > G_MAXUINT)
    return 0;
  /* A chunk of strings has no such parameter, so its room is doubled until it fits. */
  guint64 most = parameter_count > CHUNK_BYTES_AT ? MAX(parameters[CHUNK_BYTES_AT], length) : length;
  for (gboolean needs_room = TRUE; needs_room && most <= G_MAXUINT; most *= 2) {
    void *chunk = hdf5.H5allocate_memory(most, TRUE);
    unsigned unpacked = chunk ? lzf_decompress(*buffer, (unsigned)length, chunk, (unsigned)most) : 0;
    if (unpacked > 0) {
      hdf5.H5free_memory(*buffer);
      *buffer = chunk;
      *room = most;
      return unpacked;
    }
    needs_room = chunk && errno == E2BIG;
    hdf5.H5free_memory(chunk);
  }
  return 0;
}

void hdf5_add_lzf(void) {
  static const H5Z_class2_t filter = {
      .version = H5Z_CLASS_T_VERS, .id = LZF_FILTER, .decoder_present = TRUE, .name = "lzf", .filter = decompress};
  if (hdf5.H5Zfilter_avail(LZF_FILTER) <= 0)
    is_registered = hdf5.H5Zregister(&filter) >= 0;
}

/* This filter cannot compress, so it must not stay in the way of a program that shares libhdf5 with Riffle. */
void hdf5_remove_lzf(void) {
  if (is_registered)
    hdf5.H5Zunregister(LZF_FILTER);
  is_registered = FALSE;
}
