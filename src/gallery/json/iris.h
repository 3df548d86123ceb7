/* The templates of open-iris and iris-mpc: a code and its mask, each the base64 of np.packbits. */
#pragma once

#include "gallery/json/fields.h"
#include "gallery/text/decoded.h"

/* Starts as zeros. */
typedef struct {
  gsize code_bytes;
  ByteBuffer masks;
  char *version; /* of the first, or NULL */
  gboolean has_warned_of_version, has_warned_of_weights;
} Templates;

void templates_clear(Templates *templates);

/* Adds the code to `decoded`. `place` is where the template is, for messages. */
gboolean templates_add(Templates *templates, Decoded *decoded, json_object *template, const char *place,
                       GError **error);
void templates_finish(Templates *templates, Decoded *decoded, GalleryFile *file);
