#include "gallery/memory.h"

#include "gallery/binary/npy.h"
#include "gallery/reader.h"
#include "support/units.h"

static gboolean describe(const MemoryArray *array, const Source *source, ArrayHeader *header, GError **error) {
  if (g_str_equal(array->type, "bfloat16"))
    array_set_numbers(header, (Stored){STORED_BFLOAT, 2, G_BYTE_ORDER == G_BIG_ENDIAN});
  else
    npy_describe_type(array->type, header);
  header->fortran_order = array->fortran_order;
  gboolean is_countable = TRUE;
  for (gsize axis = 0; is_countable && axis < array->axes; axis++)
    is_countable = array_add_axis(header, array->shape[axis]);
  if (!array_check_numbers(header, source, error))
    return FALSE;
  if (!is_countable || array_count_bytes(header, header->length) != source_get_size(source))
    return refuse(source, error, "its shape and type do not fit its %s bytes",
                  count_text(source_get_size(source)).text);
  return TRUE;
}

RiffleGallery *gallery_open_array(const MemoryArray *array, const ReadOptions *options, GError **error) {
  static const Format memory = {.choice = {MEMORY_FORMAT, NULL}, .read = array_read};
  g_autofree char *name = g_utf8_make_valid(array->name, -1);
  g_autoptr(Source) source = source_new_memory(array->values, name);
  /* Like an array of a container, this one has its header apart from its values. */
  Reading reading = {.path = name, .source = source, .container = &memory, .options = options};
  return describe(array, source, &reading.array, error) ? gallery_open_source(reading, error) : NULL;
}
