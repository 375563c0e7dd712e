// Stands in for NVRTC, and prints the options that reach it.
#include <stdio.h>

int nvrtcCompileProgram(void* program, int count, char** options) {
    for (int i = 0; i < count; i++) printf(" %s", options[i]);
    return program ? 0 : 1;
}
