#include "formats/part.h"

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
  return copy;
}

void part_clear(Part *part) {
  g_clear_pointer(&part->layout.source, source_unref);
  ids_clear(&part->ids);
  g_free(part->fingerprint_type);
  *part = (Part){0};
}

static gboolean shapes_agree(Shape shape, Shape other) {
  if (shape.type != ELEMENT_BITS || other.type != ELEMENT_BITS)
    return shape.type != ELEMENT_BITS && other.type != ELEMENT_BITS && shape.dimension == other.dimension;
  /* A file of whole bytes cannot say that the last bits are padding. */
  return shape.record_bytes == other.record_bytes &&
         (shape.dimension == other.dimension || shape.dimension % 8 == 0 || other.dimension % 8 == 0);
}

static gboolean refuse_shapes(const Layout *layout, const Layout *model, GError **error) {
  g_autofree char *shape = shape_dup_text(layout->shape), *expected = shape_dup_text(model->shape);
  const char *advice = "both must have the same width";
  if ((layout->shape.type == ELEMENT_BITS) != (model->shape.type == ELEMENT_BITS))
    advice = "bits cannot be matched against vectors";
  else if (layout->shape.type == ELEMENT_BITS &&
           (layout->values == model->shape.dimension || model->values == layout->shape.dimension))
    advice = "both must have the same width, so save an array of one bit a value as bool";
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

gboolean part_pair(Part *part, const Part *model, char **doubt, GError **error) {
  Layout *layout = &part->layout;
  Shape wanted = model->layout.shape;
  if (layout->records == 0) {
    layout->shape = wanted;
    return TRUE;
  }
  if (part->may_be_one_record && layout->records * layout->stored.bytes == wanted.record_bytes) {
    layout->values = layout->records;
    layout->records = 1;
    part->may_be_one_record = FALSE;
    if (!layout_choose_shape(layout, TRUE, error))
      return FALSE;
  }
  if (wanted.dimension == 0)
    return TRUE;
  if (!part->default_metric && !layout_choose_shape(layout, wanted.type == ELEMENT_BITS, error))
    return FALSE;
  if (!shapes_agree(layout->shape, wanted))
    return refuse_shapes(layout, &model->layout, error);
  layout->shape.dimension = wanted.dimension;
  if (wanted.type == ELEMENT_BITS)
    take_order(part, model);
  if (!*doubt && part->fingerprint_type && model->fingerprint_type &&
      !g_str_equal(part->fingerprint_type, model->fingerprint_type))
    *doubt = g_strdup_printf("%s holds fingerprints of type '%s', but %s of type '%s'; the scores may mean nothing",
                             source_get_name(layout->source), part->fingerprint_type,
                             source_get_name(model->layout.source), model->fingerprint_type);
  return TRUE;
}
