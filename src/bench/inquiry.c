#include "bench/inquiry.h"

double inquiry_add(Inquiry *inquiry, const char *experiment, BenchResult result) {
  g_autofree char *method = g_strconcat(memory_name(inquiry->memory), "/", experiment, NULL);
  result.method = g_intern_string(method);
  meter_add(inquiry->meter, result);
  return (double)result.bytes * (double)result.count / result.best_seconds;
}

gboolean inquiry_conclude(Inquiry *inquiry, BenchFact fact, const char *evidence, ...) {
  fact.memory = memory_name(inquiry->memory);
  if (!*fact.answer)
    g_strlcpy(fact.answer, bench_choice(&bench_verdict_choices, fact.verdict)->summary, sizeof fact.answer);
  va_list arguments;
  va_start(arguments, evidence);
  g_vsnprintf(fact.evidence, sizeof fact.evidence, evidence, arguments);
  va_end(arguments);
  Meter *meter = inquiry->meter;
  g_array_append_val(meter->report->facts, fact);
  if (meter->hooks.on_fact)
    meter->hooks.on_fact(&fact, meter->hooks.data);
  return TRUE;
}

BenchFact inquiry_recall(const Inquiry *inquiry, BenchQuestion question) {
  const BenchFact *fact = bench_report_find_fact(inquiry->meter->report, memory_name(inquiry->memory), question);
  return fact ? *fact : (BenchFact){.question = question};
}
