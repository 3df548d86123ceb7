/* A diagnosis in words and as JSON. The caller checks the stream for errors. */
#pragma once

#include "diagnose/diagnosis.h"

#include <stdio.h>

/* "link-bound: transfers run for 97% of the time" */
char *diagnosis_dup_verdict(const Diagnosis *diagnosis);
/* "no-overlap: 210 ms lost, 26%. Transfers and kernels take turns." */
char *diagnosis_dup_headline(const Diagnosis *diagnosis, const Finding *finding);

void diagnosis_print(const Diagnosis *diagnosis, FILE *stream);
void diagnosis_print_json(const Diagnosis *diagnosis, FILE *stream);
