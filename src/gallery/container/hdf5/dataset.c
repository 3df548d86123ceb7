/* A contiguous dataset is read where it lies, with no more calls to libhdf5. Any other is unpacked into memory. */
#include "gallery/container/hdf5/dataset.h"

#include "support/printable.h"
#include "support/units.h"

#include <string.h>

#define UNPACK_STEP (4 * MIB)

/* A dataset that is being unpacked. */
typedef struct {
  const Container *container;
  Member *member;
  hid_t dataset, type, space, properties;
  hsize_t lengths[H5S_MAX_RANK];
  hsize_t chunk[H5S_MAX_RANK]; /* zeros where it has no chunks */
} Unpacking;

gboolean hdf5_describe_dataset(hid_t dataset, Member *member, GError **error) {
  g_auto(Hdf5Handle) properties = hdf5.H5Dget_create_plist(dataset);
  if (properties < 0)
    return hdf5_refuse(member->label, error);
  /* This comes first, since libhdf5 may open a virtual dataset's sources to learn its shape. */
  gboolean is_virtual = hdf5.H5Pget_layout(properties) == H5D_VIRTUAL;
  if (is_virtual || hdf5.H5Pget_external_count(properties) != 0)
    return refuse_member(member, error,
                         "is %s, and Riffle reads only the files that you name; name those that hold its values, or "
                         "copy the values into one dataset",
                         is_virtual ? "a virtual dataset" : "stored in external files");
  g_auto(Hdf5Handle) type = hdf5.H5Dget_type(dataset), space = hdf5.H5Dget_space(dataset);
  hsize_t lengths[H5S_MAX_RANK];
  int axes = hdf5.H5Sget_simple_extent_dims(space, lengths, NULL);
  if (type < 0 || axes < 0)
    return hdf5_refuse(member->label, error);
  hdf5_describe_type(type, &member->header);
  for (int axis = 0; axis < axes; axis++)
    if (!array_add_axis(&member->header, lengths[axis]))
      return refuse_member(member, error, "is damaged: no array can have its shape");
  return TRUE;
}

/* An optional filter counts too, since h5py makes its compressors optional. */
static gboolean check_filters(const Unpacking *unpacking, GError **error) {
  int count = hdf5.H5Pget_nfilters(unpacking->properties);
  if (count > 0)
    hdf5_add_lzf();
  for (int i = 0; i < count; i++) {
    char name[32] = {0};
    H5Z_filter_t filter =
        hdf5.H5Pget_filter2(unpacking->properties, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
    if (hdf5.H5Zfilter_avail(filter) > 0)
      continue;
    g_autofree char *shown = printable_dup_line(g_strdelimit(name, ";", 0));
    return refuse_member(unpacking->member, error,
                         "is compressed with filter %d ('%s'), which libhdf5 lacks here; install its plugin, or write "
                         "the dataset with gzip or with no compression",
                         filter, shown);
  }
  return TRUE;
}

/* Moves `corner` to the next chunk, the last axis first. Only the first axis runs past its end. */
static void step_to_next_chunk(const Unpacking *unpacking, hsize_t *corner) {
  guint axis = unpacking->member->header.axes - 1;
  while (axis > 0 && unpacking->lengths[axis] - corner[axis] <= unpacking->chunk[axis])
    corner[axis--] = 0;
  corner[axis] += MAX(unpacking->chunk[axis], 1);
}

/* libhdf5 would make up the rows that were never written, and they would be matched as records. */
static gboolean check_written(const Unpacking *unpacking, guint64 rows, GError **error) {
  const Member *member = unpacking->member;
  if (!unpacking->chunk[0]) {
    if (hdf5.H5Dget_storage_size(unpacking->dataset) > 0)
      return TRUE;
    return refuse_member(member, error, "claims %s rows, but none was written", count_text(member->header.length).text);
  }
  for (hsize_t corner[H5S_MAX_RANK] = {0}; corner[0] < rows; step_to_next_chunk(unpacking, corner)) {
    if (g_cancellable_set_error_if_cancelled(unpacking->container->reading->cancellable, error))
      return FALSE;
    /* For a chunk that is missing, some versions of libhdf5 fail and others give 0. */
    hsize_t bytes = 0;
    if (hdf5.H5Dget_chunk_storage_size(unpacking->dataset, corner, &bytes) < 0 || bytes == 0)
      return refuse_member(member, error,
                           "claims %s rows, but a chunk at row %s was never written, or is damaged; write the rest, or "
                           "use a gallery's rows before that with --limit",
                           count_text(member->header.length).text, count_text(corner[0]).text);
  }
  return TRUE;
}

static gboolean read_rows(const Unpacking *unpacking, guint64 first, guint64 count, void *into, GError **error) {
  hsize_t starts[H5S_MAX_RANK] = {first}, lengths[H5S_MAX_RANK];
  memcpy(lengths, unpacking->lengths, sizeof lengths);
  lengths[0] = count;
  if (g_cancellable_set_error_if_cancelled(unpacking->container->reading->cancellable, error))
    return FALSE;
  g_auto(Hdf5Handle) memory = hdf5.H5Screate_simple((int)unpacking->member->header.axes, lengths, NULL);
  if (hdf5.H5Sselect_hyperslab(unpacking->space, H5S_SELECT_SET, starts, NULL, lengths, NULL) < 0 ||
      hdf5.H5Dread(unpacking->dataset, unpacking->type, memory, unpacking->space, H5P_DEFAULT, into) < 0)
    return hdf5_refuse(unpacking->member->label, error);
  return TRUE;
}

/* Each step takes whole chunks, so that none is decompressed twice. */
static gboolean unpack_values(const Unpacking *unpacking, guint64 rows, ByteBuffer *bytes, GError **error) {
  guint64 row_bytes = array_count_bytes(&unpacking->member->header, 1), chunk_rows = MAX(unpacking->chunk[0], 1);
  guint64 step = divide_up(divide_up(UNPACK_STEP, row_bytes), chunk_rows) * chunk_rows;
  for (guint64 first = 0; first < rows; first += step) {
    guint64 count = MIN(step, rows - first);
    guint8 *room = byte_buffer_extend(bytes, count * row_bytes, unpacking->member->label, error);
    if (!room)
      return FALSE;
    memset(room, 0, count * row_bytes);
    if (!read_rows(unpacking, first, count, room, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean pad_strings(Member *member, char *const *strings, gsize count, ByteBuffer *bytes, GError **error) {
  gsize longest = 1;
  for (gsize i = 0; i < count; i++)
    longest = MAX(longest, strings[i] ? strlen(strings[i]) : 0);
  member->header.value_bytes = longest;
  guint64 size = MIN(array_count_bytes(&member->header, member->header.length), G_MAXINT64);
  char *room = (char *)byte_buffer_extend(bytes, size, member->label, error);
  for (gsize i = 0; room && i < count; i++)
    strncpy(room + i * longest, strings[i] ? strings[i] : "", longest);
  return room != NULL;
}

/* Strings of varying length come as pointers, and are padded to one length as NumPy's are. */
static gboolean unpack_strings(const Unpacking *unpacking, ByteBuffer *bytes, GError **error) {
  g_auto(ByteBuffer) pointers = {0};
  gboolean is_done = unpack_values(unpacking, unpacking->member->header.length, &pointers, error);
  char **strings = (char **)(gpointer)pointers.bytes;
  gsize count = pointers.length / sizeof *strings;
  is_done = is_done && pad_strings(unpacking->member, strings, count, bytes, error);
  for (gsize i = 0; i < count; i++)
    hdf5.H5free_memory(strings[i]);
  return is_done;
}

static gboolean unpack(Unpacking *unpacking, guint64 rows, ByteBuffer *bytes, GError **error) {
  Member *member = unpacking->member;
  gboolean has_pointers = member->header.value_bytes == 0;
  if (has_pointers) {
    member->header.value_bytes = sizeof(char *);
    rows = member->header.length;
  }
  guint64 size = array_count_bytes(&member->header, rows);
  if (size == 0)
    return TRUE;
  hdf5.H5Sget_simple_extent_dims(unpacking->space, unpacking->lengths, NULL);
  if (hdf5.H5Pget_layout(unpacking->properties) == H5D_CHUNKED)
    hdf5.H5Pget_chunk(unpacking->properties, H5S_MAX_RANK, unpacking->chunk);
  if (!byte_buffer_check_size(size, member->label, error) || !check_written(unpacking, rows, error) ||
      !check_filters(unpacking, error))
    return FALSE;
  return has_pointers ? unpack_strings(unpacking, bytes, error) : unpack_values(unpacking, rows, bytes, error);
}

Source *hdf5_open_dataset(const Container *container, hid_t dataset, Member *member, guint64 rows, GError **error) {
  haddr_t offset = hdf5.H5Dget_offset(dataset);
  guint64 stored_bytes = hdf5.H5Dget_storage_size(dataset);
  if (offset != HADDR_UNDEF && stored_bytes > 0 && member->header.value_bytes > 0)
    return source_new_part(container->file, member->label, offset, stored_bytes);

  g_auto(Hdf5Handle) type = hdf5.H5Dget_type(dataset), space = hdf5.H5Dget_space(dataset);
  g_auto(Hdf5Handle) properties = hdf5.H5Dget_create_plist(dataset);
  Unpacking unpacking = {.container = container,
                         .member = member,
                         .dataset = dataset,
                         .type = type,
                         .space = space,
                         .properties = properties};
  g_auto(ByteBuffer) bytes = {0};
  /* An empty read fails if the file has changed meanwhile. */
  if (!unpack(&unpacking, rows, &bytes, error) || !source_read(container->file, 0, 0, NULL, error))
    return NULL;
  return source_new_unpacked(container->file, member->label, &bytes);
}
