/* Results as TSV, CSV and JSON: a line a match. */
#include "results/writer.h"
#include "support/json.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#define LINE_BYTES 192

/* Returns the end of what it wrote. printf would take most of a large run's time. */
static char *put_count(char *text, guint64 count) {
  char digits[20];
  gsize start = sizeof digits;
  do {
    digits[--start] = (char)('0' + count % 10);
    count /= 10;
  } while (count > 0);
  return mempcpy(text, digits + start, sizeof digits - start);
}

char *score_print(char *text, double score, ScoreType type) {
  static const double plain_below[] = {[SCORES_FLOAT32] = 1e9, [SCORES_WHOLE] = 0x1p63, [SCORES_FLOAT64] = 1e17};
  if (fabs(score) < plain_below[type] && score == (double)(gint64)score) {
    if (score < 0)
      *text++ = '-';
    text = put_count(text, (guint64)fabs(score));
    *text = '\0';
    return text;
  }
  if (type != SCORES_FLOAT64)
    return text + strlen(g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.9g", score));
  /* Seventeen digits always suffice, but would print 0.1 as 0.10000000000000001. */
  static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    if (g_ascii_strtod(g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, formats[i], score), NULL) == score)
      break;
  }
  return text + strlen(text);
}

static void begin_table(Writer *writer, char separator) {
  fprintf(writer->stream, "probe%crank%crecord%cscore", separator, separator, separator);
  if (gallery_has_ids(writer->spec->probes))
    fprintf(writer->stream, "%cprobe_id", separator);
  if (gallery_has_ids(writer->spec->gallery))
    fprintf(writer->stream, "%crecord_id", separator);
  fputc('\n', writer->stream);
}

static void add_row(Writer *writer, const ResultRow *match, char separator, void (*put_id)(FILE *, const GString *)) {
  char line[LINE_BYTES], *end = line;
  const guint64 counts[] = {match->probe, match->rank, (guint64)match->record};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    end = put_count(end, counts[i]);
    *end++ = separator;
  }
  end = score_print(end, match->score, writer->spec->score_type);
  fwrite_unlocked(line, 1, (gsize)(end - line), writer->stream);
  const GString *ids[] = {match->probe_id, match->record_id};
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++) {
    if (ids[i]) {
      fputc_unlocked(separator, writer->stream);
      put_id(writer->stream, ids[i]);
    }
  }
  fputc_unlocked('\n', writer->stream);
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

static void add_tsv(Writer *writer, const ResultRow *match) {
  add_row(writer, match, '\t', put_tsv_id);
}

static void put_csv_id(FILE *stream, const GString *id) {
  gboolean starts_formula = strspn(id->str, "\t\r") > 0 || strspn(id->str + strspn(id->str, " "), "=+-@") > 0;
  g_autofree char *guarded = starts_formula ? g_strconcat("'", id->str, NULL) : NULL;
  csv_fwrite(stream, guarded ? guarded : id->str, id->len + starts_formula);
}

static void begin_csv(Writer *writer) {
  begin_table(writer, ',');
}

static void add_csv(Writer *writer, const ResultRow *match) {
  add_row(writer, match, ',', put_csv_id);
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

static void add_json(Writer *writer, const ResultRow *match) {
  char line[LINE_BYTES];
  char *end = stpcpy(line, writer->written > 0 ? ",\n" : "\n");
  end = put_count(stpcpy(end, "{\"probe\": "), match->probe);
  end = put_count(stpcpy(end, ", \"rank\": "), match->rank);
  end = put_count(stpcpy(end, ", \"record\": "), (guint64)match->record);
  end = stpcpy(end, ", \"score\": ");
  end = isfinite(match->score) ? score_print(end, match->score, writer->spec->score_type) : stpcpy(end, "null");
  fwrite_unlocked(line, 1, (gsize)(end - line), writer->stream);
  put_json_id(writer->stream, ", \"probe_id\": ", match->probe_id);
  put_json_id(writer->stream, ", \"record_id\": ", match->record_id);
  fputc_unlocked('}', writer->stream);
}

static void end_json(Writer *writer) {
  fputs("\n]}\n", writer->stream);
}

const ResultsFormat tsv_results = {{"tsv", "Tab-separated text"}, FALSE, G_MAXUINT64, begin_tsv, add_tsv};
const ResultsFormat csv_results = {{"csv", "For spreadsheets"}, FALSE, G_MAXUINT64, begin_csv, add_csv};
const ResultsFormat json_results = {{"json", "A list of objects"}, FALSE, G_MAXUINT64, begin_json, add_json, end_json};
