/* safetensors: the header's length as a uint64, a JSON object with each tensor's type, shape and place, then data. */
#include "gallery/container/container.h"
#include "support/json.h"
#include "support/units.h"

#include <string.h>

#define LENGTH_BYTES 8
#define MAX_HEADER_BYTES (16 * MIB)

typedef struct {
  json_object *tensors;
  guint64 data_offset;
} Safetensors;

static const struct {
  const char *name;
  Stored stored;
} types[] = {
    {"BOOL", {'b', 1}},
    {"U8", {'u', 1}},
    {"U16", {'u', 2}},
    {"U32", {'u', 4}},
    {"U64", {'u', 8}},
    {"I8", {'i', 1}},
    {"I16", {'i', 2}},
    {"I32", {'i', 4}},
    {"I64", {'i', 8}},
    {"F16", {'f', 2}},
    {"F32", {'f', 4}},
    {"F64", {'f', 8}},
    {"BF16", {STORED_BFLOAT, 2}},
};

gboolean safetensors_has_magic(const char *start) {
  return memcmp(start + 4, "\0\0\0\0{", 5) == 0 && start[9] != '\0' && strchr("\"} \t\r\n", start[9]);
}

static json_object *parse_object(const char *text, gsize length) {
  json_tokener *tokener = json_tokener_new();
  g_autoptr(json_object) parsed = json_tokener_parse_ex(tokener, text, (int)length);
  json_tokener_free(tokener);
  return json_object_is_type(parsed, json_type_object) ? g_steal_pointer(&parsed) : NULL;
}

static gboolean safetensors_open(Container *container, GError **error) {
  Safetensors *state = container->state = g_new0(Safetensors, 1);
  Source *file = container->file;
  GCancellable *cancellable = container->reading->cancellable;
  guint8 start[LENGTH_BYTES] = {0};
  if (!source_read(file, 0, sizeof start, start, error))
    return FALSE;
  guint64 length = little_endian_at(start, sizeof start);
  if (length > MAX_HEADER_BYTES)
    return refuse(file, error, "its safetensors header claims %s, above the limit of %s", size_text(length).text,
                  size_text(MAX_HEADER_BYTES).text);
  state->data_offset = LENGTH_BYTES + length;
  g_autofree char *text = g_malloc0(length + 1);
  if (!source_reach(file, state->data_offset, cancellable, error))
    return FALSE;
  if (source_get_size(file) < state->data_offset)
    return refuse(file, error, "is cut off within its safetensors header; fetch or write it again");
  if (!source_read(file, LENGTH_BYTES, length, text, error))
    return FALSE;
  state->tensors = parse_object(text, length);
  if (!state->tensors)
    return refuse(file, error, "its safetensors header is damaged: it is not a JSON object");
  json_object_object_foreach(state->tensors, name, tensor) {
    if (tensor && !g_str_equal(name, "__metadata__"))
      g_ptr_array_add(container->names, g_strdup(name));
  }
  return TRUE;
}

/* NULL where the tensor lacks that field, or has it with another type. */
static json_object *find_field(const Container *container, const Member *member, const char *key, json_type type) {
  const Safetensors *state = container->state;
  json_object *tensor = json_object_object_get(state->tensors, container->names->pdata[member->index]);
  json_object *field = json_object_object_get(tensor, key);
  return json_object_is_type(field, type) ? field : NULL;
}

/* Returns -1 for anything but a count. */
static gint64 count_at(json_object *list, gsize index) {
  json_object *number = list ? json_object_array_get_idx(list, index) : NULL;
  return json_object_is_type(number, json_type_int) ? MAX(json_object_get_int64(number), -1) : -1;
}

static void take_type(ArrayHeader *header, const char *name) {
  header->other = "values of a type that cannot be matched";
  g_strlcpy(header->type_name, name, sizeof header->type_name);
  g_strcanon(header->type_name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", '?');
  for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
    if (g_str_equal(name, types[i].name))
      array_set_numbers(header, types[i].stored);
}

static gboolean safetensors_describe(Container *container, Member *member, GError **error) {
  ArrayHeader *header = &member->header;
  json_object *type = find_field(container, member, "dtype", json_type_string);
  json_object *shape = find_field(container, member, "shape", json_type_array);
  if (!type || !shape)
    return refuse_member(member, error, "its safetensors header is damaged: it gives no %s", type ? "shape" : "dtype");
  take_type(header, json_object_get_string(type));
  for (gsize axis = 0; axis < json_object_array_length(shape); axis++) {
    gint64 length = count_at(shape, axis);
    if (length < 0 || !array_add_axis(header, (guint64)length))
      return refuse_member(member, error, "its safetensors header is damaged: no array can have its shape");
  }
  return TRUE;
}

static Source *safetensors_open_array(Container *container, Member *member, guint64 rows, GError **error) {
  const Safetensors *state = container->state;
  json_object *offsets = find_field(container, member, "data_offsets", json_type_array);
  gint64 begin = count_at(offsets, 0), end = count_at(offsets, 1);
  guint64 bytes = array_count_bytes(&member->header, member->header.length);
  if (begin < 0 || end < begin || (guint64)(end - begin) != bytes) {
    (void)refuse_member(member, error, "its safetensors header is damaged: its data_offsets do not fit its shape");
    return NULL;
  }
  guint64 offset = state->data_offset + (guint64)begin;
  if (source_get_held_bytes(container->file) > 0 && !byte_buffer_check_size(offset, member->label, error))
    return NULL;
  return source_new_part(container->file, member->label, offset, bytes);
}

static void safetensors_close(Container *container) {
  Safetensors *state = container->state;
  json_object_put(state->tensors);
  g_free(state);
}

const ContainerKind safetensors_container = {.open = safetensors_open,
                                             .describe = safetensors_describe,
                                             .open_array = safetensors_open_array,
                                             .close = safetensors_close};
