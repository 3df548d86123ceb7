/* A comparison in words and as JSON. */
#include "compare/run-comparison.h"

#include "diagnose/report/table.h"
#include "support/json.h"
#include "support/units.h"

#include <math.h>

#define COMPARISON_FORMAT 1
#define MOST_ROWS_IN_TEXT 6
#define MOST_ROWS_IN_JSON 1000

static const struct {
  const char *heading, *key;
} part_kinds[PART_KIND_COUNT] = {
    [PART_KERNEL] = {.heading = "Kernel", .key = "kernels"},
    [PART_TRANSFER] = {.heading = "Transfer", .key = "transfers"},
    [PART_FINDING] = {.heading = "Finding", .key = "findings"},
    [PART_CALL] = {.heading = "Call", .key = "calls"},
};

static ShortText number_text(const char *format, double number) {
  ShortText result;
  g_ascii_formatd(result.text, sizeof result.text, format, number);
  return result;
}

/* "+12.5%" */
static ShortText change_text(double share) {
  ShortText result;
  g_snprintf(result.text, sizeof result.text, "%s%s%%", share < 0 ? "-" : "+",
             number_text(fabs(share) < 1e6 ? "%.1f" : "%.3g", 100 * fabs(share)).text);
  return result;
}

static char *dup_result(const RunComparison *comparison) {
  const TimeChange *time = &comparison->time;
  if (comparison->result == RESULT_INCOMPARABLE)
    return g_strconcat("The times cannot be compared: ", comparison->cause, NULL);
  if (comparison->result == RESULT_SAME)
    return g_strdup("The same time");
  if (comparison->result == RESULT_OPEN)
    return g_strdup_printf("No clear change: %s is within the noise, which leaves the answer open",
                           change_text(time->share).text);
  return g_strdup_printf("%s: %s in time", comparison->result == RESULT_SLOWER ? "Slower" : "Faster",
                         change_text(time->share).text);
}

static char *dup_spread(const RunComparison *comparison) {
  const TimeChange *time = &comparison->time;
  if (time->spread == SPREAD_UNKNOWN)
    return g_strdup_printf("unknown, since each run is a single pass, so the change may be noise%s",
                           comparison->after->kind == STORED_RUN_PROGRAM ? "" : "; record them with --repeat 10");
  gboolean has_single = comparison->before->passes->len == 1 || comparison->after->passes->len == 1;
  const char *basis = has_single ? "passes, taking the single pass to vary as the others do" : "passes";
  return g_strdup_printf("the change lies between %s and %s, with 95%% confidence, by the spread between %s",
                         change_text(time->least).text, change_text(time->most).text,
                         time->spread == SPREAD_OF_TURNS ? "turns" : basis);
}

static char *dup_gate(const RunComparison *comparison) {
  ShortText limit = number_text("%g", 100 * comparison->limit);
  if (comparison->gate == GATE_UNJUDGED)
    return g_strdup("not judged, for want of a whole run to compare with");
  if (comparison->result == RESULT_INCOMPARABLE)
    return g_strdup("failed: a run that is not whole never passes");
  if (comparison->gate == GATE_OPEN)
    return g_strdup_printf("open, and so not failed: noise allows a change on either side of %s%%; record a longer run",
                           limit.text);
  return g_strdup_printf("%s slower by more than %s%%", comparison->gate == GATE_FAILED ? "failed:" : "passed: not",
                         limit.text);
}

static void print_run(const char *lead, const StoredRun *run, double seconds, FILE *stream) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s: %s", run->name, duration_text(seconds).text);
  if (run->passes->len > 1)
    g_string_append_printf(text, " for the typical of %s passes", count_text(run->passes->len).text);
  if (run->turns->len > 0)
    g_string_append_printf(text, " for %s turns", count_text(run->turns->len).text);
  if (run->setup_seconds > 0)
    g_string_append_printf(text, ", after %s of set-up", duration_text(run->setup_seconds).text);
  if (run->failed_calls > 0)
    g_string_append_printf(text, ", with %s failed call%s", count_text(run->failed_calls).text,
                           run->failed_calls == 1 ? "" : "s");
  if (run->exit_code != 0)
    g_string_append_printf(text, ", and exit code %d", run->exit_code);
  print_paragraph(stream, lead, text->str);
}

static void print_facts(const RunComparison *comparison, gboolean of_work, FILE *stream) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < comparison->facts->len; i++) {
    const FactChange *change = &g_array_index(comparison->facts, FactChange, i);
    if (change->before->is_work != of_work)
      continue;
    g_string_append(text, text->len > 0 ? "; " : of_work ? "the runs did different work: " : "");
    g_string_append_printf(text, "%s %s -> %s", change->before->name, change->before->value, change->after->value);
  }
  if (text->len > 0)
    print_paragraph(stream, of_work ? "Warning  " : "Changed  ", text->str);
}

static ShortText amount_text(double amount, ShortText (*describe)(guint64)) {
  return describe((guint64)round(CLAMP(amount, 0, 0x1p63)));
}

/* "100 -> 40", or just "100" where both read the same. NULL where either is unknown. */
static char *dup_pair(double before, double after, ShortText (*describe)(guint64)) {
  if (isnan(before) || isnan(after))
    return NULL;
  ShortText first = amount_text(before, describe), second = amount_text(after, describe);
  return g_str_equal(first.text, second.text) ? g_strdup(first.text)
                                              : g_strconcat(first.text, " -> ", second.text, NULL);
}

static ShortText seconds_cell(const RunPart *part) {
  if (!part)
    return (ShortText){"-"};
  return isnan(part->seconds) ? (ShortText){""} : duration_text(part->seconds);
}

static char *dup_change_cell(const PartChange *change) {
  double seconds = part_change_seconds(change);
  if (isnan(seconds))
    return NULL;
  return g_strconcat(seconds < 0 ? "-" : "+", duration_text(fabs(seconds)).text, NULL);
}

static ShortText share_cell(const PartChange *change) {
  if (!change->before)
    return (ShortText){"new"};
  if (!change->after)
    return (ShortText){"gone"};
  double share = part_change_seconds(change) / change->before->seconds;
  return isfinite(share) ? change_text(share) : (ShortText){""};
}

static void print_parts(const RunComparison *comparison, PartKind kind, FILE *stream) {
  static const RunPart absent = {0};
  const GArray *changes = comparison->parts[kind];
  g_autoptr(TextTable) table = text_table_new("lrrrrrr");
  text_table_add_row(table,
                     (const char *[]){part_kinds[kind].heading, "Before", "After", "Change", "", "Count", "Bytes"});
  for (guint i = 0; i < MIN(changes->len, MOST_ROWS_IN_TEXT); i++) {
    const PartChange *change = &g_array_index(changes, PartChange, i);
    const RunPart *before = change->before ? change->before : &absent, *after = change->after ? change->after : &absent;
    g_autofree char *difference = dup_change_cell(change);
    g_autofree char *counts = dup_pair(before->count, after->count, count_text);
    g_autofree char *bytes = dup_pair(before->bytes, after->bytes, size_text);
    text_table_add_row(table, (const char *[]){change->name, seconds_cell(change->before).text,
                                               seconds_cell(change->after).text, difference, share_cell(change).text,
                                               counts, bytes});
  }
  text_table_print(table, stream);
  if (changes->len > MOST_ROWS_IN_TEXT)
    fprintf(stream, "and %s more, which changed less\n", count_text(changes->len - MOST_ROWS_IN_TEXT).text);
}

static void print_taken(FILE *stream, const char *lead, char *text) {
  print_paragraph(stream, lead, text);
  g_free(text);
}

static void print_doubt(const StoredRun *run, FILE *stream) {
  if (run->doubt && !run->flaw)
    print_taken(stream, "Warning  ", g_strdup_printf("%s has no verdict: %s", run->name, run->doubt));
}

void run_comparison_print(const RunComparison *comparison, FILE *stream) {
  print_taken(stream, "Result   ", dup_result(comparison));
  print_facts(comparison, TRUE, stream);
  print_doubt(comparison->before, stream);
  print_doubt(comparison->after, stream);
  print_run("Before   ", comparison->before, comparison->time.before_seconds, stream);
  print_run("After    ", comparison->after, comparison->time.after_seconds, stream);
  print_facts(comparison, FALSE, stream);
  if (comparison->result != RESULT_INCOMPARABLE)
    print_taken(stream, "Spread   ", dup_spread(comparison));
  if (comparison->gate != GATE_NONE)
    print_taken(stream, "Gate     ", dup_gate(comparison));
  for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
    print_parts(comparison, kind, stream);
}

static void describe_run(const StoredRun *run, double seconds, json_object *object) {
  json_set_text(object, "file", run->name);
  json_set_number(object, "seconds", seconds);
  json_set_number(object, "setup_seconds", run->setup_seconds);
  json_set_text_or_null(object, "no_verdict", run->doubt);
  json_set_count(object, "passes", run->passes->len);
  json_set_count(object, "turns", run->turns->len);
  json_set_count(object, "failed_calls", run->failed_calls);
}

static void describe_facts(const GArray *changes, json_object *list) {
  for (guint i = 0; i < changes->len; i++) {
    const FactChange *change = &g_array_index(changes, FactChange, i);
    json_object *object = json_append_object(list);
    json_set_text(object, "name", change->before->name);
    json_set_text(object, "before", change->before->value);
    json_set_text(object, "after", change->after->value);
    json_set_boolean(object, "is_work", change->before->is_work);
  }
}

static void add_part(json_object *object, const char *key, const RunPart *part) {
  if (!part) {
    json_set(object, key, NULL);
    return;
  }
  json_object *member = json_add_object(object, key);
  json_set_number(member, "seconds", part->seconds);
  json_set_number(member, "count", part->count);
  json_set_number(member, "bytes", part->bytes);
}

static void describe_parts(const GArray *changes, json_object *list) {
  for (guint i = 0; i < MIN(changes->len, MOST_ROWS_IN_JSON); i++) {
    const PartChange *change = &g_array_index(changes, PartChange, i);
    json_object *object = json_append_object(list);
    json_set_text(object, "name", change->name);
    json_set_number(object, "change_seconds", part_change_seconds(change));
    add_part(object, "before", change->before);
    add_part(object, "after", change->after);
  }
}

void run_comparison_print_json(const RunComparison *comparison, FILE *stream) {
  static const char *const results[RESULT_COUNT] = {[RESULT_SLOWER] = "slower",
                                                    [RESULT_FASTER] = "faster",
                                                    [RESULT_SAME] = "same",
                                                    [RESULT_OPEN] = "open",
                                                    [RESULT_INCOMPARABLE] = "incomparable"};
  static const char *const gates[GATE_COUNT] = {
      [GATE_PASSED] = "passed", [GATE_OPEN] = "open", [GATE_FAILED] = "failed", [GATE_UNJUDGED] = "unjudged"};
  static const char *const spreads[SPREAD_COUNT] = {[SPREAD_OF_PASSES] = "passes", [SPREAD_OF_TURNS] = "turns"};
  const TimeChange *time = &comparison->time;
  gboolean has_change = comparison->result != RESULT_INCOMPARABLE, has_spread = has_change && time->spread;
  g_autoptr(json_object) document = json_new_document(COMPARISON_FORMAT);
  json_set_text(document, "result", results[comparison->result]);
  json_set_text_or_null(document, "cause", comparison->cause);
  json_set_text_or_null(document, "gate", gates[comparison->gate]);
  json_set_number(document, "change_percent", has_change ? 100 * time->share : NAN);
  json_set_number(document, "least_percent", has_spread ? 100 * time->least : NAN);
  json_set_number(document, "most_percent", has_spread ? 100 * time->most : NAN);
  json_set_text_or_null(document, "spread", has_spread ? spreads[time->spread] : NULL);
  describe_run(comparison->before, time->before_seconds, json_add_object(document, "before"));
  describe_run(comparison->after, time->after_seconds, json_add_object(document, "after"));
  describe_facts(comparison->facts, json_add_array(document, "differences"));
  for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
    describe_parts(comparison->parts[kind], json_add_array(document, part_kinds[kind].key));
  json_print(document, stream);
}
