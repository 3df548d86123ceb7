/* Flat FAISS indexes: a header, a count, the rows. An id map puts a header of its own before and its ids after. */
#include "gallery/reader.h"
#include "support/units.h"

#include <string.h>

#define TAG_BYTES 4
#define COUNT_BYTES 8
#define BINARY_HEADER_BYTES 25
#define FLOAT_HEADER_BYTES 37

typedef struct {
  const char *tag;
  gboolean binary;
  const char *metric; /* NULL for an id map */
} Kind;

static const Kind kinds[] = {
    {.tag = "IBxF", .binary = TRUE, .metric = "hamming"},
    {.tag = "IxF2", .metric = "l2"},
    {.tag = "IxFI", .metric = "dot"},
    {.tag = "IBMp", .binary = TRUE},
    {.tag = "IBM2", .binary = TRUE},
    {.tag = "IxMp"},
    {.tag = "IxM2"},
};

static const Kind *find_kind(const char *tag) {
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (g_str_has_prefix(tag, kinds[i].tag))
      return &kinds[i];
  return NULL;
}

gboolean faiss_has_magic(const char *start) {
  /* Other kinds of index count too, so that they are refused as such. */
  gboolean has_tag = start[0] == 'I' && strspn(start + 1, "xBwH") > 0 && g_ascii_isalnum(start[2]) &&
                     g_ascii_isalnum(start[3]) && start[6] == '\0';
  /* Text has no zero byte where a dimension ends. */
  return (has_tag || find_kind(start)) && start[7] == '\0';
}

static gsize header_bytes(const Kind *kind) {
  return kind->binary ? BINARY_HEADER_BYTES : FLOAT_HEADER_BYTES;
}

static const Kind *read_kind(Reading *reading, guint64 offset, gboolean may_be_map, GError **error) {
  char tag[TAG_BYTES + 1] = {0};
  if (!reading_fetch(reading, offset, TAG_BYTES, tag, error))
    return NULL;
  const Kind *kind = find_kind(tag);
  if (kind && (kind->metric || may_be_map))
    return kind;
  g_autofree char *shown = g_strescape(tag, NULL);
  source_blame(reading->source, error,
               "is not a flat FAISS index of L2, inner product or bits (its type is '%s'); save its vectors as .npy",
               shown);
  return NULL;
}

static gboolean read_header(Reading *reading, const Kind *kind, guint64 start, Layout *layout, GError **error) {
  guint8 header[FLOAT_HEADER_BYTES + COUNT_BYTES] = {0};
  if (!reading_fetch(reading, start, header_bytes(kind) + COUNT_BYTES, header, error))
    return FALSE;
  guint64 dimension = little_endian_at(header + TAG_BYTES, 4), count = 0;
  layout->stored = stored_of(kind->binary ? ELEMENT_BITS : ELEMENT_FLOAT32);
  layout->use = kind->binary ? USE_AS_PACKED : USE_AS_NUMBERS;
  layout->values = kind->binary ? little_endian_at(header + 8, 4) : dimension;
  layout->records = little_endian_at(header + (kind->binary ? 12 : 8), 8);
  layout->offset = start + header_bytes(kind) + COUNT_BYTES;
  if ((kind->binary && dimension != 8 * layout->values) || layout->records > G_MAXINT64 ||
      !g_uint64_checked_mul(&count, layout->records, layout->values) ||
      count != little_endian_at(header + header_bytes(kind), COUNT_BYTES))
    return refuse(reading->source, error, "its FAISS header is damaged: its sizes disagree");
  return TRUE;
}

static gboolean find_ids(Reading *reading, GalleryFile *file, GError **error) {
  /* No sum below can overflow once the rows are known to fit an offset. */
  guint64 records = file->layout.records, stride = layout_get_stride(&file->layout), count = 0;
  if (records > G_MAXINT64 / (stride + sizeof(gint64)))
    return refuse(reading->source, error, "its FAISS header is damaged: it claims %s records",
                  count_text(records).text);
  guint64 offset = file->layout.offset + records * stride + COUNT_BYTES, end = offset + records * sizeof(gint64);
  if (!reading_reach_claim(reading, end + 1, error))
    return FALSE;
  if (source_get_size(reading->source) < end)
    return refuse(reading->source, error, "is cut off before the end of its ids; fetch or write it again");
  if (!source_read(reading->source, offset - COUNT_BYTES, COUNT_BYTES, &count, error))
    return FALSE;
  if (count != records)
    return refuse(reading->source, error, "is damaged: it has %s ids for %s records", count_text(count).text,
                  count_text(records).text);
  file->ids = (Ids){source_ref(reading->source), offset};
  return TRUE;
}

gboolean faiss_read(Reading *reading, GalleryFile *file, GError **error) {
  const Kind *outer = read_kind(reading, 0, TRUE, error);
  if (!outer)
    return FALSE;
  guint64 start = outer->metric ? 0 : header_bytes(outer);
  const Kind *kind = read_kind(reading, start, FALSE, error);
  if (!kind || !read_header(reading, kind, start, &file->layout, error))
    return FALSE;
  file->spelling = kind->binary ? SPELLING_BYTES : SPELLING_VALUES;
  if ((!outer->metric && !find_ids(reading, file, error)) || !reading_settle(reading, file, kind->binary, error))
    return FALSE;
  file->default_metric = kind->metric;
  return TRUE;
}
