/* Traces that are damaged, plain and in gzip. tests/diagnose/files.c has each refusal of the plain reader. */
#include "shell-case.h"

#define SOUND "\"$RIFFLE_TEST_DATA\"/trace-format-1.json"
#define MANY(text) "yes '" text "' | head -n 300000 | tr -d '\\n'"
#define PACKED " | gzip >t.gz; riffle diagnose t.gz"
#define TOO_DEEP "nested more than 32 deep"
#define SPOIL(at)                                                                                                      \
  "gzip <" SOUND " >t.gz; printf 'spoilt' | dd of=t.gz bs=1 seek=" at " conv=notrunc status=none; riffle diagnose "    \
  "t.gz"

static const ShellCase shell_cases[] = {
    {"deep-arrays", MANY("[") PACKED, 2, TOO_DEEP},
    {"deep-objects", MANY("{\"a\":") PACKED, 2, TOO_DEEP},
    {"deep-within-an-event",
     "{ head -n 20 " SOUND "; printf '{\"args\":'; " MANY("[") "; " MANY("]") "; echo '}]'; }" PACKED, 2,
     "line 21: the JSON is " TOO_DEEP},
    {"deep-figures", MANY("[") " >link.json; riffle diagnose " SOUND " --link link.json", 2, "link.json"},
    {"a-lost-brace", "sed '20s/{//' " SOUND PACKED, 2, "t.gz, line 20"},
    {"zeros-within", "{ head -n 20 " SOUND "; head -c 4096 /dev/zero; tail -n +21 " SOUND "; }" PACKED, 2,
     "t.gz, line 21"},
    {"a-gallery", "cat gallery.npy" PACKED, 2, "not Chrome trace JSON"},
    {"gzip-spoilt-within", SPOIL("900"), 2, "t.gz"},
    {"gzip-with-a-wrong-sum", SPOIL("$(($(wc -c <t.gz) - 8))"), 2, "its gzip data is damaged"},
    {"gzip-cut-off", "gzip <" SOUND " | head -c -500 >t.gz; riffle diagnose t.gz >report", 0, "warning: the trace",
     "grep Verdict report"},
    {"gzip-cut-between-events", "head -n 200 " SOUND " | gzip | head -c -8 >t.gz; riffle diagnose t.gz >report", 0,
     "warning: the trace", "grep Verdict report"},
    {"gzip-cut-at-its-start", "gzip <" SOUND " | head -c 12 >t.gz; riffle diagnose t.gz", 2, "t.gz"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("damaged-traces", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
