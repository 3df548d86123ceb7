/* A report as JSON. */
#pragma once

#include "bench/report.h"

#include <stdio.h>

#define BENCH_FORMAT 1

void bench_report_write_json(const BenchReport *report, FILE *stream);
/* Any failure is RIFFLE_ERROR_INPUT. */
BenchReport *bench_report_load(const char *path, GError **error);
/* Also fails where the file's suites measured no link. */
gboolean bench_load_link_rate(const char *path, LinkRate *rate, GError **error);
