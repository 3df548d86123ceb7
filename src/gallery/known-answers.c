#include "gallery/known-answers.h"

#include "gallery/text/lines.h"

#include <math.h>

#define NO_RECORD (-1)
#define ACCEPTED                                                                                                       \
  "known answers are a .ivecs, a .ibin, an array of integers, or a table with the columns probe and record"

typedef struct {
  Reading reading;
  const AnswerScope *scope;
  GArray *answers;
  guint64 probe, taken; /* the latest probe, and how many answers it has */
} AnswerReader;

enum {
  CELL_PROBE,
  CELL_RECORD,
  CELL_RANK, /* the only one that a table may lack */
  CELL_COUNT
};

typedef struct {
  double cells[CELL_COUNT];
} TableRow;

typedef struct {
  char separator[2];
  int places[CELL_COUNT]; /* -1 where the column is absent */
} TableHeader;

int probe_record_compare(const void *one, const void *other) {
  const ProbeRecord *a = one, *b = other;
  if (a->probe != b->probe)
    return a->probe < b->probe ? -1 : 1;
  return (a->record > b->record) - (a->record < b->record);
}

/* A probe's answers must come together, and best first where `is_ranked`. */
static gboolean take_answer(AnswerReader *reader, guint64 probe, double number, gboolean is_ranked, GError **error) {
  const AnswerScope *scope = reader->scope;
  gboolean is_past_end = number >= (double)scope->records;
  if (number == NO_RECORD || (is_past_end && scope->is_limited))
    return TRUE;
  if (number < 0 || is_past_end)
    return refuse(reader->reading.source, error,
                  "gives probe %" G_GUINT64_FORMAT " the record %.0f, but the gallery has %s records, numbered from 0",
                  probe, number, count_text(scope->records).text);
  ProbeRecord answer = {.probe = probe, .record = (guint64)number};
  if ((scope->is_self && answer.record == probe) || (scope->lists_pairs_once && answer.record < probe))
    return TRUE;
  reader->taken = probe == reader->probe ? reader->taken + 1 : 1;
  reader->probe = probe;
  if (!is_ranked || scope->k == 0 || reader->taken <= scope->k)
    g_array_append_val(reader->answers, answer);
  return TRUE;
}

/* The limit cuts the probes short too, where they are the gallery's own records. */
static gboolean may_have_more_probes(const AnswerScope *scope) {
  return scope->is_self && scope->is_limited;
}

static gboolean read_array(AnswerReader *reader, ReadFunc describe, GError **error) {
  g_auto(GalleryFile) file = {.format = "ivecs"};
  Layout *layout = &file.layout;
  guint64 probes = reader->scope->probes;
  if (!describe(&reader->reading, &file, error))
    return FALSE;
  if (layout->records < probes || (layout->records > probes && !may_have_more_probes(reader->scope)))
    return refuse(layout->source, error, "has answers for %s probes, but there are %s; it needs a row for each",
                  count_text(layout->records).text, count_text(probes).text);
  if (probes > 0 && !layout_set_use(layout, USE_AS_NUMBERS, ELEMENT_FLOAT64, error))
    return FALSE;
  guint64 width = layout_get_width(layout), block = layout_get_block_rows(layout);
  g_autofree double *numbers = g_new(double, (block * width));
  for (guint64 first = 0; first < probes; first += block) {
    guint64 count = MIN(block, probes - first);
    if (g_cancellable_set_error_if_cancelled(reader->reading.cancellable, error) ||
        !layout_read(layout, first, count, (guint8 *)numbers, error))
      return FALSE;
    for (guint64 i = 0; i < count * width; i++) {
      if (!take_answer(reader, first + i / width, numbers[i], TRUE, error))
        return FALSE;
    }
  }
  return TRUE;
}

static GStrv split_cells(const char *text, const TableHeader *header) {
  GStrv cells = g_strsplit(text, header->separator, -1);
  for (GStrv cell = cells; *cell; cell++)
    g_strstrip(g_strdelimit(*cell, "\"", ' '));
  return cells;
}

static gboolean parse_header(const char *text, TableHeader *header) {
  static const char *const names[CELL_COUNT] = {"probe", "record", "rank"};
  const char *mark = strpbrk(text, "\t,;");
  *header = (TableHeader){.separator = " ", .places = {-1, -1, -1}};
  if (mark)
    header->separator[0] = *mark;
  g_auto(GStrv) cells = split_cells(text, header);
  for (int place = 0; cells[place]; place++) {
    for (int cell = 0; cell < CELL_COUNT; cell++) {
      if (g_ascii_strcasecmp(cells[place], names[cell]) == 0)
        header->places[cell] = place;
    }
  }
  return header->places[CELL_PROBE] >= 0 && header->places[CELL_RECORD] >= 0;
}

static gboolean parse_row(AnswerReader *reader, const TableHeader *header, const char *text, guint64 line,
                          TableRow *row, GError **error) {
  g_auto(GStrv) cells = split_cells(text, header);
  int count = (int)g_strv_length(cells);
  for (int i = 0; i < CELL_COUNT; i++) {
    if (header->places[i] < 0)
      continue;
    const char *cell = header->places[i] < count ? cells[header->places[i]] : "";
    char *end = NULL;
    row->cells[i] = g_ascii_strtod(cell, &end);
    if (end == cell || *end || !isfinite(row->cells[i]) || row->cells[i] != floor(row->cells[i]))
      return refuse_line(&reader->reading, line, error,
                         "'%s' is not a whole number; probes and records go by their numbers, from 0",
                         excerpt(cell, -1).text);
  }
  double probe = row->cells[CELL_PROBE];
  if (probe < 0 || (probe >= (double)reader->scope->probes && !may_have_more_probes(reader->scope)))
    return refuse_line(&reader->reading, line, error, "names probe %.0f, but there are %s probes, numbered from 0",
                       probe, count_text(reader->scope->probes).text);
  return TRUE;
}

static int compare_table_rows(const void *one, const void *other) {
  const double *a = ((const TableRow *)one)->cells, *b = ((const TableRow *)other)->cells;
  int cell = a[CELL_PROBE] != b[CELL_PROBE] ? CELL_PROBE : CELL_RANK;
  return (a[cell] > b[cell]) - (a[cell] < b[cell]);
}

static gboolean read_table(AnswerReader *reader, GError **error) {
  g_autoptr(Lines) lines = lines_new(&reader->reading);
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(TableRow));
  TableHeader header = {0};
  gboolean has_header = FALSE;
  for (Line line; lines_next(lines, &line);) {
    g_autofree char *text = g_strndup(line.text, line.length);
    if (text[strspn(text, " \t,;")] == '\0' || text[0] == '#')
      continue;
    if (!has_header) {
      has_header = parse_header(text, &header);
      if (!has_header)
        return refuse_line(&reader->reading, line.number, error, "is no header; " ACCEPTED);
      continue;
    }
    TableRow row = {0};
    if (!parse_row(reader, &header, text, line.number, &row, error))
      return FALSE;
    if (row.cells[CELL_PROBE] < (double)reader->scope->probes)
      g_array_append_val(rows, row);
  }
  if (!lines_check(lines, error))
    return FALSE;
  if (!has_header)
    return refuse(reader->reading.source, error, "is empty; " ACCEPTED);
  g_array_sort(rows, compare_table_rows);
  for (guint i = 0; i < rows->len; i++) {
    const double *cells = g_array_index(rows, TableRow, i).cells;
    if (!take_answer(reader, (guint64)cells[CELL_PROBE], cells[CELL_RECORD], header.places[CELL_RANK] >= 0, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean has_extension(const Source *source, const char *extension) {
  g_autofree char *name = g_ascii_strdown(source_get_name(source), -1), *packed = g_strconcat(extension, ".gz", NULL);
  return g_str_has_suffix(name, extension) || g_str_has_suffix(name, packed);
}

static gboolean read_any(AnswerReader *reader, GError **error) {
  Source *source = reader->reading.source;
  char start[START_BYTES + 1];
  gssize length = reading_fetch_start(&reader->reading, start, error);
  if (length < 0)
    return FALSE;
  gboolean is_binary = strlen(start) < (gsize)length;
  if (reading_is_array(&reader->reading, start))
    return read_array(reader, array_read_integer_rows, error);
  if (has_extension(source, ".ivecs"))
    return read_array(reader, vecs_read, error);
  /* DiskANN and big-ann-benchmarks give many of these files other names. */
  if (has_extension(source, ".ibin") || (is_binary && ibin_has_size(start, source_get_size(source))))
    return read_array(reader, ibin_read, error);
  if (is_binary)
    return refuse(source, error, "is in another format, or is UTF-16; " ACCEPTED);
  return read_table(reader, error);
}

static void sort_without_repeats(GArray *answers) {
  g_array_sort(answers, probe_record_compare);
  ProbeRecord *pairs = (ProbeRecord *)answers->data;
  guint kept = 0;
  for (guint i = 0; i < answers->len; i++) {
    if (kept == 0 || probe_record_compare(&pairs[kept - 1], &pairs[i]) != 0)
      pairs[kept++] = pairs[i];
  }
  g_array_set_size(answers, kept);
}

GArray *known_answers_read(const char *path, const AnswerScope *scope, GCancellable *cancellable, GError **error) {
  static const ReadOptions defaults = {0};
  g_autoptr(GArray) answers = g_array_new(FALSE, FALSE, sizeof(ProbeRecord));
  AnswerReader reader = {.reading = {.format = choices_find(&format_choices, "ivecs", NULL),
                                     .options = &defaults,
                                     .content = CONTENT_VECTORS,
                                     .limit = G_MAXUINT64,
                                     .cancellable = cancellable},
                         .scope = scope,
                         .answers = answers};
  g_autoptr(Source) source = reading_open(&reader.reading, path, ROLE_ANSWERS, error);
  if (!source || !read_any(&reader, error))
    return NULL;
  sort_without_repeats(answers);
  return g_steal_pointer(&answers);
}
