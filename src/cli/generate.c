#include "gallery/generate.h"

#include "cli/command.h"
#include "io/output.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/units.h"

#define DEFAULT_BITS 256
#define DEFAULT_PROBES 1024
#define MAX_ROWS ((guint64)1 << 53)

/* The options as typed, or NULL. */
typedef struct {
  char *records, *bits, *dimension, *type, *seed, *probes, *probe_count, *truth;
} Request;

static void request_clear(Request *request) {
  char *texts[] = {request->records, request->bits,   request->dimension,   request->type,
                   request->seed,    request->probes, request->probe_count, request->truth};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static gboolean parse_request(Invocation *invocation, Request *request, GError **error) {
  const GOptionEntry entries[] = {
      {"records", 0, 0, G_OPTION_ARG_STRING, &request->records, "How many records: 1000, 1e9 or 16M", "N"},
      {"bits", 0, 0, G_OPTION_ARG_STRING, &request->bits, "Records of this many bits (default: 256)", "BITS"},
      {"dim", 0, 0, G_OPTION_ARG_STRING, &request->dimension, "Vectors of this many numbers instead", "D"},
      {"type", 0, 0, G_OPTION_ARG_STRING, &request->type, "uint8, int8, float16, float32 (default) or float64", "T"},
      {"seed", 0, 0, G_OPTION_ARG_STRING, &request->seed, "The same seed gives the same files (default: 0)", "S"},
      {"probes", 0, 0, G_OPTION_ARG_FILENAME, &request->probes, "Also write noisy copies of records", "PROBES.npy"},
      {"probe-count", 0, 0, G_OPTION_ARG_STRING, &request->probe_count, "How many probes (default: 1024)", "Q"},
      {"truth", 0, 0, G_OPTION_ARG_FILENAME, &request->truth, "List the record behind each probe", "TRUTH.tsv"},
      {NULL},
  };
  g_autoptr(GOptionContext) context = g_option_context_new("GALLERY.npy --records N");
  g_option_context_set_summary(context, "Writes a random gallery, and probes that are planted in it.");
  g_option_context_add_main_entries(context, entries, NULL);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (g_strv_length(invocation->arguments) != 2 || !request->records)
    return fail(error, RIFFLE_ERROR_USAGE, "name one file and its size: riffle generate GALLERY.npy --records 1e6");
  if (request->probe_count && !request->probes)
    return fail(error, RIFFLE_ERROR_USAGE, "--probe-count needs --probes, the file to write them to");
  return TRUE;
}

/* Leaves `count` as it is where the option was not given. */
static gboolean parse_option(const char *name, const char *text, guint64 least, guint64 most, guint64 *count,
                             GError **error) {
  if (!text || parse_count(text, least, most, count, error))
    return TRUE;
  g_prefix_error(error, "--%s: ", name);
  return FALSE;
}

static gboolean parse_shape(const Request *request, Shape *shape, GError **error) {
  const Element *element = element_get(request->dimension ? ELEMENT_FLOAT32 : ELEMENT_BITS);
  if (request->type)
    element = choices_find(&element_choices, request->type, error);
  if (!element)
    return FALSE;
  ElementType type = element_get_type(element);
  if (request->bits && request->dimension)
    return fail(error, RIFFLE_ERROR_USAGE, "give --bits for records of bits or --dim for vectors, not both");
  if (type != ELEMENT_BITS && !request->dimension)
    return fail(error, RIFFLE_ERROR_USAGE, "--type %s needs --dim, the numbers in a vector", element->choice.name);
  guint64 dimension = DEFAULT_BITS, most = MAX_RECORD_BYTES * 8 / element->bits;
  if (!parse_option("bits", request->bits, 1, most, &dimension, error) ||
      !parse_option("dim", request->dimension, 1, most, &dimension, error))
    return FALSE;
  *shape = shape_of(type, (guint32)dimension);
  return TRUE;
}

static gboolean print_next_command(const GenerateSpec *spec, GError **error) {
  g_autoptr(Output) output = output_open_report(error);
  if (!output)
    return FALSE;
  g_autofree char *gallery = command_dup_operand(spec->gallery_path);
  g_autofree char *probes = spec->probes_path ? command_dup_operand(spec->probes_path) : g_strdup("--self");
  fprintf(output_get_stream(output), "riffle match %s %s --metric %s\n", gallery, probes,
          spec->shape.type == ELEMENT_BITS ? "hamming" : "l2");
  return output_commit(output, error);
}

gboolean command_generate(Invocation *invocation, GError **error) {
  g_auto(Request) request = {0};
  GenerateSpec spec = {.probe_count = DEFAULT_PROBES};
  if (!parse_request(invocation, &request, error) || !parse_shape(&request, &spec.shape, error) ||
      !parse_option("records", request.records, 0, MAX_ROWS, &spec.records, error) ||
      !parse_option("probe-count", request.probe_count, 0, MAX_ROWS, &spec.probe_count, error))
    return FALSE;
  if (request.seed && !g_ascii_string_to_unsigned(request.seed, 10, 0, G_MAXUINT64, &spec.seed, NULL))
    return fail(error, RIFFLE_ERROR_USAGE, "--seed: '%s' is not a whole number from 0 to 2^64 - 1", request.seed);
  spec.gallery_path = invocation->arguments[1];
  spec.probes_path = request.probes;
  spec.truth_path = request.truth;

  gint64 start = clock_now();
  if (!generate_files(&spec, &invocation->progress, invocation->cancellable, error))
    return FALSE;
  /* The suggested command would become a row of the table. */
  if (spec.truth_path && output_path_is_standard(spec.truth_path))
    return TRUE;
  g_autofree char *shape = shape_dup_text(spec.shape);
  command_say("Wrote %s records of %s (%s) in %s. To search them:", count_text(spec.records).text, shape,
              size_text(spec.records * spec.shape.record_bytes).text, duration_text(seconds_since(start)).text);
  return print_next_command(&spec, error);
}
