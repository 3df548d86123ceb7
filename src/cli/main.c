#include "cli/process.h"

static const Subcommand commands[] = {
    {.choice = {"match", "Find each probe's best matches in a gallery, exactly"}, .run = command_match},
    {.choice = {"diagnose", "Say what limits a traced run, what each fault costs, and what to change"},
     .run = command_diagnose},
    {.choice = {"compare", "Say how a run's time has changed, between two traces or two files of stats"},
     .run = command_compare},
    {.choice = {"devices", "List OpenCL devices, and the modes and kernels that each supports"},
     .run = command_devices},
    {.choice = {"info", "Say how a file is understood"}, .run = command_info},
    {.choice = {"generate", "Write a random gallery, with probes planted in it"}, .run = command_generate},
    {.choice = {"bench", "Measure a device: its link, readback, updates, memory and searches"}, .run = command_bench},
    {.choice = {"trace", "Record an unmodified OpenCL program"}, .run = command_trace},
    {.choice = {"cure", "Run an unmodified OpenCL program with its slow transfers cured"}, .run = command_cure},
};

int main(int argc, char **argv) {
  return process_run("riffle", &(Choices)CHOICES("command", commands), argc, argv);
}
