/* Each failure gives its message and exit code, and damages no file. */
#include "shell-case.h"

static const ShellCase shell_cases[] = {
    {"no-platform", "mkdir -p none; OCL_ICD_VENDORS=none " MATCH, 1, "no OpenCL platform was found; install"},
    {"no-platform-to-list", "mkdir -p none; OCL_ICD_VENDORS=none riffle devices", 1, "no OpenCL platform"},
    {"missing-file", "riffle match gone.npy probes.npy -o out.tsv", 2, "gone.npy"},
    {"cut-off-file", "head -c 5000 gallery.npy >cut.npy; riffle match cut.npy probes.npy --metric hamming", 2,
     "cut.npy"},
    {"other-width",
     "riffle generate narrow.npy --records 5 --bits 128 &>/dev/null; riffle match gallery.npy narrow.npy --metric "
     "hamming -o out.tsv",
     2, "128 bits"},
    {"no-metric", "riffle match gallery.npy probes.npy -o out.tsv", 2, "give --metric"},
    {"metric-for-vectors", "echo 00ff00ff00ff00ff >h.txt; riffle match h.txt h.txt --metric l2", 2, "compares vectors"},
    {"lacking-mode", MATCH "--device cpu --transfer persistent", 1, "These would work: auto, pageable, staged"},
    {"lacking-kernel", MATCH "--device cpu --kernel tensor", 1, "NVIDIA"},
    {"lacking-update", MATCH "--device cpu --update persistent", 1, "scatter"},
    {"unknown-mode", MATCH "--transfer warp", 2, "choose from auto, pageable"},
    {"unknown-device", MATCH "--device nonesuch", 2, "choose from 0 ("},
    {"unknown-option", MATCH "--fast", 2, "--fast"},
    {"unknown-command", "riffle mtach", 2, "choose from match"},
    {"zero-k", MATCH "-k 0", 2, "-k"},
    {"huge-k", MATCH "-k 9223372036854775807", 2, "above the limit"},
    {"decimal-comma", MATCH "--threshold 0,7", 2, "decimal point"},
    {"chunk-below-a-record", MATCH "--chunk 31", 2, "smaller than one record"},
    {"device-budget", MATCH "--device-memory 1K", 1, "raise --device-memory"},
    {"chunk-over-budget", MATCH "--device-memory 100K --chunk 200K --transfer staged", 1, "or lower --chunk"},
    {"host-budget", MATCH "--host-memory 200K --transfer pageable", 1, "--transfer staged would work"},
    {"no-probes", "riffle match gallery.npy --metric hamming", 2, "--self"},
    {"three-files", MATCH "gallery.npy", 2, "--probes"},
    {"self-and-probes", "riffle match gallery.npy --probes probes.npy --self", 2, "its own probes"},
    {"output-over-input", MATCH "--stats gallery.npy", 2, "gallery.npy"},
    {"missing-folder", MATCH "--stats none/such/stats.json", 1, "stats.json"},
    {"rows-without-records", MATCH "--update-rows rows.txt", 2, "give both"},
    {"update-count", "echo 1 >rows.txt; " MATCH "--update-rows rows.txt --update-records probes.npy", 2, "as many"},
    {"update-rows-not-a-list", MATCH "--update-rows probes.npy --update-records probes.npy", 2,
     "not a list of row numbers"},
    {"update-past-end", "seq 9990 10009 >rows.txt; " MATCH "--update-rows rows.txt --update-records probes.npy", 2,
     "names row 10000"},
    {"closed-pipe", SEARCH "-k 9000 --stats out.tsv | head -n 1; (exit ${PIPESTATUS[0]})", 141, "", "! test -s errors"},
    {"closed-pipe-under-other-commands",
     "mkfifo pipe; exec 4<>pipe 5>pipe 4<&-; for command in devices 'info gallery.npy' "
     "\"diagnose $RIFFLE_TEST_DATA/trace-format-1.json\" 'bench link --size 4K --repeat 1'; do "
     "riffle $command >&5; test $? = 141 || exit 9; done; (exit 141)",
     141, "", "! test -s errors"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("failures", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
