/* Well-known formats that Riffle does not read, so that each is refused as what it is. */
#include "gallery/reader.h"
#include "io/input-path.h"

#include <string.h>

typedef struct {
  const char *magic;
  gsize length;
  const char *refusal;
  const char *extension; /* NULL, or what the name must hold where the magic says too little */
  /* NULL, or the module of pyarrow that reads it, and the call that gives a table from a path. */
  const char *module, *call;
} Foreign;

#define MAGIC(bytes) .magic = (bytes), .length = sizeof(bytes) - 1
#define AS_NPY ", which Riffle does not read; save the array to match with np.save"
#define AS_DESCRIPTORS "; Riffle matches hashes or vectors, so make those from your images first"

static const Foreign foreign_formats[] = {
    {MAGIC("\x89PNG\r\n"), .refusal = "is a PNG image" AS_DESCRIPTORS},
    {MAGIC("\xff\xd8\xff"), .refusal = "is a JPEG image" AS_DESCRIPTORS},
    {MAGIC("PAR1\x15"), .refusal = "is a Parquet file", .module = "parquet", .call = "read_table(%s)"},
    {MAGIC("ARROW1\0\0"), .refusal = "is an Arrow file", .module = "feather", .call = "read_table(%s)"},
    /* Hugging Face's datasets are kept in this form. */
    {MAGIC("\xff\xff\xff\xff"), .refusal = "is an Arrow stream", .extension = ".arrow", .module = "ipc",
     .call = "open_stream(%s).read_all()"},
    {MAGIC("\x80\x04\x95"), .refusal = "is a Python pickle" AS_NPY},
    {MAGIC("\x80\x05\x95"), .refusal = "is a Python pickle" AS_NPY},
};

/* A string in single quotes that holds none, nor anything that a shell would expand between double quotes. Python's own
 * spelling of a byte that is not UTF-8 is a lone surrogate. */
static char *dup_python_string(const char *text) {
  GString *quoted = g_string_new("'");
  while (*text) {
    gunichar character = g_utf8_get_char_validated(text, -1);
    if (!g_unichar_validate(character)) {
      g_string_append_printf(quoted, "\\udc%02x", (guint8)*text++);
      continue;
    }
    if (!g_unichar_isprint(character) || (character < 0x80 && strchr("'\"\\$`!", (int)character)))
      g_string_append_printf(quoted, character <= 0xff ? "\\x%02x" : "\\U%08x", character);
    else
      g_string_append_unichar(quoted, character);
    text = g_utf8_next_char(text);
  }
  return g_string_free(g_string_append_c(quoted, '\''), FALSE);
}

/* Riffle cannot see the table's columns, so unless the path names one, the line takes the only one that could hold
 * records. It fails where there are several. */
static gboolean refuse_table(const Reading *reading, const Foreign *format, GError **error) {
  const char *name = NULL;
  g_autofree char *file = input_path_dup_file(reading->path, &name), *quoted_file = dup_python_string(file);
  g_autofree char *quoted_name = name ? dup_python_string(name) : NULL;
  g_autofree char *call = g_strdup_printf(format->call, quoted_file);
  g_autofree char *column =
      name ? g_strdup_printf("column = table[%s]", quoted_name)
           : g_strdup("[column] = [c for c in table.columns if 'list<' in str(c.type) or 'binary' in str(c.type)]");
  return refuse(reading->source, error,
                "%s, which Riffle searches from Python. This line finds the first row's neighbours%s:\n"
                "  import riffle, pyarrow.%s; table = pyarrow.%s.%s; %s; "
                "print(riffle.Matcher(column).search(column[:1], k=10))",
                format->refusal, name ? "" : " (if several columns hold vectors, pick one as FILE:COLUMN)",
                format->module, format->module, call, column);
}

gboolean foreign_check_start(const Reading *reading, const char *start, GError **error) {
  const Source *source = reading->source;
  for (gsize i = 0; i < G_N_ELEMENTS(foreign_formats); i++) {
    const Foreign *format = &foreign_formats[i];
    if (memcmp(start, format->magic, format->length) != 0 ||
        (format->extension && !strstr(source_get_name(source), format->extension)))
      continue;
    if (format->module)
      return refuse_table(reading, format, error);
    return refuse(source, error, "%s", format->refusal);
  }
  return TRUE;
}
