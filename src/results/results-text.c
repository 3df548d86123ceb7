/* Results as TSV, CSV and JSON: a line a match. */
#include "results/score-text.h"
#include "results/writer.h"
#include "support/json.h"

#include <csv.h>
#include <math.h>
#include <string.h>

typedef char *(*PutIdFunc)(char *text, const GString *id);

static void begin_table(Writer *writer, char separator) {
  static const char *const starts[] = {[RESULTS_PAIRS] = "probe rank record score",
                                       [RESULTS_GROUPS] = "probe_group rank record_group score",
                                       [RESULTS_CLUSTERS] = "record cluster"};
  const ResultsSpec *spec = writer->spec;
  g_autoptr(GString) names = g_string_new(starts[spec->kind]);
  if (spec->has_shifts)
    g_string_append(names, " shift");
  if (spec->has_reverse_scores)
    g_string_append(names, " reverse_score");
  if (spec->kind == RESULTS_PAIRS && gallery_has_ids(spec->probes))
    g_string_append(names, " probe_id");
  if (spec->kind != RESULTS_GROUPS && gallery_has_ids(spec->gallery))
    g_string_append(names, " record_id");
  fprintf(writer->stream, "%s\n", g_strdelimit(names->str, " ", separator));
}

static char *print_group_fields(char *text, const ResultRow *match, const ResultsSpec *spec, char separator,
                                PutIdFunc put_id) {
  text = put_id(text, match->probe_id);
  *text++ = separator;
  text = count_print(text, match->rank);
  *text++ = separator;
  text = put_id(text, match->record_id);
  *text++ = separator;
  text = score_print(text, match->score, spec->score_type);
  if (spec->has_reverse_scores) {
    *text++ = separator;
    text = score_print(text, match->reverse_score, spec->score_type);
  }
  *text++ = '\n';
  return text;
}

static char *print_fields(char *text, const ResultRow *match, const ResultsSpec *spec, char separator,
                          PutIdFunc put_id) {
  if (spec->kind == RESULTS_GROUPS)
    return print_group_fields(text, match, spec, separator, put_id);
  text = count_print(text, match->probe);
  *text++ = separator;
  if (spec->kind == RESULTS_PAIRS) {
    text = count_print(text, match->rank);
    *text++ = separator;
  }
  text = count_print(text, (guint64)match->record);
  if (spec->kind == RESULTS_PAIRS) {
    *text++ = separator;
    text = score_print(text, match->score, spec->score_type);
  }
  if (spec->has_shifts) {
    *text++ = separator;
    text = score_print(text, match->shift, SCORES_WHOLE);
  }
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

static char *print_tsv(char *text, const ResultRow *match, const ResultsSpec *spec) {
  return print_fields(text, match, spec, '\t', put_tsv_id);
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

static char *print_csv(char *text, const ResultRow *match, const ResultsSpec *spec) {
  return print_fields(text, match, spec, ',', put_csv_id);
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

static char *put_json_score(char *text, const char *key, double score, ScoreType type) {
  text = stpcpy(text, key);
  return isfinite(score) ? score_print(text, score, type) : stpcpy(text, "null");
}

static char *put_json_pair(char *text, const ResultRow *match, const ResultsSpec *spec) {
  text = count_print(stpcpy(text, "{\"probe\": "), match->probe);
  text = count_print(stpcpy(text, ", \"rank\": "), match->rank);
  text = count_print(stpcpy(text, ", \"record\": "), (guint64)match->record);
  text = put_json_score(text, ", \"score\": ", match->score, spec->score_type);
  if (spec->has_shifts)
    text = put_json_score(text, ", \"shift\": ", match->shift, SCORES_WHOLE);
  text = put_json_id(text, ", \"probe_id\": ", match->probe_id);
  return put_json_id(text, ", \"record_id\": ", match->record_id);
}

static char *put_json_group(char *text, const ResultRow *match, const ResultsSpec *spec) {
  text = put_json_id(text, "{\"probe_group\": ", match->probe_id);
  text = count_print(stpcpy(text, ", \"rank\": "), match->rank);
  text = put_json_id(text, ", \"record_group\": ", match->record_id);
  text = put_json_score(text, ", \"score\": ", match->score, spec->score_type);
  if (spec->has_reverse_scores)
    text = put_json_score(text, ", \"reverse_score\": ", match->reverse_score, spec->score_type);
  return text;
}

static char *put_json_member(char *text, const ResultRow *match) {
  text = count_print(stpcpy(text, "{\"record\": "), match->probe);
  text = count_print(stpcpy(text, ", \"cluster\": "), (guint64)match->record);
  return put_json_id(text, ", \"record_id\": ", match->probe_id);
}

static char *print_json(char *text, const ResultRow *match, const ResultsSpec *spec) {
  text = stpcpy(text, match->is_first ? "\n" : ",\n");
  if (spec->kind == RESULTS_PAIRS)
    text = put_json_pair(text, match, spec);
  else if (spec->kind == RESULTS_GROUPS)
    text = put_json_group(text, match, spec);
  else
    text = put_json_member(text, match);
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
