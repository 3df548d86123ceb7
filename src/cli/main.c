#include "cli/process.h"

static const Subcommand commands[] = {
    {{"match", "Find each probe's best matches in a gallery, exactly"}, command_match},
    {{"diagnose", "Say what limits a traced run, what each fault costs, and what to change"}, command_diagnose},
    {{"devices", "List OpenCL devices, and the modes and kernels that each supports"}, command_devices},
    {{"info", "Say how a file is understood"}, command_info},
    {{"generate", "Write a random gallery, with probes planted in it"}, command_generate},
    {{"bench", "Measure a device: its link, readback, updates, memory and searches"}, command_bench},
    {{"trace", "Record an unmodified OpenCL program"}, command_trace},
};

int main(int argc, char **argv) {
  return process_run("riffle", &(Choices)CHOICES("command", commands), argc, argv);
}
