/* What `riffle bench` found. Results and facts are plain data, whose strings are static or interned. */
#pragma once

#include "device/link-rate.h"
#include "support/choices.h"

typedef enum {
  BENCH_LINK,
  BENCH_READBACK,
  BENCH_UPDATES,
  BENCH_MEMORY,
  BENCH_MATCH,
  BENCH_SUITE_COUNT
} BenchSuite;

typedef enum {
  BENCH_NO_DIRECTION,
  BENCH_UPLOAD,
  BENCH_DOWNLOAD,
  BENCH_BOTH,
} BenchDirection;

/* What a transfer's bytes passed through. */
typedef enum {
  BENCH_PATH_UNJUDGED,
  BENCH_PATH_LINK,
  BENCH_PATH_HOST, /* the device shares the host's memory */
  BENCH_PATH_NONE, /* too fast for either: the bytes were there already */
} BenchPath;

/* The longest command of the median run. */
typedef struct {
  const char *command;       /* NULL where there are no stamps */
  double submit, start, end; /* seconds after QUEUED */
  double in_calls;           /* the part of the run's host time that came before its final wait */
} BenchStamps;

/* The host's time for `count` transfers of `bytes` each or, in `match`, for `count` probes in a gallery of `bytes`. */
typedef struct {
  BenchSuite suite;
  const char *method;
  BenchDirection direction;
  guint64 bytes, count;
  guint runs;
  double median_seconds, best_seconds;
  double spread_seconds; /* between the quartiles */
  BenchPath path;
  BenchStamps stamps;
  guint64 pairs; /* in `match` */
} BenchResult;

typedef enum {
  BENCH_IS_PINNED,
  BENCH_READS_CACHED,
  BENCH_WRITES_CACHED,
  BENCH_IS_SHADOWED,
  BENCH_IS_ZERO_COPY, /* the amount is the largest size at which it is */
  BENCH_ALIGNMENT,
  BENCH_ALLOCATION_RATE,
  BENCH_CAPACITY, /* "yes" where the driver set the limit, "unknown" where the amount is only a least */
  BENCH_QUESTION_COUNT
} BenchQuestion;

typedef enum {
  BENCH_UNKNOWN, /* this device cannot tell */
  BENCH_NO,
  BENCH_YES,
} BenchVerdict;

/* One answer about one kind of memory. */
typedef struct {
  const char *memory;
  BenchQuestion question;
  BenchVerdict verdict;
  guint64 amount; /* bytes, or bytes a second; 0 where there is none */
  char answer[32], evidence[256];
} BenchFact;

/* Rows of Choice, indexed by their enums. The names are stored in JSON, and the summaries are for people. */
extern const Choices bench_suite_choices, bench_direction_choices, bench_path_choices, bench_question_choices,
    bench_verdict_choices;

static inline const Choice *bench_choice(const Choices *choices, guint value) {
  return choices_get(choices, value);
}

typedef struct {
  const char *device, *driver;
  gboolean shares_host_memory;
  LinkRate link;     /* zeros where no suite needed it */
  DeviceLink pcie;   /* as it was while that was measured; it has no rates */
  guint wrong_cases; /* that were skipped because they gave wrong data */
  GArray *results;   /* of BenchResult, in the order of their measuring */
  GArray *facts;     /* of BenchFact */
  struct {
    GPtrArray *answers; /* sentences; none where the suite has not run */
    GPtrArray *skipped; /* what was not measured, and why */
  } suites[BENCH_SUITE_COUNT];
} BenchReport;

BenchReport *bench_report_new(void);
void bench_report_free(BenchReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BenchReport, bench_report_free)

/* Bytes a second or, in `match`, pairs. */
double bench_result_get_rate(const BenchResult *result);

/* Whether the two times differ by less than their runs do among themselves. */
gboolean bench_results_are_within_spread(const BenchResult *faster, const BenchResult *slower);

/* These return NULL where nothing matches. A NULL method, and a size or count of 0, match any. Of several results they
 * give the largest, and of those the fastest. */
const BenchResult *bench_report_find(const BenchReport *report, BenchSuite suite, const char *method,
                                     BenchDirection direction, guint64 bytes, guint64 count);
const BenchFact *bench_report_find_fact(const BenchReport *report, const char *memory, BenchQuestion question);
