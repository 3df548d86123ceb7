#include "compare/ranking-export.h"

#include "io/output.h"
#include "job/job-inputs.h"
#include "support/error.h"
#include "support/json.h"

#define RANKING_FORMAT 1

typedef struct {
  Comparison *comparison;
  json_object *document;
} Export;

static const char *name_standing(const Trial *trial, const Trial *fastest, SpeedupKind lead) {
  if (trial->error)
    return "failed";
  if (trial == fastest)
    return "fastest";
  if (lead == SPEEDUP_UNSURE)
    return "timed once";
  return lead == SPEEDUP_NOISE ? "within the noise" : "slower";
}

/* Every row has every member, in one order, so that they make a table. */
static void fill_row(json_object *row, const Comparison *comparison, const Trial *trial, const Trial *fastest) {
  static const char *const part_keys[TIMING_PART_COUNT] = {[TIMING_TRANSFER] = "transfer_seconds",
                                                           [TIMING_BOTH] = "both_seconds",
                                                           [TIMING_KERNEL] = "kernel_seconds",
                                                           [TIMING_HOST] = "host_seconds"};
  const Timing *timing = &trial->timing;
  gboolean worked = !trial->error;
  Speedup lead = worked ? speedup_between(timing, &fastest->timing) : (Speedup){.ratio = NAN};
  gboolean has_range = trial != fastest && lead.kind != SPEEDUP_UNSURE;
  json_set_text(row, comparison->option, trial->value);
  json_set_text(row, "standing", name_standing(trial, fastest, lead.kind));
  json_set_count(row, "passes", timing->count);
  json_set_number(row, "seconds", worked ? timing->typical : NAN);
  json_set_number(row, "low_seconds", worked ? timing->low : NAN);
  json_set_number(row, "high_seconds", worked ? timing->high : NAN);
  json_set_number(row, "ratio", lead.ratio);
  json_set_number(row, "least_ratio", has_range ? lead.least : NAN);
  json_set_number(row, "most_ratio", has_range ? lead.most : NAN);
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++)
    json_set_number(row, part_keys[part], timing_is_split(timing) ? timing->shares[part] * timing->typical : NAN);
  json_set_number(row, "setup_seconds", worked ? trial->placement.setup_seconds : NAN);
  json_set(row, "same_matches", worked ? json_object_new_boolean(!trial->disagrees) : NULL);
  json_set_count(row, "records", comparison->part.records);
  json_set_text(row, "device", comparison->part.device.name);
  json_set_text_or_null(row, "error", worked ? NULL : trial->error->message);
}

/* A message may start with a file's name, which a spreadsheet must not take for a formula. */
static void print_text(const char *text, char separator, FILE *stream) {
  g_autoptr(GString) cell = g_string_new(text);
  g_strdelimit(cell->str, "\t\r\n", ' ');
  if (*text && strchr("=+-@", cell->str[strspn(cell->str, " ")]))
    g_string_prepend_c(cell, '\'');
  gboolean needs_quotes = strchr(cell->str, separator) || strchr(cell->str, '"');
  g_string_replace(cell, "\"", "\"\"", 0);
  fprintf(stream, needs_quotes ? "\"%s\"" : "%s", cell->str);
}

static void print_line(json_object *row, gboolean is_header, char separator, FILE *stream) {
  gboolean is_first = TRUE;
  json_object_object_foreach(row, key, value) {
    if (!is_first)
      fputc(separator, stream);
    is_first = FALSE;
    if (is_header || value)
      print_text(is_header ? key : json_object_get_string(value), separator, stream);
  }
  fputc('\n', stream);
}

static void print_table(json_object *rows, char separator, FILE *stream) {
  for (gsize i = 0; i < json_object_array_length(rows); i++) {
    if (i == 0)
      print_line(json_object_array_get_idx(rows, i), TRUE, separator, stream);
    print_line(json_object_array_get_idx(rows, i), FALSE, separator, stream);
  }
}

static gboolean write_ranking(gpointer data, const char *path, GError **error) {
  const Export *export = data;
  g_autofree char *name = g_ascii_strdown(path, -1), *shown = g_filename_display_name(path);
  gboolean is_json = g_str_has_suffix(name, ".json"), is_csv = g_str_has_suffix(name, ".csv");
  if (!is_json && !is_csv && !g_str_has_suffix(name, ".tsv"))
    return fail(error, RIFFLE_ERROR_USAGE, "%s: end the name in .csv, .tsv or .json", shown);
  g_auto(GStrv) inputs = inputs_dup_paths(export->comparison->spec);
  if (!outputs_check_distinct((const char *[]){path, NULL}, (const char *const *)inputs, error))
    return FALSE;
  g_autoptr(Output) output = output_open(path, error);
  if (!output)
    return FALSE;
  if (is_json)
    json_print(export->document, output_get_stream(output));
  else
    print_table(json_object_object_get(export->document, "ranking"), is_csv ? ',' : '\t', output_get_stream(output));
  return output_commit(output, error);
}

static void export_free(gpointer data) {
  g_autofree Export *export = data;
  task_unref(export->comparison);
  json_object_put(export->document);
}

Saving ranking_export(Comparison *comparison) {
  Export export = {.comparison = task_ref(comparison), .document = json_new_document(RANKING_FORMAT)};
  json_object *rows = json_add_array(export.document, "ranking");
  g_autoptr(GPtrArray) ranked = comparison_dup_ranked(comparison, comparison->done);
  for (guint i = 0; i < ranked->len; i++)
    fill_row(json_append_object(rows), comparison, ranked->pdata[i], ranked->pdata[0]);
  return (Saving){.write = write_ranking,
                  .data = g_memdup2(&export, sizeof export),
                  .free = export_free,
                  .toast = "Ranking exported"};
}
