/* Well-known formats that Riffle does not read, so that each is refused as what it is. */
#include "gallery/reader.h"

#include <string.h>

typedef struct {
  gsize offset;
  const char *magic;
  gsize length;
  const char *refusal;
} Foreign;

#define MAGIC(at, bytes) .offset = (at), .magic = (bytes), .length = sizeof(bytes) - 1
#define AS_NPY ", which Riffle does not read; save the array to match with np.save"
#define AS_DESCRIPTORS "; Riffle matches hashes or vectors, so make those from your images first"

static const Foreign foreign_formats[] = {
    {MAGIC(0, "\x89PNG\r\n"), .refusal = "is a PNG image" AS_DESCRIPTORS},
    {MAGIC(0, "\xff\xd8\xff"), .refusal = "is a JPEG image" AS_DESCRIPTORS},
    {MAGIC(0, "PK\x03\x04"),
     .refusal = "is a zip archive, as .npz and .xlsx files are; unzip it, or save the sheet as CSV"},
    {MAGIC(0, "\x89HDF\r\n"), .refusal = "is an HDF5 file" AS_NPY},
    {MAGIC(0, "PAR1\x15"), .refusal = "is a Parquet file" AS_NPY},
    {MAGIC(0, "ARROW1\0\0"), .refusal = "is an Arrow file" AS_NPY},
    {MAGIC(4, "\0\0\0\0{\""), .refusal = "is a safetensors file" AS_NPY},
    {MAGIC(0, "\x80\x04\x95"), .refusal = "is a Python pickle" AS_NPY},
    {MAGIC(0, "\x80\x05\x95"), .refusal = "is a Python pickle" AS_NPY},
};

/* An object with a key, perhaps within an array. */
static gboolean starts_as_json(const char *start) {
  const char *brace = start + strspn(start, "\xef\xbb\xbf \t\r\n[");
  return *brace == '{' && brace[1 + strspn(brace + 1, " \t\r\n")] == '"';
}

gboolean foreign_check_start(const Source *source, const char *start, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(foreign_formats); i++) {
    const Foreign *format = &foreign_formats[i];
    if (memcmp(start + format->offset, format->magic, format->length) == 0)
      return refuse(source, error, "%s", format->refusal);
  }
  if (starts_as_json(start))
    return refuse(source, error,
                  "is JSON or JSON lines, which Riffle does not read; save vectors with np.save, or hashes as CSV");
  return TRUE;
}
