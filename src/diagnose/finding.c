/* Builds a finding from operations. */
#include "diagnose/rules/rules.h"

void finding_clear(Finding *finding) {
  g_clear_pointer(&finding->evidence, g_free);
  g_clear_pointer(&finding->remedy, g_free);
  g_clear_pointer(&finding->sites, g_array_unref);
  g_clear_pointer(&finding->events, g_array_unref);
}

void rule_note(RuleContext *context, const Operation *operation, gint64 loss) {
  Finding *finding = &context->finding;
  gboolean is_first = finding->events->len == 0;
  gint64 begin = operation->call_begin;
  /* A hidden copy goes on after its event. */
  gint64 hidden = is_mapping(operation) && operation->has_command ? MAX(loss - command_time(operation), 0) : 0;
  gint64 end = MAX(operation->call_end, operation->end + hidden);
  g_array_append_val(finding->events, operation->id);
  finding->seconds_lost += to_seconds((double)loss);
  context->loss_by_form[operation->form] += loss;
  finding->begin = is_first ? begin : MIN(finding->begin, begin);
  finding->end = is_first ? end : MAX(finding->end, end);
  if (is_first || loss > context->worst_loss) {
    context->worst_loss = loss;
    finding->worst_begin = begin;
    finding->worst_end = end;
  }
}

Form rule_get_form(const RuleContext *context) {
  Form costliest = FORM_PLAIN;
  for (Form form = 0; form < FORM_COUNT; form++) {
    if (context->loss_by_form[form] > context->loss_by_form[costliest])
      costliest = form;
  }
  return costliest;
}

gint64 operation_take(Operation *operation, gint64 wanted) {
  gint64 of_overhead = CLAMP(wanted, 0, operation->overhead);
  gint64 of_exposed = CLAMP(wanted - of_overhead, 0, operation->exposed);
  operation->overhead -= of_overhead;
  operation->exposed -= of_exposed;
  operation->cured += of_exposed;
  return of_overhead + of_exposed;
}

gint64 operation_take_exposed(Operation *operation) {
  gint64 taken = operation->exposed;
  operation->exposed = 0;
  operation->cured += taken;
  return taken;
}

void rule_charge(RuleContext *context, Operation *operation, gint64 wanted) {
  rule_note(context, operation, operation_take(operation, wanted));
}

void rule_set_evidence(RuleContext *context, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  context->finding.evidence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

void rule_add_option(RuleContext *context, const char *name, const char *value) {
  Finding *finding = &context->finding;
  for (guint i = 0; i < finding->option_count; i++) {
    if (g_str_equal(finding->options[i].name, name))
      return;
  }
  if (!context->table->is_own || finding->option_count == FINDING_MAX_OPTIONS)
    return;
  FindingOption *option = &finding->options[finding->option_count++];
  option->name = name;
  g_strlcpy(option->value, value, sizeof option->value);
}

void rule_set_remedy(RuleContext *context, const char *remedy) {
  Finding *finding = &context->finding;
  if (finding->option_count == 0) {
    finding->remedy = g_strdup(remedy);
    return;
  }
  GString *text = g_string_new("Run with");
  for (guint i = 0; i < finding->option_count; i++)
    g_string_append_printf(text, " --%s %s", finding->options[i].name, finding->options[i].value);
  g_string_append_c(text, '.');
  finding->remedy = g_string_free(text, FALSE);
}

void sum_add(Sum *sum, const Operation *operation) {
  sum->count++;
  sum->bytes += operation->bytes;
  sum->nanoseconds += (double)operation_time(operation);
  sum->running += (double)span_length(transfer_span(operation));
  if (!is_copying_map(operation))
    sum->waiting += (double)operation->overhead;
}

double sum_rate(const Sum *sum) {
  return (double)sum->bytes / to_seconds(MAX(sum->nanoseconds, 1));
}

char *sum_dup_text(const Sum *sum, const char *singular, const char *plural) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s %s of %s%s ran for %s", count_text(sum->count).text, sum->count == 1 ? singular : plural,
                  size_text(sum->bytes / MAX(sum->count, 1)).text, sum->count == 1 ? "" : " on average",
                  duration_text(to_seconds(sum->running)).text);
  if (sum->running > 0)
    g_string_append_printf(text, " (%s)", rate_text((double)sum->bytes / to_seconds(sum->running), "B/s").text);
  if (sum->waiting > 0)
    g_string_append_printf(text, " and kept the device waiting for another %s",
                           duration_text(to_seconds(sum->waiting)).text);
  return g_string_free(text, FALSE);
}
