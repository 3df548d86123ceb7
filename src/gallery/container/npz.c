/* .npz: a zip of .npy files, through libzip. A stored member is read where it lies, and a deflated one is unpacked. */
#include "gallery/binary/npy.h"
#include "gallery/container/container.h"
#include "support/units.h"

#include <errno.h>
#include <string.h>
#include <zip.h>

#define SUFFIX ".npy"
#define UNPACK_STEP (256 * KIB)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

typedef struct {
  Source *file;
  guint64 position; /* where libzip reads next */
  GError *failure;  /* of the latest read from `file` */
  zip_error_t problem;
  zip_t *archive;
  GArray *entries; /* of zip_uint64_t: each array's index in the zip */
} Npz;

gboolean npz_has_magic(const char *start) {
  return g_str_has_prefix(start, "PK\x03\x04");
}

static zip_int64_t serve_read(Npz *npz, void *into, guint64 most) {
  guint64 length = MIN(most, source_get_size(npz->file) - npz->position);
  g_clear_error(&npz->failure);
  if (!source_read(npz->file, npz->position, length, into, &npz->failure)) {
    zip_error_set(&npz->problem, ZIP_ER_READ, EIO);
    return -1;
  }
  npz->position += length;
  return (zip_int64_t)length;
}

/* libzip reads through the source, so a zip may come from a pipe, and a file that changes meanwhile is noticed. */
static zip_int64_t serve(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command) {
  Npz *npz = state;
  guint64 size = source_get_size(npz->file);
  switch (command) {
  case ZIP_SOURCE_READ:
    return serve_read(npz, data, length);
  case ZIP_SOURCE_SEEK: {
    zip_int64_t position = zip_source_seek_compute_offset(npz->position, size, data, length, &npz->problem);
    if (position < 0)
      return -1;
    npz->position = (guint64)position;
    return 0;
  }
  case ZIP_SOURCE_TELL:
    return (zip_int64_t)npz->position;
  case ZIP_SOURCE_STAT:
    zip_stat_init(data);
    ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
    ((zip_stat_t *)data)->size = size;
    return sizeof(zip_stat_t);
  case ZIP_SOURCE_ERROR:
    return zip_error_to_data(&npz->problem, data, length);
  case ZIP_SOURCE_SUPPORTS:
    return ZIP_SOURCE_SUPPORTS_SEEKABLE;
  default:
    return 0;
  }
}

static gboolean refuse_zip(const Npz *npz, const char *label, zip_error_t *problem, GError **error) {
  if (npz->failure) {
    g_propagate_error(error, g_error_copy(npz->failure));
    return FALSE;
  }
  return fail(error, RIFFLE_ERROR_INPUT,
              "%s: cannot be read as a zip (%s); if it is cut off or damaged, fetch it again", label,
              zip_error_strerror(problem));
}

static gboolean open_archive(Npz *npz, GError **error) {
  zip_error_t problem;
  zip_error_init(&problem);
  zip_source_t *source = zip_source_function_create(serve, npz, &problem);
  npz->archive = source ? zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
  if (!npz->archive) {
    refuse_zip(npz, source_get_name(npz->file), &problem, error);
    zip_source_free(source);
  }
  zip_error_fini(&problem);
  return npz->archive != NULL;
}

static gboolean is_sparse_matrix(const Container *container) {
  return container_has_array(container, "format") && container_has_array(container, "shape") &&
         container_has_array(container, "data");
}

static gboolean npz_open(Container *container, GError **error) {
  Npz *npz = container->state = g_new0(Npz, 1);
  npz->file = container->file;
  npz->entries = g_array_new(FALSE, FALSE, sizeof(zip_uint64_t));
  zip_error_init(&npz->problem);
  /* A zip's directory is at its end. */
  if (!source_reach(npz->file, G_MAXUINT64, container->reading->cancellable, error) || !open_archive(npz, error))
    return FALSE;
  zip_uint64_t count = (zip_uint64_t)zip_get_num_entries(npz->archive, 0);
  for (zip_uint64_t entry = 0; entry < count; entry++) {
    const char *name = zip_get_name(npz->archive, entry, 0);
    if (!name || !g_str_has_suffix(name, SUFFIX))
      continue;
    g_ptr_array_add(container->names, g_strndup(name, strlen(name) - strlen(SUFFIX)));
    g_array_append_val(npz->entries, entry);
  }
  if (count > 0 && npz->entries->len == 0)
    return refuse(
        npz->file, error,
        "is a zip archive with no NumPy array in it, as .xlsx and PyTorch's .pt files are; unzip it, save the "
        "sheet as CSV, or save the tensor with np.save");
  if (is_sparse_matrix(container))
    return refuse(npz->file, error,
                  "is a SciPy sparse matrix, and Riffle reads only dense arrays; save "
                  "scipy.sparse.load_npz(path).toarray() with np.save");
  return TRUE;
}

static zip_file_t *open_entry(Npz *npz, const Member *member, zip_stat_t *status, GError **error) {
  zip_uint64_t entry = g_array_index(npz->entries, zip_uint64_t, member->index);
  zip_file_t *stream =
      zip_stat_index(npz->archive, entry, 0, status) == 0 ? zip_fopen_index(npz->archive, entry, 0) : NULL;
  if (!stream)
    refuse_zip(npz, member->label, zip_get_error(npz->archive), error);
  return stream;
}

/* Adds to `bytes` until it has `end` of them, or the member ends. */
static gboolean unpack_to(const Container *container, const Member *member, zip_file_t *stream, guint64 end,
                          ByteBuffer *bytes, GError **error) {
  for (zip_int64_t got = 1; got > 0 && bytes->length < end;) {
    gsize step = MIN(end - bytes->length, UNPACK_STEP);
    if (g_cancellable_set_error_if_cancelled(container->reading->cancellable, error))
      return FALSE;
    guint8 *room = byte_buffer_extend(bytes, step, member->label, error);
    if (!room)
      return FALSE;
    got = zip_fread(stream, room, step);
    bytes->length -= step - (gsize)MAX(got, 0);
    /* After an error, libzip still hands over what it has read before it. */
    if (zip_error_code_zip(zip_file_get_error(stream)) != ZIP_ER_OK)
      return refuse_zip(container->state, member->label, zip_file_get_error(stream), error);
  }
  return TRUE;
}

static gboolean npz_describe(Container *container, Member *member, GError **error) {
  zip_stat_t status;
  g_autoptr(zip_file_t) stream = open_entry(container->state, member, &status, error);
  g_auto(ByteBuffer) bytes = {0};
  if (!stream || !unpack_to(container, member, stream, NPY_START_BYTES, &bytes, error))
    return FALSE;
  if (bytes.length == NPY_START_BYTES &&
      !unpack_to(container, member, stream, npy_measure_header(bytes.bytes), &bytes, error))
    return FALSE;
  g_autoptr(Source) start = source_new_unpacked(container->file, member->label, &bytes);
  ArrayHeader *header = &member->header;
  if (!npy_read_header(start, header, NULL, error))
    return FALSE;
  if (header->holds == HOLDS_OTHER || header->axes == 0)
    return TRUE;
  guint64 claimed = array_count_bytes(header, header->length), held = status.size - MIN(header->offset, status.size);
  if (claimed != held)
    return refuse_member(member, error, "is damaged: its header claims %s bytes of values, but it holds %s",
                         count_text(claimed).text, count_text(held).text);
  return TRUE;
}

/* libzip does not say where a member lies, but reading one stored byte leaves the position just after it. */
static Source *open_in_place(Container *container, const Member *member, zip_file_t *stream, guint64 size,
                             GError **error) {
  const Npz *npz = container->state;
  g_auto(ByteBuffer) first = {0};
  if (!unpack_to(container, member, stream, 1, &first, error))
    return NULL;
  guint64 offset = npz->position - 1;
  if (size > source_get_size(npz->file) - offset) {
    (void)refuse_member(member, error, "is damaged: it claims %s bytes, which is more than its zip holds",
                        count_text(size).text);
    return NULL;
  }
  return source_new_part(container->file, member->label, offset, size);
}

static Source *npz_open_array(Container *container, Member *member, guint64 rows, GError **error) {
  zip_stat_t status;
  g_autoptr(zip_file_t) stream = open_entry(container->state, member, &status, error);
  if (!stream)
    return NULL;
  if (status.comp_method == ZIP_CM_STORE && status.comp_size == status.size)
    return open_in_place(container, member, stream, status.size, error);
  guint64 end = member->header.offset + MIN(array_count_bytes(&member->header, rows), G_MAXINT64);
  g_auto(ByteBuffer) bytes = {0};
  /* Asking for a byte past a whole member makes libzip check its sum. */
  if (!byte_buffer_check_size(end, member->label, error) ||
      !unpack_to(container, member, stream, end + (end == status.size), &bytes, error))
    return NULL;
  if (bytes.length != end) {
    (void)refuse_member(member, error, "is damaged: it does not unpack to the %s bytes that its zip claims",
                        count_text(status.size).text);
    return NULL;
  }
  return source_new_unpacked(container->file, member->label, &bytes);
}

static void npz_close(Container *container) {
  Npz *npz = container->state;
  g_clear_pointer(&npz->archive, zip_discard);
  zip_error_fini(&npz->problem);
  g_clear_error(&npz->failure);
  g_array_unref(npz->entries);
  g_free(npz);
}

const ContainerKind npz_container = {
    .open = npz_open, .describe = npz_describe, .open_array = npz_open_array, .close = npz_close};
