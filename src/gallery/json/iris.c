#include "gallery/json/iris.h"

#include "gallery/text/lines.h"

#include <string.h>

/* A template is an array of rows, columns, two wavelets, and a real and an imaginary bit. A turn of the eye moves its
 * columns, and both programs try 15 each way. */
#define ROWS 16
#define COLUMN_BITS 4
#define SHIFTS 15
#define OPEN_IRIS_COLUMNS 256
#define IRIS_MPC_COLUMNS 200

void templates_clear(Templates *templates) {
  byte_buffer_clear(&templates->masks);
  g_free(templates->version);
}

/* NULL unless it is base64. GLib's decoder would pass over any other letter, and so move the bits after it. */
static guint8 *decode_base64(json_object *value, gsize *bytes) {
  if (!json_object_is_type(value, json_type_string))
    return NULL;
  const char *text = json_object_get_string(value);
  gsize length = (gsize)json_object_get_string_len(value);
  gsize letters = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/"), padding = strspn(text + letters, "=");
  if (length == 0 || length % 4 != 0 || padding > 2 || letters + padding != length)
    return NULL;
  return g_base64_decode(text, bytes);
}

static guint8 *dup_bits(Templates *templates, const Source *source, json_object *template, const char *key,
                        const char *place, GError **error) {
  gsize bytes = 0;
  json_object *value = json_object_object_get(template, key);
  g_autofree guint8 *bits = decode_base64(value, &bytes);
  if (templates->code_bytes == 0)
    templates->code_bytes = bytes;
  if (!value)
    source_blame(source, error, "%s: has no '%s'; every iris template needs a code and a mask", place, key);
  else if (!bits)
    source_blame(source, error, "%s: its '%s' is not base64, as IrisTemplate.serialize writes it", place, key);
  else if (bytes > MAX_RECORD_BYTES / 2)
    source_blame(source, error, "%s: its '%s' is above the limit of %s", place, key,
                 size_text(MAX_RECORD_BYTES / 2).text);
  else if (bytes != templates->code_bytes)
    source_blame(source, error, "%s: its '%s' has %s bits, but the first code has %s; all need one width", place, key,
                 count_text(8 * bytes).text, count_text(8 * templates->code_bytes).text);
  else
    return g_steal_pointer(&bits);
  return NULL;
}

static void warn_once(Templates *templates, Reading *reading, json_object *template, const char *place) {
  const char *version = json_object_get_string(json_object_object_get(template, IRIS_VERSION_KEY));
  if (version && !templates->version)
    templates->version = g_strdup(excerpt(version, -1).text);
  if (version && !templates->has_warned_of_version && !g_str_equal(excerpt(version, -1).text, templates->version)) {
    templates->has_warned_of_version = TRUE;
    reading_warn(reading, "%s: the code has version '%s', but an earlier one '%s'; their scores may mean nothing",
                 place, excerpt(version, -1).text, templates->version);
  }
  if (!templates->has_warned_of_weights && json_object_object_get(template, IRIS_WEIGHTS_KEY)) {
    templates->has_warned_of_weights = TRUE;
    reading_warn(reading, "the weights of its templates are left out, so every bit counts the same");
  }
}

gboolean templates_add(Templates *templates, Decoded *decoded, json_object *template, const char *place,
                       GError **error) {
  const Source *source = decoded->reading->source;
  g_autofree guint8 *code = dup_bits(templates, source, template, IRIS_CODES_KEY, place, error);
  g_autofree guint8 *mask = code ? dup_bits(templates, source, template, IRIS_MASKS_KEY, place, error) : NULL;
  gsize bytes = templates->code_bytes;
  guint8 *code_row = mask ? decoded_add_row(decoded, bytes, error) : NULL;
  guint8 *mask_row = code_row ? byte_buffer_extend(&templates->masks, bytes, source_get_name(source), error) : NULL;
  if (!mask_row)
    return FALSE;
  memcpy(code_row, code, bytes);
  memcpy(mask_row, mask, bytes);
  warn_once(templates, decoded->reading, template, place);
  return TRUE;
}

void templates_finish(Templates *templates, Decoded *decoded, GalleryFile *file) {
  guint32 bits = (guint32)(8 * templates->code_bytes);
  decoded_take_rows(decoded, shape_of(ELEMENT_BITS, bits), file);
  file->masks = decoded_steal_source(decoded, &templates->masks, file);
  file->spelling = SPELLING_BYTES;
  file->bit_order = BIT_ORDER_MSB;
  file->prefers_bits = TRUE;
  file->default_metric = "hamming";
  file->fingerprint_type = g_strdup(templates->version);
  if (bits == ROWS * OPEN_IRIS_COLUMNS * COLUMN_BITS || bits == ROWS * IRIS_MPC_COLUMNS * COLUMN_BITS)
    file->default_rotations = (Rotations){.shifts = SHIFTS, .shift_bits = COLUMN_BITS, .row_bits = bits / ROWS};
  else
    reading_warn(decoded->reading,
                 "its codes have %s bits, unlike those of open-iris and iris-mpc, so they are rotated only as "
                 "--shifts, --shift-bits and --row-bits say",
                 count_text(bits).text);
}
