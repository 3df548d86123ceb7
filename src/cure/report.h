/* The JSON of `riffle cure --report`. */
#pragma once

#include "cure/check.h"

/* `cures` has a bit for each that was applied. */
void cure_report_print_json(const CureReport *report, guint cures, FILE *stream);
void check_report_print_json(const CheckReport *report, guint cures, FILE *stream);
