/* The one table of formats, and which of them a file has. */
#include "gallery/reader.h"

#include <string.h>

#define START_BYTES 64

static const Format formats[] = {
    {.choice = {"npy", "A NumPy array"}, .read = npy_read, .extensions = {".npy"}, .has_magic = npy_has_magic},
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

gboolean format_read(Reading *reading, GalleryFile *file, GError **error) {
  const ReadOptions *options = reading->options;
  char start[START_BYTES + 1] = {0};
  if (!source_reach(reading->source, START_BYTES, reading->cancellable, error))
    return FALSE;
  gsize length = MIN(source_get_size(reading->source), START_BYTES);
  if (!source_read(reading->source, 0, length, start, error))
    return FALSE;

  const Format *given = (const Format *)options->format, *by_magic = find_by_magic(start);
  const Format *own = by_magic ? by_magic : find_by_name(reading->source);
  if (!given && !own && (options->record_bytes || options->skip_bytes))
    given = choices_find(&format_choices, "raw", NULL);
  /* The header of a binary format is a count, which could look like anything. */
  if ((!own || own->is_text || own->has_magic) && (!given || given->is_text) &&
      !foreign_check_start(reading->source, start, error))
    return FALSE;
  if (!given || !own)
    return read_as(given ? given : own ? own : &any_text, reading, file, error);
  if (own->is_text)
    return read_as(!by_magic && (given->is_text || is_binary(start, length)) ? given : own, reading, file, error);
  if (own->read == given->read || own->read == raw_read)
    return read_as(given, reading, file, error);
  return read_own_or_given(own, given, by_magic != NULL, reading, file, error);
}
