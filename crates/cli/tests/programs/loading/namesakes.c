// A program's own functions that happen to have the names of the runtime's.
#include <stdio.h>

void report(void);

static int cudaMalloc(int x) { return printf("own %d\n", x); }
static int cudaFree(int x) { return printf("own %d\n", x); }

int main(void) {
    cudaMalloc(1);
    report();
    cudaFree(2);
    return 0;
}
