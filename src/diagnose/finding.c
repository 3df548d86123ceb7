/* Builds a finding from operations. */
#include "diagnose/coverage.h"
#include "diagnose/rules/rules.h"

/* A cure that covers less of a finding's loss is not worth naming. */
#define MIN_SHARE_COVERED 0.1

void finding_clear(Finding *finding) {
  g_clear_pointer(&finding->evidence, g_free);
  g_clear_pointer(&finding->remedy, g_free);
  g_clear_pointer(&finding->sites, g_array_unref);
  g_clear_pointer(&finding->events, g_array_unref);
}

static void note_site(RuleContext *context, const Operation *operation, gint64 loss) {
  GArray *sites = context->finding.sites;
  if (!context->site_numbers)
    context->site_numbers = g_hash_table_new(NULL, NULL);
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(context->site_numbers, GUINT_TO_POINTER(operation->stack)));
  if (number == 0) {
    g_array_append_vals(sites, &(FindingSite){.stack = operation->stack}, 1);
    number = sites->len;
    g_hash_table_insert(context->site_numbers, GUINT_TO_POINTER(operation->stack), GUINT_TO_POINTER(number));
  }
  FindingSite *site = &g_array_index(sites, FindingSite, number - 1);
  site->count++;
  site->bytes += operation->bytes;
  site->seconds_lost += to_seconds((double)loss);
}

static int compare_sites(gconstpointer first, gconstpointer second, gpointer data) {
  const FindingSite *a = first, *b = second;
  const Finding *finding = data;
  if (a->seconds_lost != b->seconds_lost)
    return a->seconds_lost > b->seconds_lost ? -1 : 1;
  if (finding->bytes_wasted && a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return (a->count < b->count) - (a->count > b->count);
}

/* Frames at one place have the same key. The strings are interned, so their addresses tell them apart. */
static char *dup_frame_key(const StackFrame *frame) {
  if (!frame)
    return g_strdup("none");
  if (frame->file && frame->line)
    return g_strdup_printf("line %p %" G_GUINT64_FORMAT, (const void *)frame->file, frame->line);
  if (frame->function)
    return g_strdup_printf("function %p %p", (const void *)frame->module, (const void *)frame->function);
  return g_strdup_printf("offset %p %" G_GUINT64_FORMAT, (const void *)frame->module, frame->offset);
}

/* Where no frame is the user's, the innermost stands for the site. */
static char *dup_site_key(const Stack *stack) {
  const StackFrame *site = stack_get_site(stack);
  return dup_frame_key(!site && stack && stack->count > 0 ? &stack->frames[0] : site);
}

static gboolean share_caller(SideTables *side_tables, guint32 first, guint32 second) {
  g_autofree char *one = dup_frame_key(stack_get_caller(side_tables_get_stack(side_tables, first)));
  g_autofree char *other = dup_frame_key(stack_get_caller(side_tables_get_stack(side_tables, second)));
  return g_str_equal(one, other);
}

/* Each site keeps the first of its stacks. */
static void merge_stacks_into_sites(GArray *sites, SideTables *side_tables) {
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  guint kept = 0;
  for (guint i = 0; i < sites->len; i++) {
    FindingSite part = g_array_index(sites, FindingSite, i);
    g_autofree char *key = dup_site_key(side_tables_get_stack(side_tables, part.stack));
    FindingSite *site = g_hash_table_lookup(by_key, key);
    if (site) {
      site->has_other_callers |= !share_caller(side_tables, site->stack, part.stack);
      site->count += part.count;
      site->bytes += part.bytes;
      site->seconds_lost += part.seconds_lost;
    } else {
      site = &g_array_index(sites, FindingSite, kept++);
      *site = part;
      g_hash_table_insert(by_key, g_steal_pointer(&key), site);
    }
  }
  g_array_set_size(sites, kept);
}

/* A rule may adjust its loss as a whole, after it has noted the operations. */
static void share_loss_among_sites(Finding *finding) {
  double noted = 0;
  for (guint i = 0; i < finding->sites->len; i++)
    noted += g_array_index(finding->sites, FindingSite, i).seconds_lost;
  for (guint i = 0; i < finding->sites->len; i++) {
    FindingSite *site = &g_array_index(finding->sites, FindingSite, i);
    double share = noted > 0 ? site->seconds_lost / noted : (double)site->count / finding->events->len;
    site->seconds_lost = share * finding->seconds_lost;
  }
}

void rule_settle_sites(RuleContext *context) {
  Finding *finding = &context->finding;
  GArray *sites = finding->sites;
  g_clear_pointer(&context->site_numbers, g_hash_table_unref);
  share_loss_among_sites(finding);
  g_array_sort_with_data(sites, compare_sites, finding);
  merge_stacks_into_sites(sites, context->table->side_tables);
  g_array_sort_with_data(sites, compare_sites, finding);
  /* A trace without stacks has no sites. */
  if (sites->len == 1 && g_array_index(sites, FindingSite, 0).stack == 0)
    g_array_set_size(sites, 0);
}

void rule_settle_cure(RuleContext *context) {
  Finding *finding = &context->finding;
  if (finding->seconds_covered > MIN_SHARE_COVERED * finding->seconds_lost)
    finding->cure = context->cure;
  else
    finding->seconds_covered = 0;
}

void rule_note(RuleContext *context, const Operation *operation, gint64 loss) {
  Finding *finding = &context->finding;
  gboolean is_first = finding->events->len == 0;
  gint64 begin = operation->call_begin;
  /* A hidden copy goes on after its event. */
  gint64 hidden = is_mapping(operation) && operation->has_command ? MAX(loss - command_time(operation), 0) : 0;
  gint64 end = MAX(operation->call_end, operation->end + hidden);
  g_array_append_val(finding->events, operation->id);
  note_site(context, operation, loss);
  finding->seconds_lost += to_seconds((double)loss);
  if (context->cure && cure_acts_on((CureId)(context->cure - cure_choices), context->table, operation))
    finding->seconds_covered += to_seconds((double)loss);
  context->loss_by_form[operation->form] += loss;
  finding->begin = is_first ? begin : MIN(finding->begin, begin);
  finding->end = is_first ? end : MAX(finding->end, end);
  if (is_first || loss > context->worst_loss) {
    context->costliest = operation;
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

static void add_call_name(Sum *sum, const char *name) {
  for (gsize i = 0; i < SUM_MAX_CALLS; i++) {
    if (!sum->calls[i])
      sum->calls[i] = name;
    if (g_str_equal(sum->calls[i], name))
      return;
  }
}

char *sum_dup_calls(const Sum *sum) {
  GString *text = g_string_new(sum->calls[0]);
  for (gsize i = 1; i < SUM_MAX_CALLS && sum->calls[i]; i++) {
    gboolean is_last = i + 1 == SUM_MAX_CALLS || !sum->calls[i + 1];
    g_string_append_printf(text, "%s%s", is_last ? " and " : ", ", sum->calls[i]);
  }
  return g_string_free(text, FALSE);
}

gboolean sum_has_call(const Sum *sum, const char *part) {
  for (gsize i = 0; i < SUM_MAX_CALLS && sum->calls[i]; i++) {
    if (g_strrstr(sum->calls[i], part))
      return TRUE;
  }
  return FALSE;
}

void sum_add(Sum *sum, const Operation *operation) {
  add_call_name(sum, operation->name);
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
