#include "api/options.h"
#include "cli/command.h"
#include "io/output.h"
#include "io/source.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/json.h"
#include "support/units.h"

static void print_json(const RiffleGallery *gallery, FILE *stream) {
  Shape shape = gallery_get_shape(gallery);
  const char *metric = gallery_get_default_metric(gallery);
  g_autoptr(json_object) document = json_new_document(1);
  json_set_text(document, "file_format", gallery_get_format(gallery));
  json_set_count(document, "records", riffle_gallery_get_records(gallery));
  json_set_count(document, "record_bytes", shape.record_bytes);
  json_set_text(document, "type", element_get(shape.type)->choice.name);
  json_set_count(document, "dimension", shape.dimension);
  json_set_boolean(document, "has_ids", gallery_has_ids(gallery));
  json_set(document, "default_metric", metric ? json_new_text(metric) : NULL);
  json_object *warnings = json_add_array(document, "warnings");
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++)
    json_object_array_add(warnings, json_new_text(*warning));
  json_print(document, stream);
}

static void print_ids(const RiffleGallery *gallery, FILE *stream) {
  if (!gallery_has_ids(gallery) || riffle_gallery_get_records(gallery) == 0) {
    fputs("Ids      none\n", stream);
    return;
  }
  g_autoptr(GString) id = g_string_new(NULL);
  gallery_read_id(gallery, 0, id);
  g_autoptr(json_object) quoted = json_new_text(id->str);
  fputs("Ids      the first is ", stream);
  json_print(quoted, stream);
}

static void print_text(const RiffleGallery *gallery, FILE *stream) {
  Shape shape = gallery_get_shape(gallery);
  guint64 records = riffle_gallery_get_records(gallery);
  const char *metric = gallery_get_default_metric(gallery);
  g_autofree char *shape_text = shape_dup_text(shape);
  fprintf(stream, "File     %s\nFormat   %s\n", gallery_get_name(gallery), gallery_get_format(gallery));
  if (records == 0)
    fputs("Records  0\n", stream);
  else
    fprintf(stream, "Records  %s of %s, %s each, %s in all\n", count_text(records).text, shape_text,
            size_text(shape.record_bytes).text, size_text(records * shape.record_bytes).text);
  fprintf(stream, "Metric   %s\n", metric ? metric : "needs --metric, since integers may be packed bits or vectors");
  print_ids(gallery, stream);
}

/* Two options of the query change how a file is read, so they are offered too. */
static gboolean parse_arguments(Invocation *invocation, RiffleOptions *options, gboolean *json, GError **error) {
  g_autofree char *metric = NULL, *limit = NULL;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, json, "Print JSON", NULL},
      {"metric", 0, 0, G_OPTION_ARG_STRING, &metric, "Read integers as this metric would: as bits or as vectors", "M"},
      {"limit", 0, 0, G_OPTION_ARG_STRING, &limit, "Only the first N records", "N"},
      {NULL},
  };
  g_autoptr(GOptionContext) context = g_option_context_new("FILE...");
  g_option_context_set_summary(context, "Says how a file is understood. Several files count as one gallery.");
  g_option_context_add_main_entries(context, entries, NULL);
  options_add_group(options, OPTIONS_READING, context);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (!invocation->arguments[1])
    return fail(error, RIFFLE_ERROR_USAGE, "name the file to describe: riffle info FILE");
  return riffle_options_set(options, "metric", metric, error) && riffle_options_set(options, "limit", limit, error);
}

gboolean command_info(Invocation *invocation, GError **error) {
  gboolean json = FALSE;
  g_autoptr(RiffleOptions) options = riffle_options_new();
  if (!parse_arguments(invocation, options, &json, error))
    return FALSE;
  const char *const *paths = (const char *const *)invocation->arguments + 1;
  if (!sources_check_distinct(paths, error) || !outputs_check_distinct((const char *[]){"-", NULL}, paths, error))
    return FALSE;
  ReadOptions reading = options_for_gallery(options);
  g_autoptr(RiffleGallery) gallery = gallery_open(paths, &reading, invocation->cancellable, error);
  g_autoptr(Output) output = gallery && gallery_check(gallery, error) ? output_open_report(error) : NULL;
  if (!output)
    return FALSE;
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++)
    command_say("riffle: warning: %s", *warning);
  if (json)
    print_json(gallery, output_get_stream(output));
  else
    print_text(gallery, output_get_stream(output));
  return output_commit(output, error);
}
