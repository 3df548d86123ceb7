#include "formats/part.h"

#include "formats/pile.h"

#include <string.h>

void ids_clear(Ids *ids) {
  g_clear_pointer(&ids->source, source_unref);
  g_clear_pointer(&ids->ends, g_bytes_unref);
}

Ids ids_copy(const Ids *ids) {
  return (Ids){ids->source ? source_ref(ids->source) : NULL, ids->offset, ids->ends ? g_bytes_ref(ids->ends) : NULL};
}

gboolean ids_read(const Ids *ids, guint64 row, GString *id, GError **error) {
  if (ids->ends) {
    const guint64 *ends = g_bytes_get_data(ids->ends, NULL);
    guint64 start = row > 0 ? ends[row - 1] : 0;
    gsize before = id->len;
    g_string_set_size(id, before + ends[row] - start);
    return source_read(ids->source, start, id->len - before, id->str + before, error);
  }
  gint64 number = 0;
  if (!source_read(ids->source, ids->offset + row * sizeof number, sizeof number, &number, error))
    return FALSE;
  g_string_append_printf(id, "%" G_GINT64_FORMAT, number);
  return TRUE;
}

Part part_copy(const Part *part) {
  Part copy = *part;
  copy.layout.source = source_ref(part->layout.source);
  copy.ids = ids_copy(&part->ids);
  copy.fingerprint_type = g_strdup(part->fingerprint_type);
  copy.value_names = g_strdupv(part->value_names);
  return copy;
}

void part_clear(Part *part) {
  g_clear_pointer(&part->layout.source, source_unref);
  ids_clear(&part->ids);
  g_free(part->fingerprint_type);
  g_strfreev(part->value_names);
  *part = (Part){0};
}

Shape part_get_shape(const Part *part) {
  Shape shape = part->layout.shape;
  return shape.dimension > 0 ? shape : shape_of(shape.type, shape.type == ELEMENT_BITS ? 8 : 1);
}

static gboolean shapes_agree(Shape shape, Shape other) {
  if (shape.type != ELEMENT_BITS || other.type != ELEMENT_BITS)
    return shape.type != ELEMENT_BITS && other.type != ELEMENT_BITS && shape.dimension == other.dimension;
  /* A file of whole bytes cannot say that the last bits are padding. */
  return shape.record_bytes == other.record_bytes &&
         (shape.dimension == other.dimension || shape.dimension % 8 == 0 || other.dimension % 8 == 0);
}

static gboolean has_one_column_more(const Part *part, const Part *other) {
  return g_str_equal(part->format, "table") && part->layout.values == other->layout.values + 1;
}

static gboolean refuse_shapes(const Part *part, const Part *model_part, GError **error) {
  const Layout *layout = &part->layout, *model = &model_part->layout;
  g_autofree char *shape = shape_dup_text(layout->shape), *expected = shape_dup_text(model->shape);
  const char *advice = "both must have the same width";
  if ((layout->shape.type == ELEMENT_BITS) != (model->shape.type == ELEMENT_BITS))
    advice = "bits cannot be matched against vectors";
  else if (layout->shape.type == ELEMENT_BITS &&
           (layout->values == model->shape.dimension || model->values == layout->shape.dimension))
    advice = "both must have the same width, so save an array of one bit a value as bool";
  else if (has_one_column_more(part, model_part) || has_one_column_more(model_part, part))
    advice = "both must have the same width; if a column holds ids, name it with --id-column";
  return refuse(layout->source, error, "its records are %s, but those of %s are %s; %s", shape,
                source_get_name(model->source), expected, advice);
}

static void take_order(Part *part, const Part *model) {
  Layout *layout = &part->layout;
  Stored stored = layout->stored, other = model->layout.stored;
  layout->reverse_bits = (part->order == ORDER_BOOLS && model->order == ORDER_FPS) ||
                         (part->order == ORDER_FPS && model->order == ORDER_BOOLS);
  layout->reverse_words = stored.bytes > 1 && stored.bytes == other.bytes && stored.big_endian != other.big_endian;
}

/* Where each of the model's columns lies in `part`. NULL unless they have the same names in another order. */
static gsize *dup_column_order(const Part *part, const Part *model) {
  gsize count = part->layout.values;
  if (!part->value_names || !model->value_names || count != model->layout.values ||
      g_strv_equal((const char *const *)part->value_names, (const char *const *)model->value_names))
    return NULL;
  g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
  for (gsize i = 0; i < count; i++)
    g_hash_table_insert(places, part->value_names[i], GSIZE_TO_POINTER(i));
  g_autofree gsize *order = g_new(gsize, count);
  for (gsize i = 0; i < count; i++) {
    gpointer place = NULL;
    if (!g_hash_table_steal_extended(places, model->value_names[i], NULL, &place))
      return NULL;
    order[i] = GPOINTER_TO_SIZE(place);
  }
  return g_steal_pointer(&order);
}

static gboolean take_column_order(Part *part, const Part *model, GError **error) {
  g_autofree gsize *order = dup_column_order(part, model);
  if (!order)
    return TRUE;
  Layout *layout = &part->layout;
  gsize size = layout->stored.bytes, stride = layout_get_stride(layout);
  g_auto(Pile) rows = {0};
  g_autofree guint8 *row = g_malloc(stride);
  for (guint64 record = 0; record < layout->records; record++) {
    guint8 *into = pile_extend(&rows, stride, source_get_name(layout->source), error);
    if (!into || !source_read(layout->source, record * stride, stride, row, error))
      return FALSE;
    for (gsize i = 0; i < layout->values; i++)
      memcpy(into + i * size, row + order[i] * size, size);
  }
  g_autoptr(GBytes) bytes = pile_steal(&rows);
  g_autoptr(Source) before = layout->source;
  layout->source = source_new_memory(bytes, source_get_name(before));
  g_strfreev(part->value_names);
  part->value_names = g_strdupv(model->value_names);
  return TRUE;
}

static gboolean is_hex_beside_words(const Part *hex, const Part *words) {
  Stored stored = words->layout.stored;
  return g_str_equal(hex->format, "hashes") && words->layout.values == 1 && stored.bytes > 1 && !stored.big_endian;
}

static char *dup_doubt(const Part *part, const Part *model) {
  const char *name = source_get_name(part->layout.source), *model_name = source_get_name(model->layout.source);
  if (part->fingerprint_type && model->fingerprint_type &&
      !g_str_equal(part->fingerprint_type, model->fingerprint_type))
    return g_strdup_printf("%s holds fingerprints of type '%s', but %s of type '%s'; the scores may mean nothing", name,
                           part->fingerprint_type, model_name, model->fingerprint_type);
  if (is_hex_beside_words(part, model) || is_hex_beside_words(model, part))
    return g_strdup_printf("%s and %s are compared byte by byte, as stored; if the hex spells the array's integers, "
                           "save the array big-endian",
                           name, model_name);
  return NULL;
}

gboolean part_pair(Part *part, const Part *model, char **doubt, GError **error) {
  Layout *layout = &part->layout;
  Shape wanted = model->layout.shape;
  if (layout->records == 0 || wanted.dimension == 0) {
    layout->shape = part_get_shape(model);
    layout->reads_as_zeros = TRUE;
    return TRUE;
  }
  if (part->may_be_one_record && layout->records * layout->stored.bytes == wanted.record_bytes) {
    layout->values = layout->records;
    layout->records = 1;
    part->may_be_one_record = FALSE;
    if (!layout_choose_shape(layout, TRUE, error))
      return FALSE;
  }
  if (!part->default_metric && !layout_choose_shape(layout, wanted.type == ELEMENT_BITS, error))
    return FALSE;
  if (!shapes_agree(layout->shape, wanted))
    return refuse_shapes(part, model, error);
  layout->shape.dimension = wanted.dimension;
  if (wanted.type == ELEMENT_BITS)
    take_order(part, model);
  if (!*doubt)
    *doubt = dup_doubt(part, model);
  return take_column_order(part, model, error);
}
