/* Results as TSV, CSV and JSON: a line a match. */
#include "results/score-text.h"
#include "results/writer.h"
#include "support/json.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static void begin_table(Writer *writer, char separator) {
  fprintf(writer->stream, "probe%crank%crecord%cscore", separator, separator, separator);
  if (gallery_has_ids(writer->spec->probes))
    fprintf(writer->stream, "%cprobe_id", separator);
  if (gallery_has_ids(writer->spec->gallery))
    fprintf(writer->stream, "%crecord_id", separator);
  fputc('\n', writer->stream);
}

static char *print_fields(char *text, const ResultRow *match, ScoreType type, char separator,
                          char *(*put_id)(char *, const GString *)) {
  const guint64 counts[] = {match->probe, match->rank, (guint64)match->record};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    text = count_print(text, counts[i]);
    *text++ = separator;
  }
  text = score_print(text, match->score, type);
  const GString *ids[] = {match->probe_id, match->record_id};
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++) {
    if (ids[i]) {
      *text++ = separator;
      text = put_id(text, ids[i]);
    }
  }
  *text++ = '\n';
  return text;
}

static char *put_tsv_id(char *text, const GString *id) {
  for (const char *rest = id->str;; rest++) {
    gsize plain = strcspn(rest, "\t\n\\");
    text = mempcpy(text, rest, plain);
    rest += plain;
    if (!*rest)
      return text;
    text = stpcpy(text, *rest == '\t' ? "\\t" : *rest == '\n' ? "\\n" : "\\\\");
  }
}

static void begin_tsv(Writer *writer) {
  begin_table(writer, '\t');
}

static char *print_tsv(char *text, const ResultRow *match, ScoreType type) {
  return print_fields(text, match, type, '\t', put_tsv_id);
}

static char *put_csv_id(char *text, const GString *id) {
  gboolean starts_formula = strspn(id->str, "\t\r") > 0 || strspn(id->str + strspn(id->str, " "), "=+-@") > 0;
  g_autofree char *guarded = starts_formula ? g_strconcat("'", id->str, NULL) : NULL;
  gsize length = guarded ? strlen(guarded) : id->len;
  /* At worst every byte is a quote, which is doubled, and two more stand around them. */
  return text + csv_write(text, 2 * length + 2, guarded ? guarded : id->str, length);
}

static void begin_csv(Writer *writer) {
  begin_table(writer, ',');
}

static char *print_csv(char *text, const ResultRow *match, ScoreType type) {
  return print_fields(text, match, type, ',', put_csv_id);
}

static void begin_json(Writer *writer) {
  fputs("{\"format\": 1, \"matches\": [", writer->stream);
}

static char *put_json_id(char *text, const char *key, const GString *id) {
  if (!id)
    return text;
  g_autoptr(json_object) value = json_new_text(id->str);
  return stpcpy(stpcpy(text, key), json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
}

static char *print_json(char *text, const ResultRow *match, ScoreType type) {
  text = stpcpy(text, match->is_first ? "\n" : ",\n");
  text = count_print(stpcpy(text, "{\"probe\": "), match->probe);
  text = count_print(stpcpy(text, ", \"rank\": "), match->rank);
  text = count_print(stpcpy(text, ", \"record\": "), (guint64)match->record);
  text = stpcpy(text, ", \"score\": ");
  text = isfinite(match->score) ? score_print(text, match->score, type) : stpcpy(text, "null");
  text = put_json_id(text, ", \"probe_id\": ", match->probe_id);
  text = put_json_id(text, ", \"record_id\": ", match->record_id);
  *text++ = '}';
  return text;
}

static void end_json(Writer *writer) {
  fputs("\n]}\n", writer->stream);
}

const ResultsFormat tsv_results = {
    .choice = {"tsv", "Tab-separated text"}, .most_records = G_MAXUINT64, .begin = begin_tsv, .print_row = print_tsv};
const ResultsFormat csv_results = {
    .choice = {"csv", "For spreadsheets"}, .most_records = G_MAXUINT64, .begin = begin_csv, .print_row = print_csv};
const ResultsFormat json_results = {.choice = {"json", "A list of objects"},
                                    .most_records = G_MAXUINT64,
                                    .begin = begin_json,
                                    .print_row = print_json,
                                    .end = end_json};
