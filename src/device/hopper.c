#include "device/hopper.h"

#include <string.h>

/* As in kernels/multiply-warpgroup.cl. */
#define COVER "//hopper "

gboolean hopper_is_hidden_in(const char *source) {
  return strstr(source, COVER) != NULL;
}

GBytes *hopper_uncover(GBytes *binary) {
  g_autofree char *ptx = g_strndup(g_bytes_get_data(binary, NULL), g_bytes_get_size(binary));
  g_autoptr(GString) text = g_string_new(ptx);
  if (g_string_replace(text, ".target sm_90", ".target sm_90a", 1) == 0)
    return NULL;
  g_string_replace(text, COVER, "", 0);
  /* The driver takes the closing zero as part of the binary. */
  return g_bytes_new(text->str, text->len + 1);
}
