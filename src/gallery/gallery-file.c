#include "gallery/gallery-file.h"

void ids_clear(Ids *ids) {
  g_clear_pointer(&ids->source, source_unref);
  g_clear_pointer(&ids->ends, g_bytes_unref);
}

Ids ids_copy(const Ids *ids) {
  return (Ids){ids->source ? source_ref(ids->source) : NULL, ids->offset, ids->ends ? g_bytes_ref(ids->ends) : NULL};
}

gboolean ids_read(const Ids *ids, guint64 row, GString *id, GError **error) {
  /* A file whose labels are all empty keeps none. */
  if (!ids->source)
    return TRUE;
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

GalleryFile gallery_file_copy(const GalleryFile *file) {
  GalleryFile copy = *file;
  copy.layout.source = source_ref(file->layout.source);
  copy.layout.places = file->layout.places ? g_bytes_ref(file->layout.places) : NULL;
  copy.masks = file->masks ? source_ref(file->masks) : NULL;
  copy.shown_path = g_strdup(file->shown_path);
  copy.first_column = g_strdup(file->first_column);
  copy.ids = ids_copy(&file->ids);
  copy.fingerprint_type = g_strdup(file->fingerprint_type);
  copy.value_names = g_strdupv(file->value_names);
  return copy;
}

void gallery_file_clear(GalleryFile *file) {
  g_clear_pointer(&file->layout.source, source_unref);
  g_bytes_unref(file->layout.places);
  ids_clear(&file->ids);
  g_clear_pointer(&file->masks, source_unref);
  g_free(file->shown_path);
  g_free(file->first_column);
  g_free(file->fingerprint_type);
  g_strfreev(file->value_names);
  *file = (GalleryFile){0};
}

Shape gallery_file_get_shape(const GalleryFile *file) {
  Shape shape = file->layout.shape;
  return shape.dimension > 0 ? shape : shape_of(shape.type, shape.type == ELEMENT_BITS ? 8 : 1);
}

const Ids *gallery_file_get_ids(const GalleryFile *file) {
  gboolean are_values = file->ids_are_first && !file->layout.skipped;
  return file->ids.source && !are_values ? &file->ids : NULL;
}

const char *gallery_file_get_name(const GalleryFile *file) {
  return source_get_name(file->layout.source);
}

gboolean gallery_file_has_type(const GalleryFile *file, TypeKind kind) {
  return file->type && file->type->kind == kind;
}
