#include "bench/suites/memory-probe.h"

double memory_probe_add(MemoryProbe *probe, const char *experiment, BenchResult result) {
  g_autofree char *method = g_strconcat(memory_name(probe->memory), "/", experiment, NULL);
  result.method = g_intern_string(method);
  runner_add(probe->runner, result);
  return (double)result.bytes * (double)result.count / result.best_seconds;
}

gboolean memory_probe_conclude(MemoryProbe *probe, BenchFact fact, const char *evidence, ...) {
  fact.memory = memory_name(probe->memory);
  if (!*fact.answer)
    g_strlcpy(fact.answer, bench_choice(&bench_verdict_choices, fact.verdict)->summary, sizeof fact.answer);
  va_list arguments;
  va_start(arguments, evidence);
  g_vsnprintf(fact.evidence, sizeof fact.evidence, evidence, arguments);
  va_end(arguments);
  BenchRunner *runner = probe->runner;
  g_array_append_val(runner->report->facts, fact);
  if (runner->hooks.on_fact)
    runner->hooks.on_fact(&fact, runner->hooks.data);
  return TRUE;
}

BenchFact memory_probe_recall(const MemoryProbe *probe, BenchQuestion question) {
  const BenchFact *fact = bench_report_find_fact(probe->runner->report, memory_name(probe->memory), question);
  return fact ? *fact : (BenchFact){.question = question};
}
