/* The one table of formats, and which of them a file has. */
#include "gallery/reader.h"

#include <string.h>

static gboolean hdf5_has_magic(const char *start) {
  return g_str_has_prefix(start, "\x89HDF\r\n");
}

static const Format formats[] = {
    {.choice = {"npy", "A NumPy array"}, .read = array_read, .extensions = {".npy"}, .has_magic = npy_has_magic},
    {.choice = {"npz", "A zip of NumPy arrays"},
     .read = array_read,
     .extensions = {".npz"},
     .has_magic = npz_has_magic,
     .container = &npz_container},
    {.choice = {"safetensors", "Tensors after a header of JSON"},
     .read = array_read,
     .extensions = {".safetensors"},
     .has_magic = safetensors_has_magic,
     .container = &safetensors_container},
    {.choice = {"hdf5", "HDF5 datasets"},
     .read = array_read,
     .extensions = {".h5", ".hdf5"},
     .has_magic = hdf5_has_magic,
     .container = &hdf5_container},
    {.choice = {"fvecs", "Rows of float32, each after its dimension"},
     .read = vecs_read,
     .extensions = {".fvecs"},
     .stored = {'f', 4}},
    {.choice = {"bvecs", "Rows of uint8, each after its dimension"},
     .read = vecs_read,
     .extensions = {".bvecs"},
     .stored = {'u', 1}},
    {.choice = {"ivecs", "Rows of int32, each after its dimension"},
     .read = vecs_read,
     .extensions = {".ivecs"},
     .stored = {'i', 4}},
    {.choice = {"fbin", "A count and a dimension, then float32"},
     .read = bin_read,
     .extensions = {".fbin"},
     .stored = {'f', 4}},
    {.choice = {"u8bin", "A count and a dimension, then uint8"},
     .read = bin_read,
     .extensions = {".u8bin"},
     .stored = {'u', 1}},
    {.choice = {"i8bin", "A count and a dimension, then int8"},
     .read = bin_read,
     .extensions = {".i8bin"},
     .stored = {'i', 1}},
    {.choice = {"f16bin", "A count and a dimension, then float16"},
     .read = bin_read,
     .extensions = {".f16bin"},
     .stored = {'f', 2}},
    {.choice = {"faiss", "A flat FAISS index, with or without ids"},
     .read = faiss_read,
     .extensions = {".faiss", ".index"},
     .has_magic = faiss_has_magic},
    {.choice = {"fps", "Chemical fingerprints in hex, with ids"},
     .read = fps_read,
     .is_text = TRUE,
     .extensions = {".fps"},
     .has_magic = fps_has_magic},
    {.choice = {"hashes", "A hex hash a line, alone or in a column"},
     .read = hashes_read,
     .is_text = TRUE,
     .extensions = {".hex"}},
    {.choice = {"hash64", "A 64-bit hash in decimal a line, alone or in a column"},
     .read = hash64_read,
     .is_text = TRUE},
    {.choice = {"table", "A vector a line, as text"}, .read = table_read, .is_text = TRUE},
    {.choice = {"json", "Lists of numbers, hex hashes or iris templates in JSON"},
     .read = json_read,
     .is_text = TRUE,
     .extensions = {".json"}},
    {.choice = {"jsonl", "The same, with a record a line"},
     .read = json_read,
     .is_text = TRUE,
     .extensions = {".jsonl", ".ndjson"}},
    {.choice = {"raw", "Rows alone, of --record-bytes each"}, .read = raw_read, .extensions = {".raw"}},
};

const Choices format_choices = CHOICES("format", formats);

static const Format any_text = {
    .choice = {"hashes", NULL}, .read = text_read, .is_text = TRUE, .extensions = {".txt", ".csv", ".tsv"}};

static gboolean has_extension(const Format *format, const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(format->extensions) && format->extensions[i]; i++)
    if (g_str_has_suffix(name, format->extensions[i]))
      return TRUE;
  return FALSE;
}

static const Format *find_by_name(const Source *source) {
  g_autofree char *name = g_ascii_strdown(source_get_name(source), -1);
  if (g_str_has_suffix(name, ".gz"))
    *strrchr(name, '.') = '\0';
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    if (has_extension(&formats[i], name))
      return &formats[i];
  return has_extension(&any_text, name) ? &any_text : NULL;
}

static const Format *find_by_magic(const char *start) {
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    if (formats[i].has_magic && formats[i].has_magic(start))
      return &formats[i];
  return NULL;
}

static gboolean is_binary(const char *start, gsize length) {
  for (gsize i = 0; i < length; i++)
    if (g_ascii_iscntrl(start[i]) && !g_ascii_isspace(start[i]))
      return TRUE;
  return FALSE;
}

static gboolean read_as(const Format *format, Reading *reading, GalleryFile *file, GError **error) {
  const ReadOptions *options = reading->options;
  reading->format = format;
  reading->type = options->type_is_for_raw && format->read != raw_read ? NULL : options->type;
  reading->content = options->content;
  if (reading->content == CONTENT_UNKNOWN && reading->type)
    reading->content = reading->type->kind == TYPE_NUMBERS ? CONTENT_VECTORS : CONTENT_BITS;
  gallery_file_clear(file);
  file->format = format->choice.name;
  file->type = reading->type;
  file->bit_order = options->bit_order;
  file->option_prefix = reading_get_prefix(reading);
  return format->read(reading, file, error);
}

static gboolean options_describe(const ReadOptions *options, const Layout *layout) {
  return options->skip_bytes == layout->offset && options->record_bytes == layout_get_stride(layout);
}

/* One --format serves every input, so it yields to a binary file whose own header holds up. */
static gboolean read_own_or_given(const Format *own, const Format *given, gboolean has_magic, Reading *reading,
                                  GalleryFile *file, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (read_as(own, reading, file, &cause)) {
    gboolean meant_as_raw = given->read == raw_read && options_describe(reading->options, &file->layout);
    if (!meant_as_raw)
      return TRUE;
    return read_as(given, reading, file, error);
  }
  if (has_magic || !g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_INPUT) || !read_as(given, reading, file, NULL)) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  reading_warn(reading, "is read as %s, against its extension", given->choice.name);
  return TRUE;
}

/* Such a file starts with a count or with values, which could look like any magic. */
static gboolean is_bare_binary(const Format *format) {
  return format && !format->is_text && !format->has_magic;
}

static const Format *find_container(const Reading *reading, const char *start, gboolean has_array_name) {
  const ReadOptions *options = reading->options;
  const Format *given = (const Format *)options->format, *by_magic = find_by_magic(start);
  const Format *by_name = find_by_name(reading->source);
  if (!by_magic)
    return by_name && (!given || given->container) ? by_name : given;
  gboolean may_be_rows = is_bare_binary(by_name) || is_bare_binary(given) || options->record_bytes > 0;
  return has_array_name || by_name == by_magic || !may_be_rows ? by_magic : NULL;
}

gboolean format_find_container(Reading *reading, gboolean has_array_name, GError **error) {
  char start[START_BYTES + 1];
  if (reading_fetch_start(reading, start, error) < 0)
    return FALSE;
  const Format *format = find_container(reading, start, has_array_name);
  reading->container = format && format->container ? format : NULL;
  if (reading->container || !has_array_name)
    return TRUE;
  return foreign_check_start(reading, start, error) &&
         refuse(reading->source, error,
                "has no named arrays, as .npz, safetensors and HDF5 files do; leave out the colon and what follows it");
}

/* Whether a file is a container was settled when it was opened. */
static const Format *unless_container(const Format *format) {
  return format && format->container ? NULL : format;
}

gboolean format_read(Reading *reading, GalleryFile *file, GError **error) {
  const ReadOptions *options = reading->options;
  if (reading->container)
    return read_as(reading->container, reading, file, error);
  char start[START_BYTES + 1];
  gssize length = reading_fetch_start(reading, start, error);
  if (length < 0)
    return FALSE;

  const Format *given = unless_container((const Format *)options->format);
  const Format *by_magic = unless_container(find_by_magic(start));
  const Format *own = by_magic ? by_magic : unless_container(find_by_name(reading->source));
  if (!given && !own && (options->record_bytes || options->skip_bytes))
    given = choices_find(&format_choices, "raw", NULL);
  /* The header of a binary format is a count, which could look like anything. */
  if ((!own || own->is_text || own->has_magic) && (!given || given->is_text) &&
      !foreign_check_start(reading, start, error))
    return FALSE;
  if (json_has_start(start) && (!own || own->is_text) && (!given || (given->is_text && given->read != json_read)))
    return read_as(own && own->read == json_read ? own : choices_find(&format_choices, "json", NULL), reading, file,
                   error);
  if (!given || !own)
    return read_as(given ? given : own ? own : &any_text, reading, file, error);
  if (own->is_text)
    return read_as(!by_magic && (given->is_text || is_binary(start, (gsize)length)) ? given : own, reading, file,
                   error);
  if (own->read == given->read || own->read == raw_read)
    return read_as(given, reading, file, error);
  return read_own_or_given(own, given, by_magic != NULL, reading, file, error);
}
