/* A report as text. */
#pragma once

#include "bench/report.h"

#include <stdio.h>

/* A heading that names the device, the suite's tables, what was skipped, and its plain answer. */
void bench_report_print_suite(const BenchReport *report, BenchSuite suite, FILE *stream);
