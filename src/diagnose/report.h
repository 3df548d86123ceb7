/* A diagnosis in words and as JSON. The caller checks the stream for errors. */
#pragma once

#include "diagnose/diagnosis.h"

#include <stdio.h>

/* "link-bound: the link is busy for 97% of the time", or "no verdict: no command ran" */
char *diagnosis_dup_verdict(const Diagnosis *diagnosis);
/* "no-overlap: 210 ms lost, 26%. Transfers and kernels take turns." */
char *diagnosis_dup_headline(const Diagnosis *diagnosis, const Finding *finding);
/* "210 ms lost, 26%", or "256 MiB wasted" */
char *diagnosis_dup_loss(const Diagnosis *diagnosis, const Finding *finding);
/* "180 ms, 40 calls" */
char *finding_dup_site_cost(const Finding *finding, const FindingSite *site);
/* "stage covers 828 ms of this. Large transfers of heap memory go through pinned memory." It needs a cure. */
char *finding_dup_cure(const Finding *finding);
/* "riffle cure -- slow". A trace has only the program's name, and where it lacks a printable one this has PROGRAM. */
char *diagnosis_dup_cure_command(const Diagnosis *diagnosis);
/* "transfers 1.33 s, kernels 73 ms, host 12 ms, idle 31 ms" */
char *diagnosis_dup_times(const Diagnosis *diagnosis);
/* The verdict's four shares: "link 97%, kernels 40%, host 2%, latency 1%" */
char *diagnosis_dup_busy(const Diagnosis *diagnosis);
/* "3.6 s: run 1.2 s, first builds 400 ms, before the work 2 s" */
char *diagnosis_dup_wall(const Diagnosis *diagnosis);
/* What stands in place of findings where there is none. */
char *diagnosis_dup_all_clear(const Diagnosis *diagnosis);

void diagnosis_print(const Diagnosis *diagnosis, FILE *stream);
void diagnosis_print_json(const Diagnosis *diagnosis, FILE *stream);
