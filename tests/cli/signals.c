/* SIGINT and SIGTERM at each stage. A FIFO or the gate holds the command there, so nothing rests on timing. */
#include "shell-case.h"

#define TRACED MATCH FOR_EVER "--trace trace.json "
#define KILL "kill -$SIGNAL $!; "
/* The command has opened the FIFO, and waits for the rest of it. */
#define READING(command, start) "mkfifo in; " command " & exec 3>in; " start " >&3; " KILL "wait $!"
/* The command has written to the FIFO, which has no room for the rest. */
#define WRITING(command) "mkfifo pipe; " command " & exec 3<pipe; head -c 1 <&3 >/dev/null; "
#define DRAIN "cat <&3 >drained; wait $!"
#define HASHES "yes 00ff00ff00ff00ff"

typedef struct {
  const char *name, *line, *check;
} Stage;

static const Stage stages[] = {
    {"match/opening",
     "mkfifo in never; riffle match in never -o out.tsv & " HASHES " | head -n 9 >in; " KILL "wait $!"},
    {"match/reading", READING("riffle match in probes.npy -o out.tsv --trace trace.json", "head -c 9000 gallery.npy"),
     "is_earlier trace.json"},
    {"match/decoding", "mkfifo in; riffle match in --self -o out.tsv & exec 3>in; " HASHES
                       " | head -n 99999 >&3; " KILL HASHES " >&3 2>/dev/null; wait $!"},
    {"match/opening-the-device", "hold clGetDeviceIDs 1 " TRACED "; " KILL "release", "has_traced place"},
    {"match/placing", "hold clCreateBuffer 1 " TRACED "--transfer pageable; " KILL "release",
     "has_traced clCreateBuffer"},
    {"match/compiling", "use_cold_cache; hold clBuildProgram 1 " TRACED "; " KILL "release",
     "has_traced clBuildProgram"},
    {"match/stuck-compiling", "hold clBuildProgram 1 " MATCH "; " KILL "wait $!"},
    {"match/searching", "hold clEnqueueNDRangeKernel 30 " TRACED "; " KILL "release", "has_traced '\"scan\"'"},
    {"match/stuck-searching", "hold clEnqueueNDRangeKernel 30 " MATCH FOR_EVER "; " KILL "wait $!"},
    {"match/spilling",
     "hold clEnqueueNDRangeKernel 30 " TRACED "--threshold 256 --host-memory 256K --chunk 4K; "
     "ls -l /proc/$!/fd >held; " KILL "release",
     "grep riffle-matches held; has_traced '\"scan\"'"},
    {"match/writing", WRITING(SEARCH FOR_EVER "-k 5000 -o pipe --stats out.tsv --trace trace.json") KILL DRAIN,
     "has_traced '\"scan\"'"},
    {"match/stuck-writing", WRITING(SEARCH "-k 5000 -o pipe --stats out.tsv") KILL "wait $!"},
    {"generate",
     WRITING("riffle generate out.tsv --records 9 --probes p.npy --probe-count 1e5 --truth pipe") KILL "wait $!",
     "test ! -e p.npy"},
    {"info", READING("riffle info in", "head -c 9000 gallery.npy")},
    {"diagnose", READING("riffle diagnose in", "head -c 9000 \"$RIFFLE_TEST_DATA\"/trace-format-1.json")},
    {"devices", "hold clGetDeviceIDs 1 riffle devices; " KILL "wait $!"},
    {"bench/measuring", "hold clCreateBuffer 1 riffle bench --json >figures; " KILL "release", "test ! -s figures"},
    {"bench/stuck", "hold clCreateBuffer 1 riffle bench; " KILL "wait $!"},
    {"trace/running", "hold clEnqueueNDRangeKernel 30 riffle trace -o trace.json " MATCH FOR_EVER "; " KILL "release",
     "has_traced clEnqueueNDRangeKernel"},
};

static const ShellCase others[] = {
    {"a-finished-search-saves-its-trace", WRITING(MATCH "--repeat 200 --trace pipe") "kill -INT $!; " DRAIN, 0, "",
     IS_RIGHT "; grep riffle_end drained"},
    {"a-second-signal-does-not-wait",
     WRITING(MATCH "--repeat 200 --trace pipe") "while kill -INT $! 2>/dev/null; do sleep 0.05; done; wait $!", 130,
     ""},
    {"killed-outright",
     "hold clEnqueueNDRangeKernel 30 " TRACED
     "; ls -A | grep -q riffle- && { kill $!; release; skip 'no nameless files here'; }; "
     "kill -KILL $!; wait $!",
     137, "", "is_earlier trace.json"},
};

static void add_stages(const char *signal, int status, GStringChunk *texts, ShellCase *shell_cases) {
  for (gsize i = 0; i < G_N_ELEMENTS(stages); i++) {
    g_autofree char *line = g_strdup_printf("SIGNAL=%s; %s", signal, stages[i].line);
    shell_cases[i] =
        (ShellCase){stages[i].name, g_string_chunk_insert(texts, line), status, "riffle: interrupted", stages[i].check};
  }
  g_autofree char *suite = g_strconcat("signals/", signal, NULL);
  shell_cases_add(suite, shell_cases, G_N_ELEMENTS(stages));
}

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
  ShellCase shell_cases[2][G_N_ELEMENTS(stages)];
  add_stages("INT", 130, texts, shell_cases[0]);
  add_stages("TERM", 143, texts, shell_cases[1]);
  shell_cases_add("signals", others, G_N_ELEMENTS(others));
  return harness_run();
}
