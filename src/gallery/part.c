#include "gallery/part.h"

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
  copy.layout.places = part->layout.places ? g_bytes_ref(part->layout.places) : NULL;
  copy.first_column = g_strdup(part->first_column);
  copy.ids = ids_copy(&part->ids);
  copy.fingerprint_type = g_strdup(part->fingerprint_type);
  copy.value_names = g_strdupv(part->value_names);
  return copy;
}

void part_clear(Part *part) {
  g_clear_pointer(&part->layout.source, source_unref);
  g_bytes_unref(part->layout.places);
  ids_clear(&part->ids);
  g_free(part->first_column);
  g_free(part->fingerprint_type);
  g_strfreev(part->value_names);
  *part = (Part){0};
}

Shape part_get_shape(const Part *part) {
  Shape shape = part->layout.shape;
  return shape.dimension > 0 ? shape : shape_of(shape.type, shape.type == ELEMENT_BITS ? 8 : 1);
}

const Ids *part_get_ids(const Part *part) {
  gboolean are_values = part->ids_are_first && !part->layout.skipped;
  return part->ids.source && !are_values ? &part->ids : NULL;
}

const char *part_get_name(const Part *part) {
  return source_get_name(part->layout.source);
}

gboolean part_has_type(const Part *part, TypeKind kind) {
  return part->type && part->type->kind == kind;
}
