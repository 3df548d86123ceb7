/* Results as TSV, CSV and JSON: a line a match. */
#include "results/score-text.h"
#include "results/writer.h"
#include "support/json.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#define LINE_BYTES 192

static void begin_table(Writer *writer, char separator) {
  fprintf(writer->stream, "probe%crank%crecord%cscore", separator, separator, separator);
  if (gallery_has_ids(writer->spec->probes))
    fprintf(writer->stream, "%cprobe_id", separator);
  if (gallery_has_ids(writer->spec->gallery))
    fprintf(writer->stream, "%crecord_id", separator);
  fputc('\n', writer->stream);
}

static void print_fields(FILE *stream, const ResultRow *match, ScoreType type, char separator,
                         void (*put_id)(FILE *, const GString *)) {
  char line[LINE_BYTES], *end = line;
  const guint64 counts[] = {match->probe, match->rank, (guint64)match->record};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    end = count_print(end, counts[i]);
    *end++ = separator;
  }
  end = score_print(end, match->score, type);
  fwrite_unlocked(line, 1, (gsize)(end - line), stream);
  const GString *ids[] = {match->probe_id, match->record_id};
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++) {
    if (ids[i]) {
      fputc_unlocked(separator, stream);
      put_id(stream, ids[i]);
    }
  }
  fputc_unlocked('\n', stream);
}

static void put_tsv_id(FILE *stream, const GString *id) {
  for (const char *rest = id->str;; rest++) {
    gsize plain = strcspn(rest, "\t\n\\");
    fwrite_unlocked(rest, 1, plain, stream);
    rest += plain;
    if (!*rest)
      return;
    fputs_unlocked(*rest == '\t' ? "\\t" : *rest == '\n' ? "\\n" : "\\\\", stream);
  }
}

static void begin_tsv(Writer *writer) {
  begin_table(writer, '\t');
}

static void print_tsv(FILE *stream, const ResultRow *match, ScoreType type) {
  print_fields(stream, match, type, '\t', put_tsv_id);
}

static void put_csv_id(FILE *stream, const GString *id) {
  gboolean starts_formula = strspn(id->str, "\t\r") > 0 || strspn(id->str + strspn(id->str, " "), "=+-@") > 0;
  g_autofree char *guarded = starts_formula ? g_strconcat("'", id->str, NULL) : NULL;
  csv_fwrite(stream, guarded ? guarded : id->str, id->len + starts_formula);
}

static void begin_csv(Writer *writer) {
  begin_table(writer, ',');
}

static void print_csv(FILE *stream, const ResultRow *match, ScoreType type) {
  print_fields(stream, match, type, ',', put_csv_id);
}

static void begin_json(Writer *writer) {
  fputs("{\"format\": 1, \"matches\": [", writer->stream);
}

static void put_json_id(FILE *stream, const char *key, const GString *id) {
  if (!id)
    return;
  g_autoptr(json_object) text = json_new_text(id->str);
  fputs_unlocked(key, stream);
  json_print_compact(text, stream);
}

static void print_json(FILE *stream, const ResultRow *match, ScoreType type) {
  char line[LINE_BYTES];
  char *end = stpcpy(line, match->is_first ? "\n" : ",\n");
  end = count_print(stpcpy(end, "{\"probe\": "), match->probe);
  end = count_print(stpcpy(end, ", \"rank\": "), match->rank);
  end = count_print(stpcpy(end, ", \"record\": "), (guint64)match->record);
  end = stpcpy(end, ", \"score\": ");
  end = isfinite(match->score) ? score_print(end, match->score, type) : stpcpy(end, "null");
  fwrite_unlocked(line, 1, (gsize)(end - line), stream);
  put_json_id(stream, ", \"probe_id\": ", match->probe_id);
  put_json_id(stream, ", \"record_id\": ", match->record_id);
  fputc_unlocked('}', stream);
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
