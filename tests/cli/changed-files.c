/* Inputs that change under a run give the results of the files as they were opened, or an error. */
#include "shell-case.h"

/* Holds a search that has read the first part of its 79 chunks. */
#define IN_MID_SCAN(search) "hold clEnqueueNDRangeKernel 30 " search "--transfer staged --chunk 4K; "
#define BEFORE_THE_SEARCH(search) "hold clBuildProgram 1 " search "; "
#define IN_PLACE "dd if=other.npy of=gallery.npy conv=notrunc status=none; "
#define CHANGED "gallery.npy: was changed while in use"

static const ShellCase shell_cases[] = {
    {"renamed-over", IN_MID_SCAN(MATCH) "mv other.npy gallery.npy; release", 0, "", IS_RIGHT},
    {"deleted", IN_MID_SCAN(MATCH) "rm gallery.npy probes.npy; release", 0, "", IS_RIGHT},
    {"linked-and-protected", IN_MID_SCAN(MATCH) "ln gallery.npy backup; chmod a-w backup; release", 0, "", IS_RIGHT},
    {"cut-short", IN_MID_SCAN(MATCH "--trace trace.json ") "truncate -s 1000 gallery.npy; release", 2,
     "gallery.npy: was cut short while in use", "has_traced clEnqueueNDRangeKernel"},
    {"rewritten-in-place", IN_MID_SCAN(MATCH) IN_PLACE "release", 2, CHANGED},
    {"cut-and-grown-again", IN_MID_SCAN(MATCH) "cp other.npy gallery.npy; release", 2, CHANGED},
    {"copied-over-with-its-time",
     IN_MID_SCAN(MATCH) "touch -d 2001-01-01 other.npy; cp -p other.npy gallery.npy; release", 2, CHANGED},
    {"rewritten-while-placing", "hold clCreateBuffer 1 " MATCH "--transfer pageable; " IN_PLACE "release", 2, CHANGED},
    {"rewritten-once-placed", BEFORE_THE_SEARCH(MATCH "--transfer pageable") IN_PLACE "release", 0, "", IS_RIGHT},
    {"rewritten-under-self",
     BEFORE_THE_SEARCH("riffle match gallery.npy --self --metric hamming --transfer pageable -o out.tsv") IN_PLACE
     "release",
     2, CHANGED},
    {"probes-rewritten",
     BEFORE_THE_SEARCH(
         MATCH) "dd if=other.npy of=probes.npy bs=128 skip=1 seek=1 count=1 conv=notrunc status=none; release",
     2, "probes.npy: was changed while in use"},
    {"one-of-several-rewritten",
     IN_MID_SCAN("riffle match other.npy gallery.npy --probes probes.npy --metric hamming -o out.tsv ") IN_PLACE
     "release",
     2, CHANGED},
    {"one-of-several-renamed-over",
     "cp other.npy last.npy; several='riffle match gallery.npy last.npy --probes probes.npy --metric hamming'; "
     "$several >both.tsv; " IN_MID_SCAN("$several -o new.tsv ") "mv probes.npy last.npy; release",
     0, "", "cmp new.tsv both.tsv"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("changed-files", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
