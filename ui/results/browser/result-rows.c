#include "results/browser/result-rows.h"

#include "results/key-sort.h"
#include "support/units.h"

#include <math.h>

#define NO_MATCH G_MAXUINT
#define ROWS_BETWEEN_CHECKS 4096

/* A row of either table is a probe and one of its matches. For a probe's row, that is its best. */
typedef struct {
  const ProbeRow *probe;
  guint match; /* among the list's rows, or NO_MATCH */
} Subject;

typedef struct {
  const char *text;
  gboolean is_number;
  guint64 number;
  GString *id; /* room to read ids into */
} Search;

ResultQuery *result_query_copy(const ResultQuery *query) {
  ResultQuery *copy = g_memdup2(query, sizeof *query);
  copy->index = match_index_ref(query->index);
  copy->search = g_strdup(query->search);
  return copy;
}

void result_query_free(ResultQuery *query) {
  match_index_unref(query->index);
  g_free(query->search);
  g_free(query);
}

static gboolean is_label(ResultField field) {
  return field == FIELD_PROBE_ID || field == FIELD_RECORD_ID;
}

gboolean result_field_applies(ResultField field, const MatchIndex *index) {
  const ResultsSpec *spec = &index->list->spec;
  if (field == FIELD_JUDGEMENT)
    return index->list->truth != NULL;
  if (field == FIELD_SHIFT || field == FIELD_REVERSE_SCORE)
    return field == FIELD_SHIFT ? spec->has_shifts : spec->has_reverse_scores;
  if (is_label(field) && spec->kind != RESULTS_GROUPS)
    return gallery_has_ids(field == FIELD_PROBE_ID ? spec->probes : spec->gallery);
  return TRUE;
}

static Subject subject_of(const ResultRows *rows, const ResultQuery *query, guint row) {
  const ProbeRow *probe = match_index_get_probe(query->index, rows->lists_probes ? row : query->probe_row);
  if (probe->count == 0)
    return (Subject){.probe = probe, .match = NO_MATCH};
  return (Subject){.probe = probe, .match = probe->first + (rows->lists_probes ? 0 : row)};
}

static gboolean has_answers(const MatchIndex *index, const ProbeRow *probe) {
  guint count = 0;
  return index->list->truth && truth_get_answers(index->list->truth, probe->probe, &count);
}

/* NAN where the cell is empty. */
static double get_amount(const ResultQuery *query, Subject subject, ResultField field) {
  const MatchIndex *index = query->index;
  if (field == FIELD_PROBE)
    return (double)subject.probe->probe;
  if (field == FIELD_MATCHES)
    return match_index_count_passing(index, subject.probe, query->limit);
  if (subject.match == NO_MATCH)
    return NAN;
  const MatchRow *match = match_list_get(index->list, subject.match);
  switch (field) {
  case FIELD_RANK:
    return subject.match - subject.probe->first + 1;
  case FIELD_RECORD:
    return (double)match->record;
  case FIELD_SCORE:
    return match->score;
  case FIELD_REVERSE_SCORE:
    return match_list_get_reverse_score(index->list, subject.match);
  case FIELD_SHIFT:
    return match_list_get_shift(index->list, subject.match);
  case FIELD_MARGIN:
    return subject.probe->count > 1 ? fabs(match[1].score - match->score) : NAN;
  case FIELD_JUDGEMENT:
    return match_index_judge(index, subject.match);
  default:
    return NAN;
  }
}

static void read_id(const MatchList *list, Subject subject, ResultField field, GString *id) {
  g_string_truncate(id, 0);
  if (field == FIELD_PROBE_ID)
    match_list_read_label(list, SIDE_PROBE, subject.probe->probe, id);
  else if (subject.match != NO_MATCH)
    match_list_read_label(list, SIDE_RECORD, (guint64)match_list_get(list, subject.match)->record, id);
}

char *result_rows_dup_text(const ResultRows *rows, const ResultQuery *query, guint row, ResultField field) {
  static const char *const judgements[] = {[MATCH_WRONG] = "wrong", [MATCH_TIED] = "tied", [MATCH_RIGHT] = "right"};
  const MatchList *list = query->index->list;
  Subject subject = subject_of(rows, query, row);
  ResultField naming_field = list->spec.kind == RESULTS_GROUPS ? FIELD_RECORD_ID : FIELD_RECORD;
  if (subject.match == NO_MATCH && field == naming_field)
    return g_strdup("none");
  if (is_label(field)) {
    GString *id = g_string_new(NULL);
    read_id(list, subject, field, id);
    return g_string_free(id, FALSE);
  }
  if (subject.match == NO_MATCH && field == FIELD_JUDGEMENT)
    return g_strdup(has_answers(query->index, subject.probe) ? "missed" : "right");
  double amount = get_amount(query, subject, field);
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (isnan(amount))
    return g_strdup("");
  if (field == FIELD_JUDGEMENT)
    return g_strdup(judgements[(Judgement)amount]);
  if (field == FIELD_SCORE || field == FIELD_REVERSE_SCORE)
    return match_list_dup_score_text(list, amount);
  /* The last digits of a difference between two rounded scores mean nothing. */
  if (field == FIELD_MARGIN && list->spec.score_type != SCORES_WHOLE)
    g_ascii_formatd(text, sizeof text, "%.3g", amount);
  else
    score_print(text, amount, SCORES_WHOLE);
  return g_strdup(text);
}

gboolean result_rows_passes(const ResultRows *rows, const ResultQuery *query, guint row) {
  return match_index_turn(query->index, get_amount(query, subject_of(rows, query, row), FIELD_SCORE)) <= query->limit;
}

static gboolean finds(const Search *search, const MatchList *list, MatchSide side, guint64 number) {
  /* The user never sees the number of a group. */
  if (search->is_number && number == search->number && list->spec.kind != RESULTS_GROUPS)
    return TRUE;
  match_list_read_label(list, side, number, search->id);
  return strcasestr(search->id->str, search->text) != NULL;
}

static gboolean finds_any_match(const Search *search, const MatchList *list, guint first, guint count) {
  for (guint match = first; match < first + count; match++) {
    if (finds(search, list, SIDE_RECORD, (guint64)match_list_get(list, match)->record))
      return TRUE;
  }
  return FALSE;
}

static gboolean suits_filter(const ResultRows *rows, const ResultQuery *query, guint row) {
  if (query->filter == PROBES_ALL)
    return TRUE;
  if (query->filter != PROBES_WRONG)
    return result_rows_passes(rows, query, row) == (query->filter == PROBES_MATCHED);
  Subject subject = subject_of(rows, query, row);
  if (subject.match == NO_MATCH)
    return has_answers(query->index, subject.probe);
  return match_index_judge(query->index, subject.match) == MATCH_WRONG;
}

/* A probe that the search finds keeps all its matches. Any other keeps those that the search finds. */
static gboolean keeps(const ResultRows *rows, const ResultQuery *query, const Search *search, guint row) {
  const MatchList *list = query->index->list;
  if (rows->lists_probes && !suits_filter(rows, query, row))
    return FALSE;
  Subject subject = subject_of(rows, query, row);
  if (!*search->text || finds(search, list, SIDE_PROBE, subject.probe->probe))
    return TRUE;
  if (rows->lists_probes)
    return finds_any_match(search, list, subject.probe->first, subject.probe->count);
  return finds_any_match(search, list, subject.match, 1);
}

typedef struct {
  const char **ids; /* by a KeyedRow's key */
  int sign;
  GCancellable *cancellable;
} IdOrder;

/* Calling all rows equal ends a cancelled sort soon. */
static int compare_ids(gconstpointer one, gconstpointer other, gpointer data) {
  const IdOrder *order = data;
  if (g_cancellable_is_cancelled(order->cancellable))
    return 0;
  const KeyedRow *a = one, *b = other;
  return order->sign * strverscmp(order->ids[(guint)a->key], order->ids[(guint)b->key]);
}

static void sort_by_id(const ResultRows *rows, const ResultQuery *query, ResultField field, GArray *kept,
                       IdOrder order) {
  g_autoptr(GStringChunk) texts = g_string_chunk_new(MIB);
  g_autoptr(GString) id = g_string_new(NULL);
  g_autofree const char **ids = g_new(const char *, kept->len);
  for (guint i = 0; i < kept->len && !g_cancellable_is_cancelled(order.cancellable); i++) {
    KeyedRow *keyed = &g_array_index(kept, KeyedRow, i);
    read_id(query->index->list, subject_of(rows, query, keyed->row), field, id);
    ids[i] = g_string_chunk_insert(texts, id->str);
    keyed->key = i;
  }
  order.ids = ids;
  g_array_sort_with_data(kept, compare_ids, &order);
}

GArray *result_rows_order(const ResultRows *rows, const ResultQuery *query, ResultField field, gboolean descends,
                          GCancellable *cancellable) {
  const MatchIndex *index = query->index;
  g_autoptr(GString) id = g_string_new(NULL);
  Search search = {.text = query->search, .id = id};
  search.is_number = g_ascii_string_to_unsigned(search.text, 10, 0, G_MAXUINT64, &search.number, NULL);
  guint count = rows->lists_probes ? index->probes->len : match_index_get_probe(index, query->probe_row)->count;
  int sign = descends ? -1 : 1;
  g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(KeyedRow));
  for (guint row = 0; row < count; row++) {
    if (row % ROWS_BETWEEN_CHECKS == 0 && g_cancellable_is_cancelled(cancellable))
      break;
    if (!keeps(rows, query, &search, row))
      continue;
    KeyedRow keyed = {.key = sign * get_amount(query, subject_of(rows, query, row), field), .row = row};
    g_array_append_val(kept, keyed);
  }
  if (is_label(field))
    sort_by_id(rows, query, field, kept, (IdOrder){.sign = sign, .cancellable = cancellable});
  else
    keyed_rows_sort(kept, cancellable);
  GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(guint), kept->len);
  for (guint i = 0; i < kept->len; i++)
    g_array_append_val(order, g_array_index(kept, KeyedRow, i).row);
  return order;
}
